"""One pass over the log, for where things are. The sections then read only what fits the page."""

from collections import deque
from dataclasses import dataclass, field

from workbench.core import events as e
from workbench.core.messages import Image
from workbench.exchange.exporting.source import Source

_MOST_SETBACKS = 40


@dataclass
class Stretch:
    """The events of a round or a turn."""

    round: int
    first: int
    last: int
    at: float
    title: str = ""  # a round's contract, or who is at work in an imported turn
    passed: bool | None = None  # by a round's last verdict
    claimed: bool = False
    regressed: bool = False
    calls: int = 0


@dataclass(frozen=True)
class Picture:
    image: Image
    seq: int
    round: int
    role: str
    tool: str
    subject: str


@dataclass
class Landmarks:
    rounds: list[Stretch] = field(default_factory=list)
    turns: list[Stretch] = field(default_factory=list)
    pictures: dict[str, Picture] = field(default_factory=dict)
    setbacks: deque[e.Record] = field(default_factory=lambda: deque(maxlen=_MOST_SETBACKS))
    all_setbacks: int = 0
    claim: str = ""  # the last word on the whole job
    _in_turn: bool = False
    _label: str = ""

    @classmethod
    def of(cls, source: Source) -> "Landmarks":
        marks = cls()
        for record in source.walk(redacted=False):  # the page redacts the little that it shows
            if not marks.rounds or marks.rounds[-1].round != record.round:
                marks.rounds.append(Stretch(record.round, record.seq, record.seq, record.at))
            marks._see(record, marks.rounds[-1], linear=source.state.config.workflow == "linear")
        return marks

    def _see(self, record: e.Record, current: Stretch, *, linear: bool) -> None:
        current.last = record.seq
        match event := record.event:
            case e.TurnStarted():
                self.turns.append(Stretch(record.round, record.seq, record.seq, record.at, self._label))
                self._in_turn, self._label = True, ""
            case e.ContractAssigned():
                current.title = event.contract.goal
            case e.FinishProposed():
                current.title, current.claimed, self.claim = current.title or "Finishing", True, event.summary
            case e.WorkReported():
                current.claimed, self.claim = True, event.summary if linear else self.claim
            case e.FollowUpGiven():
                self.claim = ""
            case e.VerdictReached():
                current.passed = event.verdict.passed
            case e.VerdictOverruled() if not event.accepted:
                current.passed = False
            case e.FactBroken():
                current.regressed = True
            case e.FinishRefused():
                current.passed = False
            case e.ToolFinished():
                self._keep(record, event.images, event.role, event.tool, event.subject)
            case e.MessageImported():
                self._keep(record, event.images, event.voice, "message", event.title)
            case e.TurnImported():
                self._label = event.label
        if self.turns and self._in_turn:
            self.turns[-1].last = record.seq
            self.turns[-1].calls += isinstance(event, e.ToolFinished)
        self._in_turn = self._in_turn and not isinstance(event, e.TurnEnded)
        if isinstance(event, e.FactBroken | e.FinishRefused) or (
            isinstance(event, e.VerdictReached) and not event.verdict.passed
        ):
            self.setbacks.append(record)
            self.all_setbacks += 1

    def _keep(self, record: e.Record, images: tuple[Image, ...], role: str, tool: str, subject: str) -> None:
        self.pictures |= {image.ref: Picture(image, record.seq, record.round, role, tool, subject) for image in images}
