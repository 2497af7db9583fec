"""Whether a turn was good, by the best evidence in its run. A model's own claim is none."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.core import events as e
from workbench.core.state import State
from workbench.core.verdicts import Verdict
from workbench.exchange.training.steps import Judge, Outcome, Turn


class Outcomes:
    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._working: list[Turn] = []  # the managers' and executors' turns that the next verdict is about
        self._rounds: dict[int, list[Turn]] = defaultdict(list)
        self._audits: dict[str | None, tuple[Verdict, list[Turn], Turn | None]] = {}  # the latest, by node
        self._breakers: set[int] = set()  # rounds in which a call broke a standing check
        self._result_gate, self._audited = "", False
        self._rewarded: int | None = None  # how many turns the task's verifier saw the work of

    def open(self, turn: Turn) -> None:
        self._turns.append(turn)
        if turn.role != "auditor":
            self._working.append(turn)
            self._rounds[turn.round].append(turn)

    def add(self, record: e.Record, state: State) -> None:
        match event := record.event:
            case e.RoundStarted() | e.ContractWithdrawn():
                self._working = []
            case e.TurnEnded(role="manager") if event.outcome != "answered":
                self._working = self._working[:-1]
            case e.VerdictReached():
                self._judged(event.verdict, "audit" if event.verdict.audited else "checks")
            case e.VerdictImported():
                _settle(self._working, _outcome(event.passed, "audit"))
                self._working, self._audited = [], True
            case e.WorkerStarted() if state.config.workflow != "linear":
                self._audited = True
            case e.FinishRefused() if record.author != "person":
                early = (turn for turn in self._working if turn.role == "manager" and not turn.outcome)
                _settle(early, _outcome(False, "checks"))
            case e.GateOpened() if event.gate.kind == "result":
                self._result_gate = event.gate.id
            case e.GateAnswered(answer="denied") if event.gate == self._result_gate:
                self._overruled(None, accepted=False)
            case e.VerdictOverruled():
                self._overruled(event.node, accepted=event.accepted)
            case e.FactRetracted():
                fact = state.facts[event.fact]
                audit = self._audits.get(fact.node) if fact.node else None
                if audit and audit[0].passed and any(item.text == fact.text for item in audit[0].criteria):
                    self._overruled(fact.node, accepted=False)
            case e.Bisected() if event.culprit and event.culprit.call_id is not None:
                self._breakers.add(event.culprit.round)
            case e.FilesRolledBack() if event.changed:
                _settle(self._rounds[event.number], Outcome("rolled_back", "person"))
            case e.FollowUpGiven() if self._rewarded is None:
                self._rewarded = len(self._turns)

    def close(self, reward: float | None) -> None:
        for turn in (turn for number in self._breakers for turn in self._rounds[number]):
            if turn.role == "executor" and turn.outcome == _outcome(True, "audit"):
                turn.outcome = Outcome("regressed", "checks")
        if reward is not None:
            self._reward(float(reward))

    def _reward(self, reward: float) -> None:
        """It is about the whole task, so it judges only turns that have no audit of their own."""
        for turn in self._turns[: self._rewarded]:
            turn.reward = reward
            if not self._audited and turn.role != "auditor" and not (turn.outcome and turn.outcome.judge == "person"):
                turn.outcome = _outcome(not turn.failed_task, "reward")
        verdict, _, auditor = self._audits.get(None, (None, None, None))
        if verdict and auditor and auditor.reward is not None and verdict.passed:
            _settle([auditor], _outcome(not auditor.failed_task, "reward"))

    def _judged(self, verdict: Verdict, judge: Judge) -> None:
        auditor = self._turns[-1] if self._turns and self._turns[-1].role == "auditor" else None
        self._audits[verdict.node] = verdict, list(self._working), auditor
        checked = [(item.auditor_met, item.check_result.passed) for item in verdict.criteria if item.check_result]
        if any(objection.kind == "no_verdict" for objection in verdict.objections):
            # The audit failed closed, which says nothing about the work.
            if not all(passed for _, passed in checked):
                _settle(self._working, _outcome(False, "checks"))
            self._working = []
            return
        _settle(self._working, _outcome(verdict.passed, judge))
        # Nobody audits the auditor, so only checks can bear it out. It may rightly doubt one that passes.
        if auditor and any(met and not passed for met, passed in checked):
            auditor.outcome = _outcome(False, "checks")
        elif auditor and len(checked) == len(verdict.criteria) > 0 and all(met == passed for met, passed in checked):
            auditor.outcome = _outcome(True, "checks")

    def _overruled(self, node: str | None, *, accepted: bool) -> None:
        if node not in self._audits:
            return
        verdict, turns, auditor = self._audits[node]
        standing = (turn for turn in turns if not (turn.outcome and turn.outcome.verdict == "rolled_back"))
        _settle(standing, Outcome("accepted" if accepted else "rejected", "person"))
        if auditor:
            auditor.outcome = Outcome("accepted" if accepted == verdict.passed else "rejected", "person")


def _outcome(passed: bool, judge: Judge) -> Outcome:
    return Outcome("passed" if passed else "failed", judge)


def _settle(turns: Iterable[Turn], outcome: Outcome) -> None:
    for turn in turns:
        turn.outcome = outcome
