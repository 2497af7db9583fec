"""A run folder of LongHorizon-Harness. Its stored paths go stale when it moves, so none of them is followed."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.exchange.importing.lh_episodes import EPISODES, episode
from workbench.exchange.importing.source import Count, Keyword, Shape, Shaped, Source, Time, checked
from workbench.exchange.importing.transcript import Audit, Content, Round, Said, Thread, Transcript

_LOGS = ("lh_harness", "logs", "cua_harness", ".")
_ROUNDS = ("role_orchestration", "role_management")
_STARTS = {
    "manager_round_start": "manager",
    "executor_role_start": "executor",
    "auditor_role_start": "auditor",
    "auditor_format_repair_start": "auditor_format_repair",
    "final_response_start": "final_response",
}
# The harness writes them in English or in Chinese.
_HEADER = (
    ("status|状态", "complete|完成"),
    ("integrity|完整性", "clean"),
    ("contract[_ -]*(?:audit)?|契约审计", "aligned|对齐"),
)
_TASK = re.compile(r"^(?:Original task|原始任务)[:：]\n(.*?)\n\n(?:Task-contract|任务契约)", re.M | re.S)


class _Ledger(Shape):
    round_index: Count
    next_step: Keyword = ""
    plan_text: str = ""
    task_contract: str = ""
    executor_output: str = ""
    auditor_report: str = ""
    harness_feedback: str = ""


class _Event(Shape):
    event: Keyword
    ts: Time | None = None
    round: Count | None = None
    workspace_path: str | None = None


class _Report(Shape):
    task: str | None = None
    status: Keyword | None = None
    abort_reason: str | None = None
    error: str | None = None


class _Approval(Shape):
    approval_id: str
    round_index: Count | None = None
    title: str | None = None
    message: str | None = None
    status: Keyword | None = None
    action: Keyword | None = None
    reason: str | None = None
    user_input: str | None = None
    resolved_at: Time | None = None


def records_in(folder: Path) -> Path | None:
    """The folder with the ledger. `folder` may be the run's, its log folder, or that folder itself."""
    places = (*(folder / logs / rounds for logs in _LOGS for rounds in _ROUNDS), folder)
    marks = ("rounds.jsonl", "rounds/round_001")
    return next((p for p in places if any((p / mark).exists() for mark in marks)), None)


def read(source: Source, path: Path) -> Transcript:
    if not path.is_dir() or not (records := records_in(path)):
        raise BadInput(f"{path} is not the folder of a LongHorizon-Harness run: it holds no rounds.")
    return _Folder(source, records).transcript()


class _Folder:
    def __init__(self, source: Source, records: Path) -> None:
        self._source, self._records = source, records
        # In each of these the last wins: a resumed run does an interrupted round again, under the same number.
        self._ledger = {line.round_index: line for line in self._lines(_Ledger, "rounds.jsonl")}
        self._approvals = {line.approval_id: line for line in self._lines(_Approval, "approvals.jsonl")}
        self._events = list(self._lines(_Event, "events.jsonl"))
        self._starts = {(e.round, _STARTS[e.event]): e.ts for e in self._events if e.event in _STARTS}

    def transcript(self) -> Transcript:
        named = (re.fullmatch(r"round_(\d{3,9})", path.name) for path in (self._records / "rounds").glob("round_*"))
        numbers = sorted({*self._ledger, *(int(found[1]) for found in named if found)})
        report = self._report(self._records.parent / "report.json", self._records / "report.json")
        folder = next((event.workspace_path for event in self._events if event.workspace_path), "")
        items = [item for number in numbers for item in self._round(number)]
        return Transcript("LongHorizon-Harness", items, self._task(report), folder, self._ending(report))

    def _round(self, number: int) -> Iterator[Said | Audit | Round | Thread]:
        folder, line = self._records / "rounds" / f"round_{number:03}", self._ledger.get(number)
        yield Round(number, self._starts.get((number, "manager")))
        if words := self._text(folder / "human_instructions.txt"):
            yield Said("user", Content(words))
        kept = line or _Ledger(round_index=number, task_contract=self._text(folder / "task_contract.txt"))
        answers = {"manager": kept.plan_text, "executor": kept.executor_output, "auditor": kept.auditor_report}
        for name in EPISODES:
            if name == "final_response":
                yield from self._judged(kept)
            if name == "executor" and kept.task_contract and kept.next_step in ("gui", "cli", ""):
                yield Said("contract", Content(kept.task_contract), "Their contract")
            if thread := episode(self._source, folder, name, answers.get(name, ""), self._starts.get((number, name))):
                yield thread
        for gate in (gate for gate in self._approvals.values() if gate.round_index == number):
            answer = f"Answer: {gate.action or gate.status}"
            text = "\n".join(filter(None, (gate.message, answer, gate.user_input, gate.reason)))
            yield Said("note", Content(text), f"Their gate: {gate.title or gate.approval_id}", gate.resolved_at)
        if line is None:
            self._source.notes.append(f"Round {number} was interrupted, so it has no verdict.")
            yield Said("note", Content(), "This round was interrupted")

    def _judged(self, line: _Ledger) -> Iterator[Said | Audit]:
        if line.auditor_report.strip():
            yield audit(line.auditor_report)
        if line.harness_feedback:
            # The timeline has a rejected `done` as done; only the ledger says that it was not taken.
            title = "The harness rejected the manager's decision" if line.next_step == "invalid" else "The harness says"
            yield Said("note", Content(line.harness_feedback), title)
        if line.next_step == "done":
            yield Said("claim", Content(line.plan_text), "Their manager claims that the task is done")

    def _task(self, report: _Report) -> str:
        root = self._source.root
        task = report.task or self._report(root / "control/owner.json").task or self._text(root / "tmp/task.md")
        dug = None if task else _TASK.search(self._text(self._records / "rounds/round_001/manager_input.txt"))
        if not task and not dug:
            self._source.notes.append("No task: the folder's name stands in for it.")
        return task or (dug[1] if dug else root.name)

    def _ending(self, report: _Report) -> str:
        """The report outranks status.json, which reads `cancelled` for a good run that was ended at its gate."""
        status = report.status or self._report(self._source.root / "control/status.json").status
        if not status:
            return "It left no report, so it was killed or is still at work."
        why = one_line(report.abort_reason or report.error or "", 300)
        return f"By its own report, its status is {one_line(status)}{f' ({why})' if why else ''}."

    def _report(self, *paths: Path) -> _Report:
        for path in paths:
            if path.is_relative_to(self._source.root) and (found := self._source.inside(path)):
                return checked(_Report, self._source.document(found), str(found))
        return _Report()

    def _lines(self, shape: type[Shaped], name: str) -> Iterator[Shaped]:
        if path := self._source.inside(self._records / name):
            yield from (checked(shape, record, place) for place, record in self._source.lines(path))

    def _text(self, path: Path) -> str:
        return self._source.text(found).strip() if (found := self._source.inside(path)) else ""


def audit(report: str) -> Audit:
    """No verdict is stored: it is in the report's first three lines, and only the best of all three is a pass."""
    lines = [line.replace("**", "").strip() for line in report.splitlines() if line.strip()][:3]
    pairs = zip(_HEADER, [*lines, "", "", ""], strict=False)
    found = [(re.fullmatch(rf"(?:{label})\s*[:：]\s*(.+)", line, re.I), best) for (label, best), line in pairs]
    words = [match[1].lower() for match, _ in found if match]
    passed = all(match and re.fullmatch(best, match[1], re.I) for match, best in found)
    return Audit(passed, one_line(", ".join(words)) if len(words) == 3 else "no verdict can be read", report)
