"""Stands in the place of a run, or of the whole data folder, that cannot be opened."""

from PySide6.QtWidgets import QFrame

from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.theme import TITLE
from workbench.ui.welcome.view import centre
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import Label, Prose

_RUN = "This run cannot be opened", "The files in its folder, and the other runs, are not affected."
_NEWER_RUN = "This run is from a newer version", "This version leaves it as it is. The other runs are not affected."
_NEWER_HOME = (
    "Your data is from a newer version",
    "This version neither shows nor changes its runs. To use it all the same, set WORKBENCH_HOME to another folder.",
)


class Unreadable(QFrame):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__()
        self._hub = hub
        self.setAccessibleName("What cannot be opened")
        self._glyph, self._title = Glyph("alert", size=24), Label(scale=TITLE, bold=True)
        self._why, self._then = Prose(most_lines=10), Prose("", "quiet")
        mends = (
            Button("Try again", lambda: hub.open(hub.selected or "")),
            Button("Check this machine", actions["doctor"].trigger),
            Button("Delete the run…", actions["delete"].trigger),
        )
        self._mends = boxed(row(*mends, None))
        centre(self, boxed(beside(self._glyph, column(self._title, self._why, self._then, self._mends, gap=10))))
        hub.runs_changed.connect(self._explain)

    @property
    def why(self) -> str:
        """Empty if nothing is in the way."""
        return self._hub.newer_home or self._hub.unreadable.get(self._hub.selected or "", "")

    def _explain(self) -> None:
        if not self.why:
            return
        listed = self._hub.roster.get(self._hub.selected)
        words = _NEWER_HOME if self._hub.newer_home else _NEWER_RUN if listed and listed.trouble == "newer" else _RUN
        self._glyph.change("alert", "bad" if words is _RUN else "attention")
        self._title.setText(words[0])
        self._why.say(self.why)
        self._then.say(words[1])
        self._mends.setVisible(words is _RUN)  # only an upgrade helps with the others
