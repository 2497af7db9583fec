"""What an agent program lets us do, and what follows where it does not."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QGridLayout

from workbench.core.abilities import Abilities, Agent
from workbench.core.messages import ToolCall
from workbench.core.state import State
from workbench.core.text import one_line
from workbench.ui.theme import ui_font
from workbench.ui.widgets.layout import Part, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, tip

SOFT_CAP = "Soft: nothing can be reserved for an agent, so the cap is checked at each usage report, and may be passed."
_RETOLD = "a new session is told the turn so far"


def abilities_in_words(able: Abilities) -> list[tuple[bool, str, str]]:
    """Whether it can, that in a few words, and what it means."""
    if able.holds_changes:
        gate = f"Gates every {'call' if able.gate == 'all' else 'change'}", "Your rules and level hold for it."
    else:
        gate = f"Gates {'no call' if able.gate == 'none' else 'only some calls'}", "It changes things without asking."
    uncosted = "Its tokens are billed at the model's price." if able.tokens else "Its spend cannot be capped."
    return [
        (able.holds_changes, *gate),
        (True, "Takes edited calls", "") if able.edit else (False, "Restarts on an edit", f"Then {_RETOLD}."),
        (True, "Can be stepped", "") if able.step else (False, "Restarts on a step", f"Then {_RETOLD}."),
        (True, "Reports cost", "")
        if able.cost
        else (False, f"Reports {'only tokens' if able.tokens else 'no usage'}", uncosted),
        (True, "Forks inside a turn", "") if able.fork else (False, "Forks by retelling", f"In a fork, {_RETOLD}."),
    ]


class AgentCard(QFrame):
    def __init__(self, title: str, roles: Sequence[str], able: Abilities, missing: str = "") -> None:
        super().__init__()
        self.setProperty("kind", "callout")
        self.setProperty("wash", "attention" if missing else "")
        self.setAccessibleName(title)
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(3)
        for place, (can, words, meaning) in enumerate(abilities_in_words(able)):
            label = Label(words, "plain" if can else "attention", SMALL)
            label.setToolTip(tip(meaning))
            glyph = Glyph("check", "good", 13) if can else Glyph("cross", "attention", 13)
            grid.addLayout(row(glyph, label, None, gap=4), *divmod(place, 3))
        held = Elided(f"as {', '.join(roles)}", "quiet", SMALL)
        parts: list[Part] = [row(Label(one_line(title, 40), bold=True), held, grow=held), grid]
        if missing:
            parts.append(Prose(missing, "attention", ui_font(SMALL)))
        self.setLayout(column(*parts, gap=4, margins=(12, 8, 12, 9)))


def agent_in_turn(state: State) -> Agent | None:
    return state.model(state.turn.role).agent if state.turn else None


def pending_call(state: State) -> ToolCall | None:
    return state.turn.queue[0].call if state.turn and state.turn.queue else None


def is_made(state: State) -> bool:
    """Whether the next call is one that an agent has made already."""
    return bool((call := pending_call(state)) and call.is_made)


def edit_caveat(state: State) -> str:
    agent, call = agent_in_turn(state), pending_call(state)
    if not agent or agent.abilities.edit or not call or not call.agent:
        return ""
    return (
        f"{one_line(agent.name, 40)} cannot take an edited call. After an edit, Workbench runs the call "
        f"if it has such a tool, and {_RETOLD}."
    )


def stop_caveat(state: State) -> str:
    if is_made(state):
        return "The agent has made this call already, so it cannot be edited or skipped."
    agent = agent_in_turn(state)
    if agent and not agent.abilities.step:
        return f"{one_line(agent.name, 40)} cannot always stand still. A stop may end its session, and then {_RETOLD}."
    return edit_caveat(state)
