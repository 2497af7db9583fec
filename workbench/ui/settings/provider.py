"""One provider's server and key."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.client.describe import Tone
from workbench.client.setup.providers import KeySource, Providers
from workbench.core.config import KEY_VARIABLES, Provider
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import checked_url
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, WrongField, line
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import Prose

if TYPE_CHECKING:
    from workbench.providers.registry import ConnectionReport

_ABOUT: dict[Provider, tuple[str, str]] = {
    "anthropic": ("Claude models, named anthropic:NAME. Make a key in Anthropic's console.", "Optional: for a proxy"),
    "openai": ("OpenAI's models, named openai:NAME. Make a key on OpenAI's platform.", "Optional: for a proxy"),
    "openai-chat": (
        "Ollama, llama.cpp, vLLM, OpenRouter and the like. Models are named openai-chat:NAME.",
        "Such as http://localhost:11434/v1",
    ),
}


class ProviderPage(QWidget):
    standing = Signal(str, str)  # whether it is set up, in a few words, and their tone

    def __init__(self, hub: Hub, provider: Provider) -> None:
        super().__init__()
        self._hub, self._provider, self._providers = hub, provider, Providers(hub.workbench)
        self._tasks, self._looking = Tasks(self), Tasks(self)
        self._shown_url = ""  # a run's own server is shown for its key's sake, and becomes nobody's default
        about, example = _ABOUT[provider]
        secret = line("Paste a key")
        secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.forget = Button("Forget", lambda: self._tasks.spawn(self._forget()))
        self.forget.hide()
        self.url, self.key = Field("Base URL", line(example)), Field("API key", secret, self.forget)
        self.save_button = Button("Save", lambda: self._tasks.spawn(self._save_and_say()))
        self.test_button = Button("Test connection", lambda: self._tasks.replace(self._test()))
        self.report, self._glyph = Prose(most_lines=5), Glyph("clock")
        self._glyph.hide()
        buttons = column(row(self.save_button, self.test_button, None), beside(self._glyph, self.report), gap=12)
        buttons.setContentsMargins(LABEL_WIDTH + 8, 0, 0, 0)
        fields = (self.url, self.key) if provider == "openai-chat" else (self.key, self.url)  # what it needs first
        self.setLayout(column(Prose(about, "quiet"), *fields, buttons, None, gap=14, margins=(20, 16, 20, 8)))
        self.url.edited.connect(self._look_up_key)

    def load(self, server: tuple[str | None] | None = None) -> None:
        self._tasks.spawn(self._load(server))

    async def save(self) -> bool:
        """Whether all that was typed is now in force."""
        try:
            url, key = self.url.optional(checked_url), self.key.optional(_checked_key)
            if self.url.text != self._shown_url:
                await self._hub.call(lambda: self._providers.set_base_url(self._provider, url))
                self._shown_url = self.url.text
                self._look_up_key()
                if await self._hub.call(lambda: self._providers.base_url(self._provider)) not in (url, None):
                    self.url.hint.say("It is saved, but a base URL in your environment comes first.", "attention")
            if key:
                await self._hub.call(lambda: self._providers.set_key(self._provider, url, key))
                self.key.write("")
                self._look_up_key()
        except WrongField as wrong:
            wrong.field.setFocus()
        except MENDABLE as error:
            self._say(str(error), False)
        else:
            return True
        return False

    async def _load(self, server: tuple[str | None] | None) -> None:
        try:
            usual = await self._hub.call(lambda: self._providers.base_url(self._provider))
        except MENDABLE as error:
            self._say(str(error), False)
            return
        if not self.url.text:
            self._shown_url = (server[0] if server else usual) or ""
            self.url.write(self._shown_url)
        if server and server[0] != usual:
            self.url.hint.say("The server of this run. A key that you save is for this server alone.")
        self._look_up_key()

    async def _save_and_say(self) -> None:
        if await self.save():
            self._say("Saved.", True)

    async def _forget(self) -> None:
        url = self.url.text or None
        try:
            await self._hub.call(lambda: self._providers.forget_key(self._provider, url))
        except MENDABLE as error:
            self._say(str(error), False)
        self._look_up_key()

    async def _test(self) -> None:
        try:
            url, typed = self.url.optional(checked_url), self.key.optional(_checked_key)
        except WrongField:
            return
        self._say("Asking the server for its models…", None)
        report = await self._hub.call(lambda: _check(self._providers, self._provider, url, typed))
        self._say(report.message + " Save or Done keeps what you typed." * bool(report.ok and typed), report.ok)
        if report.ok:
            self._hub.preferences.models[self._provider] = list(report.models)
            self._hub.save_preferences()

    def _look_up_key(self) -> None:
        url = self.url.text or None

        async def look() -> None:
            await asyncio.sleep(0.15)  # not for each letter of an address
            source, kept = await self._hub.call(
                lambda: (self._providers.key_source(self._provider, url), _has_keyring())
            )
            self.key.hint.say(_about_key(source, kept, self._provider))
            if self._provider == "openai-chat":
                self.standing.emit(*(("A server is set", "good") if self._shown_url else ("No server yet", "quiet")))
            else:
                self.standing.emit(*(("A key is set", "good") if source else ("No key yet", "quiet")))
            self.forget.setVisible(source in ("keyring", "memory"))

        self._looking.replace(look())

    def _say(self, text: str, ok: bool | None) -> None:
        tone: Tone = "quiet" if ok is None else "good" if ok else "bad"
        self._glyph.change("clock" if ok is None else "verified" if ok else "failed", tone)
        self._glyph.show()
        self.report.say(text, tone)


def _about_key(source: KeySource | None, has_keyring: bool, provider: Provider) -> str:
    variable = KEY_VARIABLES[provider]
    in_use = {
        None: "No key is set. A local server needs none." if provider == "openai-chat" else "No key is set.",
        "environment": f"The key in use comes from {variable} in your environment.",
        "keyring": "The key in use comes from the system's keyring.",
        "memory": "The key in use is held in memory only.",
    }[source]
    if has_keyring:
        return in_use if source == "keyring" else f"{in_use} A key that you save goes into the system's keyring."
    lasting = f"Set {variable} to keep one."
    return f"{in_use} This system has no keyring, so a saved key lasts only while this window is open. {lasting}"


def _checked_key(text: str) -> str:
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise BadInput("A key has no spaces and no accented letters. Paste it again.")
    return text


def _has_keyring() -> bool:
    import keyring

    return bool(keyring.get_keyring().priority > 0)


def _check(providers: Providers, provider: Provider, url: str | None, typed: str | None) -> "ConnectionReport":
    from workbench.providers.registry import check_connection

    return asyncio.run(check_connection(provider, url, typed or providers.key(provider, url)))
