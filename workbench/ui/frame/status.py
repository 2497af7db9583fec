"""Which protection is in force, what snapshots leave out, and which models work."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLayout

from workbench.core.messages import ROLES
from workbench.core.state import State
from workbench.core.text import count
from workbench.ui.abilities import SOFT_CAP, AgentCard
from workbench.ui.looks import Look
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, restyle, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, caption, code, tip

_LEVELS = {
    "sandbox": Look("shield", "Sandboxed", "good"),
    "copy": Look("alert", "Not sandboxed", "attention"),
    "off": Look("alert", "Sandbox off", "attention"),
}
_IMPORTED = Look("file", "Imported", "quiet")
_STARTING = Look("clock", "Not started", "quiet")


class Status(Panel):
    def __init__(self) -> None:
        super().__init__("Status")
        self._glyph, self.protection = Glyph("shield", size=14), Label(scale=SMALL)
        self.detail, self.models = Elided("", "quiet", SMALL), Elided("", "quiet", SMALL)
        self.omitted = Button("", self._show_omitted, "flat")
        self.omitted.setFont(ui_font(SMALL))
        self.abilities = Button("What the agents can do", self._show_abilities, "link")
        self.abilities.setFont(ui_font(SMALL))
        left = row(self._glyph, self.protection, self.detail, gap=6, grow=self.detail)
        self.setLayout(row(left, self.omitted, self.models, self.abilities, gap=14, margins=(10, 0, 10, 0), grow=left))

    def clear(self) -> None:
        for part in (self._glyph, self.protection, self.omitted, self.models):
            part.setVisible(self.session is not None)
        self.abilities.hide()
        self.detail.setText("Runs work in the background. Closing this window stops none of them.")

    def present(self, session: RunSession) -> None:
        state = session.state
        look = _LEVELS[state.protection.level] if state.protection else _STARTING
        detail = state.protection.detail if state.protection else "The run waits for its worker."
        if foreign := session.present.state.foreign_record:
            look, detail = _IMPORTED, "It ran in another tool. Nothing runs here."
        self._glyph.change(look.icon, look.tone)
        self.protection.say(look.word, look.tone)
        self.detail.setText(detail)
        self.omitted.setVisible(not foreign)
        missing = f"Snapshots omit {count(len(state.omitted), 'path')}"
        self.omitted.setText(missing if state.omitted else "What snapshots omit")
        restyle(self.omitted, "tone", "attention" if state.omitted else "quiet")
        models = {role: state.config.models.of(role).label for role in ROLES}
        self.models.setText(", ".join(dict.fromkeys(models.values())))
        self.models.setToolTip(tip("\n".join(f"{role.capitalize()}: {label}" for role, label in models.items())))
        self.abilities.setVisible(state.config.soft_caps)

    def _show_omitted(self) -> None:
        assert self.session
        self._pop_up(self.omitted, "What snapshots omit", _omissions(self.session.state), 460)

    def _show_abilities(self) -> None:
        assert self.session
        self._pop_up(self.abilities, "What the agents can do", _agents(self.session.state), 520)

    def _pop_up(self, button: Button, name: str, content: QLayout, width: int) -> None:
        popup = boxed(content, "card")
        popup.setParent(self, Qt.WindowType.Popup)
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popup.setAccessibleName(name)
        popup.setFixedSize(width, popup.heightForWidth(width))
        popup.move(button.mapToGlobal(QPoint(button.width() - popup.width(), -popup.height() - 6)))
        popup.show()


def _agents(state: State) -> QLayout:
    held = {role: model.agent for role, model in state.config.models if model and model.agent}
    cards = [
        AgentCard(agent.name, [role for role in held if held[role].name == agent.name], agent.abilities)
        for agent in {agent.name: agent for agent in held.values()}.values()
    ]
    return column(*cards, Prose(SOFT_CAP, "quiet", ui_font(SMALL)), margins=(14, 12, 14, 12))


def _omissions(state: State) -> QLayout:
    rebuildable = "  ".join(state.config.rebuildable)
    return column(
        caption("Paths that no snapshot could hold"),
        code("\n".join(state.omitted), 12) if state.omitted else Prose("None.", "quiet"),
        caption("Rebuildable folders, left out on purpose"),
        code(rebuildable, 6) if rebuildable else Prose("None.", "quiet"),
        Prose("Changes to these show in no diff.", "quiet", ui_font(SMALL)),
        margins=(14, 12, 14, 12),
    )
