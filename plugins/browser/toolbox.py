"""The part of Playwright MCP that stays inside the browser: no code in Node, and no file by name."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.api.plugin import Json, Offer, Options, Output, Place, Role, Toolbox

from . import launch
from .pages import Pages

_OURS = "mcp__browser__"
_THEIRS = f"{_OURS}browser_"
_LOOKING = "navigate navigate_back snapshot take_screenshot console_messages network_requests resize wait_for tabs"
_ACTING = "click type press_key select_option hover drag handle_dialog evaluate"
_LOCAL = re.compile(r"https?://(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:[/?#]|$)")
_FILE_NOTE = re.compile(r"(?m)^- \[Snapshot\]\((out/page-[\w-]+\.yml)\)$")
_OTHER_FILES = re.compile(r"(?m)^- (?:\[Screenshot .*\]\(out/.*|New console entries: out/.*)\n?")
_DESCRIPTIONS = {
    "navigate": "Open a URL, or a file of the workspace by its path, in your own browser.",
    "take_screenshot": "Take a screenshot of the page. To act on the page, use the snapshot's references.",
}


@dataclass
class _Browser:
    server: Toolbox
    folder: Path
    url: str = ""  # of the page, at the last answer


class Browsers:
    name = "The browser"

    def __init__(self, place: Place, options: Options) -> None:
        self._place, self._options = place, options
        self._browsers: dict[Role, _Browser] = {}
        self._pages = Pages(place.workspace)

    async def tools(self, role: Role) -> Sequence[Offer]:
        browser = self._browser(role)
        if role == "auditor" and browser.url:  # each audit starts with no page, cookie or storage
            browser.url = ""
            await browser.server.close()
        theirs = {offer.name.removeprefix(_THEIRS): offer for offer in await browser.server.tools(role)}
        return [
            Offer(
                _OURS + name,
                _DESCRIPTIONS.get(name, theirs[name].description),
                _without(theirs[name].parameters, _withheld(name)),
                read_only=role == "auditor" or name in _LOOKING.split(),
            )
            for name in f"{_LOOKING} {_ACTING}".split()
            if name in theirs
        ]

    async def call(self, role: Role, name: str, arguments: Json) -> Output:
        browser, name = self._browser(role), name.removeprefix(_OURS)
        arguments = {key: value for key, value in arguments.items() if key not in _withheld(name) and value is not None}
        if role == "auditor" and name in _ACTING.split() and not _LOCAL.match(browser.url):
            return Output("Not run: an auditor may act only on a page of this machine. Open one.", outcome="denied")
        if name == "navigate":
            if not (url := self._address(str(arguments.get("url", "")).strip())):
                text = "Give an address that starts with http:// or https://, or the path of a file in the workspace."
                return Output(text, outcome="invalid")
            arguments["url"] = url
        output = await browser.server.call(role, _THEIRS + name, arguments)
        page = re.search(r"(?m)^### Page\n- Page URL: (\S+)", output.text)
        browser.url = page[1] if page else browser.url or "about:blank"
        if output.images:
            return replace(output, text=f"A screenshot of {browser.url}")
        return replace(
            output, text=_FILE_NOTE.sub(lambda note: _read(browser.folder / note[1]), _OTHER_FILES.sub("", output.text))
        )

    async def close(self) -> None:
        await asyncio.gather(*(each.server.close() for each in self._browsers.values()))
        await asyncio.to_thread(self._pages.close)

    def _browser(self, role: Role) -> _Browser:
        if role not in self._browsers:
            folder = self._place.scratch / role
            server = self._place.connect(launch.server(self._place, self._options, folder))
            self._browsers[role] = _Browser(server, folder)
        return self._browsers[role]

    def _address(self, given: str) -> str | None:
        if re.match(r"(?i)https?://[^/\\@\s]+(?:[/?#]|$)", given):
            return given
        return f"http://{given}" if _LOCAL.match(f"http://{given}") else self._pages.address(given)


def _withheld(tool: str) -> tuple[str, ...]:
    return ("filename",) if tool == "navigate" else ("filename", "url")


def _without(schema: Json, names: Sequence[str]) -> Json:
    return {**schema, "properties": {key: value for key, value in schema["properties"].items() if key not in names}}


def _read(file: Path) -> str:
    """Playwright leaves the page's outline in a file, where no model can reach it."""
    with contextlib.suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""
