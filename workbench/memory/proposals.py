"""What a stretch of a run's log offers to later runs. No model is asked, so it costs nothing."""

import re
from collections.abc import Iterator, Sequence

from workbench.core import events as e
from workbench.core.deciding.checks import live_facts
from workbench.core.plan import DONE
from workbench.core.state import State
from workbench.core.text import one_line
from workbench.core.verdicts import Verdict, check_outcome
from workbench.memory.items import USER, Item, Source, skill_name
from workbench.store.log.reader import LogReader

MOST_FACTS, MOST_CORRECTIONS, MOST_FAILURES = 5, 5, 3
_CORRECTIONS = (e.GuidanceGiven, e.ConstraintAdded, e.GateAnswered, e.VerdictOverruled, e.FactRetracted)
KINDS = [event.kind for event in (*_CORRECTIONS, e.FactVerified, e.VerdictReached)]
_ABOUT_THE_PERSON = re.compile(r"\bI (prefer|always|never)\b|\b(all|every|any)( of)?( my)? (project|repo)", re.I)
_LOOKS = re.compile(
    r"(cd \S+ *(&&|;) *)?(ls|cat|head|tail|grep|rg|find|pwd|echo|wc|which|sed -n|git (status|diff|log))\b"
)


def as_remembered(fact: str) -> str:
    return one_line(fact, 600)


class Proposer:
    def __init__(self, run: str, log: LogReader, state: State, records: Sequence[e.Record]) -> None:
        """`records` are the run's own new events of the `KINDS`."""
        self._run, self._log, self._state, self._records = run, log, state, records
        self._verdicts = [(r.seq, r.event.verdict) for r in records if isinstance(r.event, e.VerdictReached)]
        self._born = state.origins[-1].seq if state.origins else 0

    def proposals(self) -> list[Item]:
        corrections, failures = list(self._corrections()), list(self._failures())
        return [*self._facts(), *failures[-MOST_FAILURES:], *corrections[-MOST_CORRECTIONS:], *self._skill()]

    def _item(self, seq: int, **fields: object) -> Item:
        config = self._state.config
        source = Source(run=self._run, seq=seq, scripted=config.scripted)
        return Item(text="", scope=config.project, sources=(source,)).but(**fields)

    def _facts(self) -> list[Item]:
        """Those that still hold: the latest, and those with a check first."""
        holding = {fact.id for fact in live_facts(self._state) if fact.status == "verified"}
        where = " It was verified in a copy of the folder." * bool(self._state.config.copy_of)
        found, verdict = {}, 0
        for record in self._records:
            if isinstance(record.event, e.VerdictReached):
                verdict = record.seq
            elif isinstance(record.event, e.FactVerified) and (fact := record.event.fact).id in holding:
                text, evidence = as_remembered(fact.text), fact.evidence + where
                item = self._item(verdict or record.seq, kind="fact", text=text, check=fact.check, evidence=evidence)
                found[fact.id] = item
        return sorted(found.values(), key=lambda item: (bool(item.check), item.sources[0].seq))[-MOST_FACTS:]

    def _failures(self) -> Iterator[Item]:
        """One lesson for a node that failed: how it then passed, or that it never did."""
        for node, (seq, verdict) in {verdict.node: (seq, verdict) for seq, verdict in self._verdicts}.items():
            if node is None or node not in self._state.plan.nodes:
                continue
            title, done = one_line(verdict.title, 160), self._state.plan.status(node) in DONE
            if not verdict.passed and not done and self._state.ended and (why := _why(verdict)):
                yield self._item(seq, text=f"“{title}” failed its audit, and the run ended without it. {why}")
            elif verdict.passed and done and (failed := self._previous(node, seq)) and (why := _why(failed)):
                work = self._work(seq)
                how = f" after changes to {', '.join(paths[:3])}" if (paths := _paths(work)) else ""
                reports = [one_line(event.summary, 300) for event in work if isinstance(event, e.WorkReported)]
                claim = f" The executor's account, a claim: {reports[-1]}" if reports else ""
                text = f"“{title}” first failed its audit. {why} It passed{how}.{claim}"
                yield self._item(seq, text=text)

    def _previous(self, node: str, seq: int) -> Verdict | None:
        earlier = (r.event for r in self._log.before(seq, 50, kinds=[e.VerdictReached.kind]) if r.seq > self._born)
        own = [event.verdict for event in earlier if isinstance(event, e.VerdictReached) and event.verdict.node == node]
        return own[-1] if own and not own[-1].passed else None

    def _corrections(self) -> Iterator[Item]:
        for record in self._records:
            if record.author != "person" or not (text := self._lesson(record.event)):
                continue
            item = self._item(record.seq, text=one_line(text, 1200), evidence="You said so during the run.")
            personal = _ABOUT_THE_PERSON.search(text) and not self._state.config.scripted
            yield item.but(scope=USER) if personal else item

    def _lesson(self, event: e.Event) -> str:
        match event:
            case e.GuidanceGiven() if not event.once and event.id in self._state.guidance:
                return event.text
            case e.ConstraintAdded():
                return event.text
            case e.GateAnswered(answer="denied") if event.reason:
                return f"The person denied `{one_line(event.subject, 200)}`: {event.reason}"
            case e.VerdictOverruled() if event.reason:
                node = self._state.plan.nodes.get(event.node or "")
                what = f"“{one_line(node.title, 160)}”" if node else "the result"
                verb = "accepted" if event.accepted else "rejected"
                return f"The person {verb} {what} against its audit: {event.reason}"
            case e.FactRetracted() if event.reason:
                return f"The person retracted the fact “{one_line(event.text, 200)}”: {event.reason}"
        return ""

    def _skill(self) -> list[Item]:
        """Of the latest contracts that a check proved, the one that took most commands, if three or more."""
        found: list[tuple[int, Item]] = []
        for seq, verdict in [each for each in self._verdicts if each[1].passed][-5:]:
            checks = list(dict.fromkeys(judged.check for judged in verdict.criteria if judged.check))
            if not checks or verdict.node not in self._state.plan.nodes or not verdict.node:
                continue
            work = self._work(seq)
            steps = [command for command in _commands(work) if command not in checks][-15:]
            if len(steps) >= 3 and self._state.plan.status(verdict.node) == "verified":
                title = one_line(verdict.title, 300)
                name, body = skill_name(title) or f"procedure-{self._run}", _steps(steps, _paths(work), checks)
                found.append((len(steps), self._item(seq, kind="skill", name=name, text=f"How to: {title}", body=body)))
        return [max(found, key=lambda pair: pair[0])[1]] if found else []

    def _work(self, verdict: int) -> list[e.Event]:
        """What the executor did for that verdict."""
        start = self._log.before(verdict, 1, kinds=[e.ContractAssigned.kind])[0].seq
        kinds = [e.ToolFinished.kind, e.WorkReported.kind]
        events = (record.event for record in self._log.records(max(start, self._born), kinds=kinds, through=verdict))
        return [event for event in events if getattr(event, "role", "executor") == "executor"]


