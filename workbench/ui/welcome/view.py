"""What the product does, and the ways to begin."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QWidget

from workbench.system.shell import CAN_SANDBOX
from workbench.ui.actions import Actions
from workbench.ui.theme import DISPLAY, TITLE, ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Label, Prose

if TYPE_CHECKING:  # the first paint does not wait for the core
    from workbench.core.messages import Role

_PURPOSE = "Give AI agents a long job and watch them work: nothing counts as done until an audit has verified it."
_NEEDS = "A run of your own needs an API key, a local model server, or an agent such as Claude Code or Codex."
_ROLES: tuple[tuple["Role", str, str], ...] = (
    ("manager", "plan", "Plans, and assigns one small contract at a time."),
    (
        "executor",
        "terminal",
        f"Works in your folder, {'in a' if CAN_SANDBOX else 'with no'} sandbox, and claims a result.",
    ),
    ("auditor", "shield", "Runs the checks, and looks at the files for itself."),
)


class Welcome(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName("Welcome")
        self.new_run = Button("New run…", actions["new_run"].trigger, "primary", "plus")
        self.demo = Button("Watch the demo", actions["demo"].trigger, glyph="play")
        self.import_run = Button("Import a run…", actions["import"].trigger, "link")
        self.connect_model = Button("Connect a model…", actions["settings"].trigger, "link")
        self.doctor = Button("Check this machine", actions["doctor"].trigger, "link")
        for button in (self.new_run, self.demo):
            button.setMinimumHeight(34)
        title = row(Glyph("app", size=48), Label("Horizon Workbench", scale=DISPLAY, bold=True), None, gap=14)
        cards: list[QWidget] = []
        for role, glyph, duty in _ROLES:
            name = row(Glyph(glyph, role), Label(role.capitalize(), bold=True), None, gap=6)
            card = boxed(column(name, Prose(duty, "quiet"), None, gap=6, margins=(12, 12, 12, 12)), "callout")
            cards += [card, Glyph("chevron-right", "quiet", 14)]
        note = Prose(
            "The demo needs no key and no network. Its model is scripted; all else is real.", "quiet", ui_font(SMALL)
        )
        needs = Prose(_NEEDS, "quiet", ui_font(SMALL))
        links = row(self.connect_model, self.doctor, self.import_run, None, gap=14)
        begin = column(row(self.new_run, self.demo, None, gap=10), note, rule(), needs, links, gap=10)
        purpose = Prose(_PURPOSE, font=ui_font(TITLE))
        centre(self, boxed(column(title, purpose, row(*cards[:-1], gap=4), begin, gap=24)))

    def set_starting(self, starting: bool) -> None:
        self.demo.setEnabled(not starting)
        self.demo.setText("Starting…" if starting else "Watch the demo")


def centre(page: QWidget, content: QWidget) -> None:
    content.setMaximumWidth(640)
    across = row(None, content, None, gap=0)
    across.setStretchFactor(content, 100)
    page.setLayout(column(None, across, None, margins=(24, 12, 24, 48)))
