"""A transcript as events, in the order that a run of our own keeps: every reply is followed by its results."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.core import events as e
from workbench.core.calling.calls import subject
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.config import NO_ROUND_LIMIT, Limits, ModelChoice, Models, RunConfig
from workbench.core.imported import NO_FOLDER
from workbench.core.messages import ROLES, Image, Role, Text, Thinking, ToolCall
from workbench.core.money import Usage
from workbench.core.text import excerpt, one_line, size
from workbench.core.verdicts import Answer
from workbench.exchange.importing.accounts import Rest
from workbench.exchange.importing.transcript import (
    Audit,
    Call,
    Content,
    Item,
    Reply,
    Result,
    Round,
    Said,
    Thread,
    Transcript,
    walk,
)

LONGEST_RESULT = 30_000  # characters in an event; a longer one is stored whole
_LONGEST_GOAL = 20_000
_SUBJECTS = ("command", "cmd", "keystrokes", "file_path", "pattern", "description")
_TITLES = {"user": "The user said", "system": "System message"}
_UNANSWERED = Result(Content("The source holds no result for this call."), "unknown")


@dataclass
class _Open:
    """A thread that is being written."""

    thread: Thread
    main: bool
    turn: int | None = None  # the start of its latest turn
    label: str = ""
    start: e.TurnStarted | None = None  # what all its turns share
    held: list[Said] = field(default_factory=list)  # until a turn says whose they are


class Recorder:
    """The transcript must hold no secret any more."""

    def __init__(self, transcript: Transcript, rests: dict[int, Rest], put: Callable[[bytes], str], now: float) -> None:
        self._transcript, self._rests, self._put = transcript, rests, put
        self._all = list(walk(transcript.items))
        self._at = min((item.at for item in self._all if item.at is not None), default=now)
        self._records: list[e.Record] = []
        self._round, self._own_rounds = 0, any(isinstance(item, Round) for item in self._all)
        self._role: Role | None = None  # of the open turn
        self._replied, self._opening = False, ""

    def records(self, imported: e.RunImported, title: str) -> list[e.Record]:
        whole = self._transcript
        first = next((i for i in self._all if isinstance(i, Said) and i.voice == "user" and i.content.text), None)
        self._goal = (whole.goal or (first.content.text if first else "")).strip() or imported.source
        self._add(e.RunCreated(config=self._config()))
        self._add(imported)
        for item in whole.items:
            self._item(item, None)
        self._rest(whole, "executor", "")
        caveats = (*filter(None, [whole.ending]), *imported.notes, *imported.warnings)
        headline = f"Imported: a record from {title}. Nothing in it was verified here."
        self._add(e.RunEnded(status="imported", answer=Answer(headline=headline, caveats=caveats)))
        return self._records

    def _config(self) -> RunConfig:
        names: dict[Role, str] = {}
        for thread in (item for item in self._all if isinstance(item, Thread)):
            own = (item.model for item in thread.items if isinstance(item, Reply))
            names[thread.role] = names.get(thread.role) or next(filter(None, own), thread.model) or "unknown"
        usual = names.get("executor", "unknown")
        models = {role: ModelChoice(provider="agent", name=one_line(names.get(role, usual))) for role in ROLES}
        return RunConfig(
            goal=excerpt(self._goal, _LONGEST_GOAL),
            workspace=NO_FOLDER,
            models=Models(**models),
            workflow="audited" if "auditor" in names or "manager" in names else "linear",
            limits=Limits(max_rounds=NO_ROUND_LIMIT),
        )

    def _add(self, event: e.Event, at: float | None = None) -> int:
        self._at = self._at if at is None else at
        self._records.append(e.Record(len(self._records) + 1, self._at, self._round, event, "outside"))
        return len(self._records)

    def _item(self, item: Item, within: _Open | None) -> None:
        match item:
            case Round():
                self._start_round(item.number, item.at)
            case Audit():
                self._add(e.VerdictImported(passed=item.passed, title=item.title, text=item.text), item.at)
            case Said():
                self._said(item, within)
            case Reply() if within:
                self._reply(item, within)
            case Thread():
                self._end_turn()
                self._at, self._opening = item.at or self._at, ""
                own = _Open(item, main=within is None, label=item.label)
                for each in item.items:
                    self._item(each, own)
                if own.held or (self._opening and not own.start):  # it never replied
                    self._start_turn(own)
                self._rest(item, item.role, item.model)
                self._opening = ""
                self._end_turn()
                if within and within.turn:
                    within.label = f"Back in the {'main agent' if within.main else 'calling sub-agent'}"

    def _start_round(self, number: int, at: float | None) -> None:
        self._end_turn()
        self._round, self._replied = number, False
        self._add(e.RoundStarted(number=number), at)

    def _said(self, said: Said, within: _Open | None) -> None:
        asked, text = said.voice == "user" and within is not None, said.content.text
        if said.voice == "system" and within and within.label and not within.start:
            within.held.append(replace(said, at=None))
            return
        if said.fresh and within:
            self._end_turn()
            within.turn = None
        if asked and within and within.main and not self._own_rounds and (self._replied or not self._round):
            self._start_round(self._round + 1, said.at)
        if asked and not self._role and not self._opening:
            self._opening, self._at = text, self._at if said.at is None else said.at
            is_briefing = self._own_rounds or not (within and within.main) or text.strip() == self._goal
            if is_briefing and not said.content.pictures and within and not within.turn:
                return  # it is shown as the goal, or as its turn's briefing
        title, images = said.title or _TITLES.get(said.voice, "Note"), self._images(said.content)
        self._add(e.MessageImported(voice=said.voice, title=one_line(title, 200), text=text, images=images), said.at)

    def _start_turn(self, own: _Open) -> None:
        if not self._round:
            self._start_round(1, None)
        self._add(e.TurnImported(label=one_line(own.label, 200), continues=own.turn))
        own.start = own.start or self._start(own.thread)
        started = own.start.model_copy(update={"opening": self._opening, "other_bytes": size(self._opening)})
        own.turn, own.label, self._role, self._opening = self._add(started), "", own.thread.role, ""
        held, own.held = own.held, []
        for said in held:
            self._said(said, own)

    def _start(self, thread: Thread) -> e.TurnStarted:
        tools = _encoded(json.dumps([_spec(tool) for tool in thread.tools]))
        return e.TurnStarted(
            role=thread.role,
            system_ref=self._put(_encoded(thread.system)),
            tools_ref=self._put(tools),
            tools={call.name: False for item in thread.items if isinstance(item, Reply) for call in item.calls},
            opening="",
            fixed_bytes=size(thread.system) + len(tools),
            other_bytes=0,
        )

    def _end_turn(self) -> None:
        if self._role:
            self._add(e.TurnEnded(role=self._role, outcome="answered"))
        self._role = None

    def _reply(self, reply: Reply, own: _Open) -> None:
        if not self._role:
            self._start_turn(own)
        role, model = own.thread.role, one_line(reply.model or own.thread.model or "unknown")
        calls = [
            ToolCall(id=call.id, name=call.name, arguments=call.arguments, broken=call.broken) for call in reply.calls
        ]
        blocks = [
            *([Thinking(text=reply.thinking)] if reply.thinking else []),
            *([Text(text=reply.text)] if reply.text else []),
        ]
        self._add(e.ModelRequested(role=role, model=model, reserved=Usage()))
        replied = e.ModelReplied(
            role=role,
            model=model,
            blocks=(*blocks, *calls),
            usage=reply.usage or Usage(),
            nano_usd=reply.nano_usd,
            seconds=self._since(reply.at) if reply.seconds is None else reply.seconds,
        )
        self._add(replied, reply.at)
        self._replied = self._replied or own.main
        for index, (call, block) in enumerate(zip(reply.calls, calls, strict=True)):
            self._call(role, index, block, call.result or _UNANSWERED)
        for call in reply.calls:
            self._answer(role, call)

    def _call(self, role: Role, index: int, call: ToolCall, result: Result) -> None:
        given = (call.arguments.get(name) for name in _SUBJECTS)
        about = next((excerpt(value, 2000) for value in given if isinstance(value, str)), None) or subject(call)
        text = result.content.text
        self._add(e.ToolStarted(role=role, tool=call.name, call_id=call.id, subject=about))
        finished = e.ToolFinished(
            role=role,
            tool=call.name,
            call_id=call.id,
            index=index,
            subject=about,
            outcome=result.outcome,
            text=excerpt(text, LONGEST_RESULT),
            output_ref=self._put(_encoded(text)) if len(text) > LONGEST_RESULT else None,
            images=self._images(result.content),
            exit_code=result.exit_code,
            seconds=self._since(result.at) if result.seconds is None else result.seconds,
        )
        self._add(finished, max(self._at, result.at or 0))

    def _answer(self, role: Role, call: Call) -> None:
        """Transcripts and searches pass over calls of these names, since in our runs each becomes an event."""
        if (call.name in ENDS_TURN or call.name == "update_plan") and not self._own_rounds:
            text = "\n\n".join(f"{name}: {_plain(value)}" for name, value in call.arguments.items())
            text = "\n\n".join(filter(None, (text, call.result.content.text if call.result else "")))
            self._add(e.MessageImported(voice="note", title=f"The {role} calls {call.name}", text=text))

    def _rest(self, whole: Thread | Transcript, role: Role, model: str) -> None:
        if rest := self._rests.get(id(whole)):
            self._add(e.UsageImported(role=role, model=one_line(model), usage=rest.usage, nano_usd=rest.nano_usd))

    def _since(self, at: float | None) -> float:
        return max(0.0, round((at or 0) - self._at, 3))

    def _images(self, content: Content) -> tuple[Image, ...]:
        return tuple(Image(media_type=media_type, ref=self._put(data)) for media_type, data in content.pictures)


def _spec(tool: dict[str, Any]) -> dict[str, Any]:
    inner = tool["function"] if isinstance(tool.get("function"), dict) else tool
    parameters = inner.get("parameters") or inner.get("input_schema")
    return {
        "name": str(inner.get("name", "")),
        "description": str(inner.get("description") or ""),
        "parameters": parameters if isinstance(parameters, dict) else {},
    }


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
