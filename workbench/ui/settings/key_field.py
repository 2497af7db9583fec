"""The field for one key of a settings file. Empty, it leaves the key out."""

from typing import TYPE_CHECKING, Any

from workbench.client.setup.settings import read_values
from workbench.core.text import one_line
from workbench.store.settings.keys import ADDED_UP, Key
from workbench.store.settings.values import as_list
from workbench.store.settings.wording import in_words
from workbench.ui.widgets.fields import Choice, Field, line, lines

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

_UNSET = "Not set"
_RANKS = ("default", "user", "project", "environment")
_SWITCH = {"true": "On", "false": "Off"}


class KeyField(Field):
    def __init__(self, key: Key) -> None:
        self.key, self._about = key, f"{key.about} One a line." if key.kind == "list" else key.about
        options = tuple(_SWITCH.values()) if key.kind == "switch" else tuple(map(str.capitalize, key.choices))
        editor = Choice((_UNSET, *options)) if options else lines("", 2, mono=True) if key.kind == "list" else line()
        if options or key.kind in ("count", "money", "time"):
            editor.setFixedWidth(130)
        super().__init__(key.label, editor, hint=self._about)
        self._shown = self.text
        self._items: dict[str, str] = {}  # by their line, since one may have line breaks

    @property
    def changed(self) -> bool:
        return self.text != self._shown

    def value(self) -> Any:
        """Raises WrongField."""
        if not self.text or (isinstance(self.editor, Choice) and self.text == _UNSET):
            return None
        words = [self._items.get(each, each) for each in self.lines()] if self.key.kind == "list" else [self.text]
        return self.read(lambda _: read_values(self.key.path, words)[self.key.path])

    def show_value(self, written: Any, found: "Effective", own: str) -> None:
        """`own`: the source whose file is being edited."""
        path = self.key.path
        if isinstance(self.editor, Choice):
            text = _UNSET if written is None else in_words(path, written).capitalize()
            self.write(_SWITCH.get(text.lower(), text))
        elif self.key.kind == "list":
            items = as_list(written)
            self._items = {item.strip().replace("\n", " ⏎ "): item for item in items}
            self.write("\n".join(self._items))
        else:
            self.write("" if written is None else in_words(path, written))
        self._shown = self.text
        self.show_origin(found, own)

    def show_origin(self, found: "Effective", own: str) -> None:
        path = self.key.path
        others = [origin for origin in found.origins(path) if origin.source != own]
        value = one_line(in_words(path, found.values[path]).replace("\n", ", "), 80)
        if own == "project" and any(each.path == path for each in found.project.untrusted):
            self.hint.say(f"{self._about} Left out until you trust the file.", "attention")
        elif not others or (value in ("", "none") and others[0].source == "default"):
            self.hint.say(self._about, "quiet")
        elif path[0] in ADDED_UP:
            self.hint.say(f"{self._about} {_title(*others[0])} adds to it.", "quiet")
        elif _RANKS.index(others[0].source) > _RANKS.index(own):
            self.hint.say(f"{self._about} {_title(*others[0])} overrides it, with {value}.", "attention")
        else:
            whose = "The default" if others[0].source == "default" else "Yours"
            self.hint.say(f"{self._about} {whose} is {value}.", "quiet")


def _title(source: str, where: str) -> str:
    return {"project": "The project's file", "user": "Your file"}.get(source, where)