def _why(verdict: Verdict) -> str:
    """Empty if the audit itself was at fault, which teaches nothing of the work."""
    if any(objection.kind == "no_verdict" for objection in verdict.objections):
        return ""
    reasons = [f"{objection.title}: {one_line(objection.evidence, 240)}" for objection in verdict.objections]
    for judged in (judged for judged in verdict.criteria if not judged.met):
        if judged.check and judged.check_result and not judged.check_result.passed:
            last = one_line(" ".join(judged.check_result.output.strip().splitlines()[-2:]), 200)
            failed = f"`{one_line(judged.check, 160)}` {check_outcome(judged.check_result)}"
            reasons.append(f"The check {failed}{': ' + last if last else ''}")
        else:
            reasons.append(f"Not met, “{one_line(judged.text, 160)}”: {one_line(judged.evidence, 240)}")
    return " ".join(f"{reason.rstrip('.')}." for reason in reasons[:2])


def _paths(work: Sequence[e.Event]) -> list[str]:
    changes = (change for event in work if isinstance(event, e.ToolFinished) for change in event.changes)
    return list(dict.fromkeys(one_line(change.path, 100) for change in changes if change.path != ".git"))


def _commands(work: Sequence[e.Event]) -> list[str]:
    """Those that succeeded and did more than look. A long one writes a file, and is no step to repeat."""
    calls = (event for event in work if isinstance(event, e.ToolFinished) and event.tool == "shell")
    ran = (call.subject.strip() for call in calls if call.outcome == "ok" and not call.exit_code)
    return list(dict.fromkeys(c for c in ran if c and "\n" not in c and len(c) <= 300 and not _LOOKS.match(c)))


def _steps(commands: Sequence[str], paths: Sequence[str], checks: Sequence[str]) -> str:
    parts = ["These commands did it in an earlier run, and an audit verified the result. Adapt them as needed."]
    parts.append("\n".join(["```sh", *commands, "```"]))
    parts += [f"Files that changed: {', '.join(paths[:15])}."] if paths else []
    return "\n\n".join([*parts, "Check the result with:", "\n".join(["```sh", *(c[:2000] for c in checks[:5]), "```"])])
