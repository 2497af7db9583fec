"""A verdict, and a node's criteria, as cards."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from workbench.client import Run
from workbench.core.plan import Criterion
from workbench.core.state import State
from workbench.core.verdicts import Judgement, Verdict, check_outcome
from workbench.ui.looks import CLAIMED, VERIFIED, Look, node_look, shot_caption
from workbench.ui.theme import ui_font
from workbench.ui.verdicts.standing import Standing, rollback_words
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold
from workbench.ui.widgets.layout import Part, boxed, column, row, rule
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.pictures import Thumbnail
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, code

_FAILED = Look("failed", "Not verified", "bad")
_ACCEPTED = Look("check", "Accepted by you", "person")
_REJECTED = Look("failed", "Rejected by you", "bad")
_LAPSED = Look("stale", "No longer counts", "attention")
_MARGINS = (11, 10, 11, 11)


@dataclass(frozen=True)
class Brief:
    """What a node must meet, and where it stands."""

    node: str
    title: str
    look: Look
    criteria: tuple[Criterion, ...]
    note: str

    @classmethod
    def of(cls, state: State, node_id: str) -> "Brief":
        node, look, note = state.plan.nodes[node_id], node_look(state, node_id), ""
        if look == CLAIMED and state.work and state.work.report:
            note = f"Not verified yet. The executor claims: {state.work.report.summary}"
        elif node.status == "dropped":
            note = f"Reason: {node.drop_reason}"
        elif node.status == "accepted":
            note = f"Your reason: {node.acceptance}"
        elif node.status == "stale":
            note = node.failure
        elif not node.criteria:
            heading = state.plan.is_heading(node)
            note = "It stands or falls with the nodes under it." if heading else "It gets criteria when it is assigned."
        return cls(node_id, node.title, look, node.criteria, note)


def brief_card(brief: Brief) -> QFrame:
    parts: list[Part] = [_header(brief.look, Label(brief.node, "quiet", SMALL)), Prose(brief.title, most_lines=6)]
    if brief.note:
        parts.append(Prose(brief.note, "claim" if brief.look == CLAIMED else "quiet", ui_font(SMALL), most_lines=6))
    if brief.criteria:
        parts += [rule(), Label("Criteria", "quiet", SMALL)]
    for criterion in brief.criteria:
        check = [code(criterion.check, 6)] if criterion.check else []
        parts.append(beside(Glyph("dot", "quiet", 14), column(Prose(criterion.text), *check, gap=4)))
    return boxed(column(*parts, margins=_MARGINS), "card")


class VerdictCard(QFrame):
    overrule_wanted = Signal()
    rollback_wanted = Signal()

    def __init__(self, seq: int, round_number: int, verdict: Verdict, reveal: Callable[[int], None], run: Run) -> None:
        super().__init__()
        self.seq, self.round, self.verdict = seq, round_number, verdict
        self.standing: Standing | None = None
        self.setProperty("kind", "card")
        self._glyph, self.word = Glyph("dot"), Label(bold=True)
        self._overruled, self._rolled_back, self._conflicts = (
            Prose("", tone, ui_font(SMALL), most_lines=10) for tone in ("person", "person", "attention")
        )
        self.overrule = Button("", self.overrule_wanted.emit, "link")
        self.roll_back = Button("Roll back files…", self.rollback_wanted.emit, "link")
        self.link = Button(f"Round {round_number}", lambda: reveal(seq), "link")
        for button in (self.link, self.overrule, self.roll_back):
            button.setFont(ui_font(SMALL))
        self.link.setToolTip("Show this verdict in the transcript")
        header = row(self._glyph, self.word, None, Label(verdict.node or "", "quiet", SMALL), self.link, gap=6)
        parts: list[Part] = [header, Prose(verdict.title, most_lines=6)]
        parts += [self._overruled, self._rolled_back, self._conflicts, rule()]
        for objection in verdict.objections:
            why = column(Prose(objection.title, "bad"), _evidence(objection.evidence), gap=3)
            parts.append(beside(Glyph("flag", "bad", 14), why))
        parts += map(_judgement, verdict.criteria)
        if verdict.screenshots:
            parts.append(Label("The auditor's screenshots", "quiet", SMALL))
        for shot in verdict.screenshots:
            about = shot_caption(shot.caption)
            parts.append(column(Thumbnail(run, shot.image.ref, about), Elided(about, "quiet", SMALL), gap=2))
        if verdict.findings:
            parts.append(_fold("The auditor also saw", lambda: _evidence("\n".join(verdict.findings))))
        self.setLayout(column(*parts, row(None, self.roll_back, self.overrule), margins=_MARGINS))
        self.show_standing(Standing())

    def show_standing(self, standing: Standing) -> None:
        if standing == self.standing:
            return
        self.standing, overruled = standing, standing.overruled
        look = VERIFIED if self.verdict.passed else _FAILED
        if standing.lapsed:
            look = _LAPSED
        if overruled:
            look = _ACCEPTED if overruled.accepted else _REJECTED
        self._glyph.change(look.icon, look.tone)
        self.word.say(look.word, look.tone)
        self.setAccessibleName(f"{look.word} in round {self.round}: {self.verdict.title}")
        audit = f"It {'passed' if self.verdict.passed else 'failed'} its audit."
        self._overruled.say(f"{audit} Your reason: {overruled.reason}" if overruled else "")
        done, conflicts = rollback_words(standing.rolled_back) if standing.rolled_back else ("", "")
        self._rolled_back.say(done)
        self._conflicts.say(conflicts)
        self.overrule.setText("Accept anyway…" if standing.offer == "accept" else "Reject…")
        self.overrule.setVisible(standing.offer is not None)
        self.roll_back.setVisible(standing.can_roll_back)


def _header(look: Look, *aside: QWidget) -> QLayout:
    return row(Glyph(look.icon, look.tone), Label(look.word, look.tone, bold=True), None, *aside, gap=6)


def _judgement(judged: Judgement) -> QLayout:
    parts: list[Part] = [Prose(judged.text), _evidence(f"{'Met' if judged.met else 'Not met'}: {judged.evidence}")]
    if judged.check and (result := judged.check_result):
        if judged.auditor_met and not result.passed:
            parts.append(Prose("The auditor passed it, but a failed check decides.", "attention", ui_font(SMALL)))
        shown = f"$ {judged.check}\n{result.output.strip()}".strip()
        check = _fold(f"Check {check_outcome(result)} · {result.seconds:.1f} s", lambda: code(shown, 14))
        check.header.setProperty("tone", "good" if result.passed else "bad")
        parts.append(check)
    glyph = Glyph("check", "good", 14) if judged.met else Glyph("cross", "bad", 14)
    return beside(glyph, column(*parts, gap=3))


def _evidence(text: str) -> Prose:
    return Prose(text, "quiet", ui_font(SMALL), most_lines=12)


def _fold(title: str, content: Callable[[], QWidget]) -> Fold:
    fold = Fold(title, content)
    fold.header.setFont(ui_font(SMALL))
    return fold
