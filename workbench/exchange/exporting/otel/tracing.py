"""A run's events as a tree of spans: the run, its rounds, their turns and checks, and the turns' calls."""

import hashlib
from collections.abc import Iterator
from typing import Literal

from workbench.core import events as e
from workbench.core.messages import Json, ToolCall
from workbench.core.text import excerpt, one_line
from workbench.core.verdicts import Verdict
from workbench.exchange.exporting.edits import Edits
from workbench.exchange.exporting.otel import attributes as a
from workbench.exchange.exporting.otel.span import Span
from workbench.exchange.exporting.source import Source

Level = Literal["run", "round", "turn", "call"]  # one span at most is open at each
_LEVELS: tuple[Level, ...] = ("run", "round", "turn", "call")


class Trace:
    """Ids follow from the run and its events' numbers, so every export of a run gives the same ones."""

    def __init__(self, source: Source, *, content: bool) -> None:
        self._source, self._content, self._config = source, content, source.state.config
        self.id = _number(f"{source.summary.id} {source.state.created_at:.3f}", 16)
        self._open: dict[Level, Span] = {}
        self._done: list[Span] = []
        self._news: list[Json] = []  # for the model's next call; all its messages each time would be quadratic
        self._calls: list[ToolCall] = []
        self._edits = Edits()

    def __iter__(self) -> Iterator[Span]:
        summary, began = self._source.summary, self._source.state.created_at
        for record in self._source.walk():
            if record.seq == 1:
                self._begin("run", f"invoke_workflow {self._config.workflow}", record, a.of_run(summary, self._config))
            self._edits.see(record.event)
            self._add(record)
            if self._source.is_inherited(record):  # only what is still open at the fork is this run's too
                self._done.clear()
                for span in self._open.values():
                    span.start, span.events = began, []
            yield from self._done
            self._done.clear()
        run = self._open["run"]
        if summary.status == "failed":
            run.fail("failed", self._said(self._source.redactor.text(summary.detail)))
        for span in self._open.values() if not summary.ended else ():
            span.attributes["workbench.unfinished"] = True
        self._end("run", self._source.state.at)
        yield from self._done

    def _add(self, record: e.Record) -> None:
        match event := record.event:
            case e.RoundStarted():
                self._begin("round", "round", record, {})
            case e.RunEnded() | e.SleepBegan():
                self._end("round", record.at)
            case e.TurnStarted():
                self._turn(record, event)
            case e.TurnEnded():
                if (turn := self._open.get("turn")) and event.outcome != "answered":
                    turn.fail(event.outcome, self._said(event.detail))
                self._end("turn", record.at)
            case e.ModelRequested() | e.Billed():
                self._chat(record, event)
            case e.ToolStarted() | e.ToolFinished():
                self._tool(record, event)
            case e.CheckStarted() | e.CheckFinished():
                self._check(record, event)
            case e.VerdictReached():
                self._judged(record, event.verdict)
            case e.TurnNoted() | e.GuidanceGiven() | e.MessageImported(voice="user") if self._content:
                self._news.append(a.user_message(event.text))
            case e.GateOpened() | e.GateAnswered() | e.RunHeld() | e.RunResumed() | e.ContextSummarised():
                told: a.Attributes = {"workbench.seq": record.seq}
                told["workbench.answer"] = event.answer if isinstance(event, e.GateAnswered) else None
                told["workbench.reason"] = event.reason if isinstance(event, e.RunHeld) else None
                self._innermost().events.append((f"workbench.{event.kind}", record.at, told))

    def _turn(self, record: e.Record, event: e.TurnStarted) -> None:
        model = self._config.models.of(event.role).id
        span = self._begin("turn", f"invoke_agent {event.role}", record, a.of_agent(event.role, model))
        if self._content:
            self._news = [a.user_message(event.opening)]
            system = a.text_part(self._source.stored_text(event.system_ref))
            span.attributes["gen_ai.system_instructions"] = a.as_json([system])

    def _chat(self, record: e.Record, event: e.ModelRequested | e.Billed) -> None:
        told, seconds = a.of_chat(event, self._config), event.seconds if isinstance(event, e.ModelReplied) else 0
        span = self._call(f"chat {told['gen_ai.request.model'] or ''}".strip(), record, told, seconds)
        span.remote = True
        if event.model and (turn := self._open.get("turn")):  # a fallback or a fork may have changed the model
            turn.attributes |= a.of_model(event.model)
        if isinstance(event, e.ModelRequested):
            return
        span.attributes |= a.of_usage(event)
        if isinstance(event, e.ModelFailed):
            span.fail(event.problem, self._said(event.message))
        if isinstance(event, e.ModelReplied) and self._content:
            span.attributes["gen_ai.output.messages"] = a.as_json([a.reply_message(event)])
            if event.purpose == "turn":
                span.attributes["gen_ai.input.messages"], self._news = a.as_json(self._news), []
                self._calls = [block for block in event.blocks if isinstance(block, ToolCall)]
        self._end("call", record.at)

    def _tool(self, record: e.Record, event: e.ToolStarted | e.ToolFinished) -> None:
        seconds = event.seconds if isinstance(event, e.ToolFinished) else 0
        span = self._call(f"execute_tool {one_line(event.tool)}", record, a.of_tool(event), seconds)
        if isinstance(event, e.ToolStarted):
            return
        span.attributes |= {"workbench.exit_code": event.exit_code, "workbench.files_changed": event.changed}
        if event.outcome != "ok":
            span.fail(event.outcome, self._said(event.text))
        if self._content:
            asked = self._calls[event.index].arguments if event.index < len(self._calls) else {}
            arguments = asked if self._edits.arguments is None else self._edits.arguments
            span.attributes["gen_ai.tool.call.arguments"] = a.as_json(a.bounded(arguments))
            span.attributes["gen_ai.tool.call.result"] = excerpt(event.text, a.LONGEST_TEXT)
            self._news.append(a.tool_message(event))
        self._end("call", record.at)

    def _check(self, record: e.Record, event: e.CheckStarted | e.CheckFinished) -> None:
        seconds = event.result.seconds if isinstance(event, e.CheckFinished) else 0
        span = self._call("check", record, {"workbench.check": self._said(event.check) or None}, seconds)
        if isinstance(event, e.CheckFinished):
            span.attributes |= {"workbench.purpose": event.purpose, "workbench.exit_code": event.result.exit_code}
            if not event.result.passed:
                span.fail(event.result.outcome, self._said(event.result.output))
            self._end("call", record.at)

    def _judged(self, record: e.Record, verdict: Verdict) -> None:
        told: a.Attributes = {
            "gen_ai.evaluation.name": "audit" if verdict.node else "closing_audit",
            "gen_ai.evaluation.score.label": "pass" if verdict.passed else "fail",
            "gen_ai.evaluation.score.value": float(verdict.passed),
            "gen_ai.evaluation.explanation": self._said(verdict.failure()) or None,
            "workbench.node": verdict.node,
        }
        self._open.get("round", self._open["run"]).events.append(("gen_ai.evaluation.result", record.at, told))

    def _said(self, text: str) -> str:
        """An error's words may quote files and messages, so they count as content."""
        return excerpt(text, 1000) if self._content else ""

    def _call(self, name: str, record: e.Record, attributes: a.Attributes, seconds: float) -> Span:
        """A result goes to the span of its intent. A denied, imported or agent's call may have had none."""
        intent = isinstance(record.event, e.ModelRequested | e.ToolStarted | e.CheckStarted)
        if (span := self._open.get("call")) and span.name == name and not intent:
            return span
        self._end("call", record.at)
        earliest = self._innermost().start
        span = self._begin("call", name, record, attributes)
        span.start = min(record.at, max(earliest, record.at - seconds))
        return span

    def _begin(self, level: Level, name: str, record: e.Record, attributes: a.Attributes) -> Span:
        self._end(level, record.at)
        shared: a.Attributes = {
            "gen_ai.conversation.id": self._source.summary.id,
            "workbench.seq": record.seq,
            "workbench.round": record.round,
            "workbench.role": getattr(record.event, "role", None),
        }
        parent = self._innermost().id if self._open else None
        span = Span(name, _number(f"{self.id} {record.seq}", 8), parent, record.at, record.at, shared | attributes)
        self._open[level] = span
        return span

    def _end(self, level: Level, at: float) -> None:
        for inner in reversed(_LEVELS[_LEVELS.index(level) :]):
            if span := self._open.pop(inner, None):
                span.end = max(span.start, at)  # the clock may have been set back
                self._done.append(span)

    def _innermost(self) -> Span:
        return next(self._open[level] for level in reversed(_LEVELS) if level in self._open)


def _number(name: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:size]) or 1
