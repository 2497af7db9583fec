"""The action that a stopped run takes next. It stands in the banner, under why the run stopped."""

import difflib
import json

from workbench.core.summary import NextAction
from workbench.core.text import excerpt, visible
from workbench.ui.abilities import stop_caveat
from workbench.ui.actions import Actions
from workbench.ui.diff.snippet import Snippet
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import mono_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Elided, Label, Prose

_BUTTONS = {"replace_result": "Replace a result…", "edit_next": "Edit…", "skip_next": "Skip…"}
_MOST_COMPARED = 20_000


class Pending(Panel):
    def __init__(self, actions: Actions) -> None:
        super().__init__("The next action")
        self._glyph, self.title, self.path = Glyph("next", "attention", 14), Label(bold=True), Elided()
        self.path.setFont(mono_font())
        self.preview, self.caveat = Snippet(most_lines=4), Prose("", "quiet")
        self.buttons = {name: Button(label, actions[name].trigger, "link") for name, label in _BUTTONS.items()}
        for name, button in self.buttons.items():
            action = actions[name]
            button.setToolTip(action.toolTip())
            button.setVisible(action.isEnabled())
            action.enabledChanged.connect(button.setVisible)
        top = row(self._glyph, self.title, self.path, *self.buttons.values(), gap=8, grow=self.path)
        self.setLayout(column(top, self.preview, self.caveat, gap=4, margins=(1, 2, 0, 0)))

    def clear(self) -> None:
        self.hide()

    def present(self, session: RunSession) -> None:
        action, turn = session.summary.next_action, session.state.turn
        self.setVisible(action is not None)
        if action is None or turn is None:
            return
        self._glyph.change("next", action.role)
        self.title.setText(f"Next: {action_words(action)}")
        path = action.arguments.get("path")
        self.path.setText(visible(path) if isinstance(path, str) else "")
        show_preview(self.preview, action)
        self.caveat.say(stop_caveat(session.state))


def action_words(action: NextAction) -> str:
    if action.tool is None:
        return f"the {action.role}'s model is called"
    return f"the {action.role} calls {excerpt(visible(action.tool), 40)}"


def show_preview(snippet: Snippet, action: NextAction) -> None:
    text, signed = _preview(action)
    language = "sh" if "command" in action.arguments else str(action.arguments.get("path", "")).rpartition(".")[2]
    snippet.show_code(visible(text), language, signed=signed)


def _preview(action: NextAction) -> tuple[str, bool]:
    """And whether it is a change."""
    rest = {name: value for name, value in action.arguments.items() if name != "path"}
    old, new = rest.get("old"), rest.get("new")
    if isinstance(old, str) and isinstance(new, str) and len(rest) == 2 and len(old + new) < _MOST_COMPARED:
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
        return "\n".join(f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@@")), True
    written = {
        name: value.rstrip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in rest.items()
    }
    return "\n".join(text if len(written) == 1 else f"{name}: {text}" for name, text in written.items()), False
