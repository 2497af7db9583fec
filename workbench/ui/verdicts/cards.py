"""A verdict, and a node's criteria, as cards."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from workbench.client import Run
from workbench.client.describe import Tone
from workbench.core.plan import Criterion
from workbench.core.state import State
from workbench.core.verdicts import Judgement, Verdict, check_outcome
from workbench.ui.looks import CLAIMED, VERIFIED, Look, node_look, shot_caption
from workbench.ui.theme import ui_font
from workbench.ui.verdicts.refilled import Refilled
from workbench.ui.verdicts.standing import Standing, rollback_words
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold
from workbench.ui.widgets.layout import Part, boxed, column, empty, restyle, row, rule
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.pictures import Thumbnail
from workbench.ui.widgets.text import SMALL, Elided, Label, Occasional, Prose, code

_FAILED = Look("failed", "Not verified", "bad")
_ACCEPTED = Look("check", "Accepted by you", "person")
_REJECTED = Look("failed", "Rejected by you", "bad")
_LAPSED = Look("stale", "No longer counts", "attention")
_MARGINS = (11, 10, 11, 11)
_USUAL_CRITERIA = 2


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


class BriefCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._glyph, self._word, self._node = Glyph("dot"), Label(bold=True), Label("", "quiet", SMALL)
        self._title, self._note = Prose(most_lines=6), Prose("", "quiet", ui_font(SMALL), most_lines=6)
        self._heading, self._criteria = (rule(), Label("Criteria", "quiet", SMALL)), Refilled(_CriterionRow)
        header = row(self._glyph, self._word, None, self._node, gap=6)
        self.setLayout(column(header, self._title, self._note, *self._heading, self._criteria.box, margins=_MARGINS))

    def prepare(self) -> None:
        self._criteria.reserve(_USUAL_CRITERIA)
        self.ensurePolished()

    def show_brief(self, brief: Brief) -> None:
        self._glyph.change(brief.look.icon, brief.look.tone)
        self._word.say(brief.look.word, brief.look.tone)
        self._node.setText(brief.node)
        self._title.say(brief.title)
        self._note.say(brief.note, "claim" if brief.look == CLAIMED else "quiet")
        for part in self._heading:
            part.setVisible(bool(brief.criteria))
        for line, criterion in self._criteria.pair(brief.criteria):
            line.text.say(criterion.text)
            line.check.say(criterion.check or "")


class VerdictCard(QFrame):
    """It is filled again for another verdict, since making its widgets takes several times as long."""

    overrule_wanted = Signal()
    rollback_wanted = Signal()
    reveal_wanted = Signal(int)
    verdict: Verdict

    def __init__(self) -> None:
        super().__init__()
        self.seq = self.round = 0
        self.standing: Standing | None = None
        self.setProperty("kind", "card")
        self._glyph, self.word, self._node = Glyph("dot"), Label(bold=True), Label("", "quiet", SMALL)
        self._title, self._judgements = Prose(most_lines=6), Refilled(_JudgementRow)
        self._overruled, self._rolled_back, self._conflicts = _aside("person"), _aside("person"), _aside("attention")
        self._objections, self._seen = column(), column()
        self.overrule = Button("", self.overrule_wanted.emit, "link")
        self.roll_back = Button("Roll back files…", self.rollback_wanted.emit, "link")
        self.link = Button("", lambda: self.reveal_wanted.emit(self.seq), "link")
        for button in (self.link, self.overrule, self.roll_back):
            button.setFont(ui_font(SMALL))
        self.link.setToolTip("Show this verdict in the transcript")
        parts: list[Part] = [row(self._glyph, self.word, None, self._node, self.link, gap=6), self._title]
        parts += [self._overruled, self._rolled_back, self._conflicts, rule()]
        parts += [self._objections, self._judgements.box, self._seen, row(None, self.roll_back, self.overrule)]
        self.setLayout(column(*parts, margins=_MARGINS))

    def prepare(self) -> None:
        self._judgements.reserve(_USUAL_CRITERIA)
        self.ensurePolished()

    def show_verdict(self, seq: int, round_number: int, verdict: Verdict, run: Run) -> None:
        """`show_standing` must follow."""
        self.seq, self.round, self.verdict, self.standing = seq, round_number, verdict, None
        self._node.setText(verdict.node or "")
        self.link.setText(f"Round {round_number}")
        self._title.say(verdict.title)
        for line, judged in self._judgements.pair(verdict.criteria):
            line.show_judgement(judged)
        empty(self._objections)
        for objection in verdict.objections:
            why = column(Prose(objection.title, "bad"), _evidence(objection.evidence), gap=4)
            self._objections.addWidget(boxed(beside(Glyph("flag", "bad", 14), why), "clear"))
        empty(self._seen)
        if verdict.screenshots:
            self._seen.addWidget(Label("The auditor's screenshots", "quiet", SMALL))
        for shot in verdict.screenshots:
            about = shot_caption(shot.caption)
            picture = column(Thumbnail(run, shot.image.ref, about), Elided(about, "quiet", SMALL), gap=2)
            self._seen.addWidget(boxed(picture, "clear"))
        if verdict.findings:
            self._seen.addWidget(_fold("The auditor also saw", lambda: _evidence("\n".join(verdict.findings))))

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


class _CriterionRow(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "clear")
        self.text, self.check = Prose(), code("", 6)
        self.setLayout(beside(Glyph("dot", "quiet", 14), column(self.text, self.check, gap=4)))


class _JudgementRow(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "clear")
        self._glyph, self._text, self._evidence = Glyph("check", "good", 14), Prose(), _evidence("")
        self._overridden, self._output = _aside("attention"), ""
        self._shown: Prose | None = None
        self._check = _fold("", self._unfold)
        self.setLayout(beside(self._glyph, column(self._text, self._evidence, self._overridden, self._check, gap=4)))

    def show_judgement(self, judged: Judgement) -> None:
        self._glyph.change("check" if judged.met else "cross", "good" if judged.met else "bad")
        self._text.say(judged.text)
        self._evidence.say(f"{'Met' if judged.met else 'Not met'}: {judged.evidence}")
        result = judged.check_result if judged.check else None
        overridden = result and judged.auditor_met and not result.passed
        self._overridden.say("The auditor passed it, but a failed check decides." if overridden else "")
        self._check.setVisible(result is not None)
        if result:
            self._output = f"$ {judged.check}\n{result.output.strip()}".strip()
            self._check.header.setText(f"Check {check_outcome(result)} · {result.seconds:.1f} s")
            restyle(self._check.header, "tone", "good" if result.passed else "bad")
        if self._shown:
            self._shown.say(self._output)
            self._check.set_open(False)

    def _unfold(self) -> Prose:
        self._shown = code(self._output, 14)
        return self._shown


def _aside(tone: Tone) -> Occasional:
    return Occasional(lambda: Prose("", tone, ui_font(SMALL), most_lines=10))


def _evidence(text: str) -> Prose:
    return Prose(text, "quiet", ui_font(SMALL), most_lines=12)


def _fold(title: str, content: Callable[[], QWidget]) -> Fold:
    fold = Fold(title, content)
    fold.header.setFont(ui_font(SMALL))
    return fold
