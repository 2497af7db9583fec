"""Codex's rollout files, with those of its sub-agents."""

import json
import re
from pathlib import Path
from typing import Any

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_json
from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.core.text import one_line
from workbench.exchange.importing import codex_shapes as shapes
from workbench.exchange.importing import codex_stream
from workbench.exchange.importing.source import MOST_GENERATIONS, Source, checked
from workbench.exchange.importing.transcript import Call, Content, Reply, Result, Said, Thread, Transcript

_OWN_WORDS = re.compile(r"# AGENTS\.md instructions|\s*<([a-z]+_[a-z_]+|skill)[ >].*</\1>\s*\Z", re.S)
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,3})$", re.M)
_THREAD = re.compile(r"[0-9a-f-]{36}")


def is_theirs(record: Json) -> bool:
    return record.get("type") in ("session_meta", "response_item", "turn_context") and "payload" in record


def read(source: Source, path: Path) -> Transcript:
    lines = list(source.lines(path))
    if any(codex_stream.is_theirs(record) for _, record in lines):
        return Transcript("Codex", [codex_stream.thread(source, lines)])
    rollout = _Rollout(source, path, (path,))
    rollout.add_all(lines)
    if not rollout.thread.items:
        raise BadInput(f"{path} holds no message of Codex's.")
    meta = rollout.meta or shapes.Meta()
    return Transcript(f"Codex {meta.cli_version}".strip(), [rollout.thread], folder=meta.cwd)


class _Rollout:
    def __init__(self, source: Source, path: Path, lineage: tuple[Path, ...]) -> None:
        self._source, self._path, self._lineage = source, path, lineage
        self.thread = Thread()
        self.meta: shapes.Meta | None = None
        self._model, self._total = "", Usage()
        self._open: Reply | None = None  # that more items may belong to
        self._last: Reply | None = None
        self._calls: dict[str, Call] = {}
        self._spawned: set[str] = set()

    def add_all(self, lines: list[tuple[str, Json]]) -> None:
        for place, record in lines:
            payload = record.get("payload")
            about = payload if isinstance(payload, dict) else {}
            match record.get("type"), about.get("type"):
                case "session_meta", _ if not self.meta:
                    self.meta = checked(shapes.MetaLine, record, place).payload
                    given = self.meta.base_instructions
                    self.thread.system = (given.text if isinstance(given, shapes.Part) else given) or ""
                case "turn_context", _:
                    self._model = str(about.get("model") or self._model)
                case "response_item", _:
                    line = checked(shapes.ItemLine, record, place)
                    self._item(line.payload, line.timestamp, place)
                case "event_msg", "token_count":
                    self._count(checked(shapes.CountLine, record, place).payload.info)
                case "event_msg", "error" | "turn_aborted":
                    why = Content(str(about.get("message") or about.get("reason") or ""))
                    self._say(
                        Said("note", why, "Its turn was cut short", checked(shapes.Stamped, record, place).timestamp)
                    )
                case "compacted", _:
                    at, summary = checked(shapes.Stamped, record, place).timestamp, str(about.get("message") or "")
                    self._say(Said("system", Content(summary), "The context was summarised", at, fresh=True))

    def _count(self, info: shapes.Info | None) -> None:
        if not info or info.total_token_usage.usage == self._total:  # it repeats its last count
            return
        self._total, used = info.total_token_usage.usage, info.last_token_usage.usage
        if self._last:
            self._last.usage = (self._last.usage or Usage()) + used
        self._open = None

    def _item(self, item: shapes.Item, at: float | None, place: str) -> None:
        if item.type == "message" and item.role != "assistant":
            said = self._content(item.content)
            self._say(
                Said("user" if item.role == "user" and not _OWN_WORDS.match(said.text) else "system", said, at=at)
            )
        elif item.type == "message":
            reply = self._reply(at)
            reply.text = "\n\n".join(filter(None, (reply.text, self._content(item.content).text)))
        elif item.type == "reasoning":
            reply, thought = self._reply(at), self._content(item.content or item.summary).text
            reply.thinking = "\n\n".join(filter(None, (reply.thinking, thought)))
        elif item.type.endswith("_call"):
            self._reply(at).calls.append(call := _call(item, place))
            self._calls[call.id] = call
        elif item.type.endswith("_output"):
            self._answered(item, at, place)

    def _reply(self, at: float | None) -> Reply:
        if self._open is None:
            self._open = self._last = Reply(model=self._model)
            self.thread.items.append(self._open)
        self._open.at = at
        return self._open

    def _say(self, said: Said) -> None:
        self.thread.items.append(said)
        self._open = None

    def _answered(self, item: shapes.Item, at: float | None, place: str) -> None:
        output, self._open = item.output, None
        if isinstance(output, list):
            content = self._content([checked(shapes.Part, part, place) for part in output])
        else:
            content = Content(output if isinstance(output, str) else json.dumps(output) if output else "")
        inner, found = _object(content.text, place) or {}, _EXIT.search(content.text.partition("\nOutput:")[0][:300])
        code = int(found[1]) if found else None
        if isinstance(inner.get("output"), str) and isinstance(inner.get("metadata"), dict):  # older versions
            content, given = Content(inner["output"]), inner["metadata"].get("exit_code")
            code = given if isinstance(given, int) else None
        if not (call := self._calls.get(item.call_id or "")):
            self._say(Said("system", content, "The result of a call that the source lacks", at))
            return
        call.result = Result(content, "error" if code else "ok", at, code)
        if call.name == "wait_agent":
            call.result.seconds = 0  # the sub-agent's own steps count that time
        if call.name == "spawn_agent" and (child := str(inner.get("agent_id"))) not in self._spawned:
            self._spawned.add(child)
            self._subagent(child)

    def _subagent(self, name: str) -> None:
        files = sorted(self._source.root.glob(f"rollout-*{name}.jsonl")) if _THREAD.fullmatch(name) else []
        if not files or not (path := self._source.inside(files[0])):
            self._source.warnings.append(f"The file of the sub-agent {one_line(name)} is not in the same folder.")
            return
        if path in self._lineage:  # a forked one begins with its parent's history
            return
        if len(self._lineage) > MOST_GENERATIONS:
            raise BadInput(f"{path}: sub-agents are nested more than {MOST_GENERATIONS} deep.")
        child = _Rollout(self._source, path, (*self._lineage, path))
        child._spawned = self._spawned
        child.add_all(list(self._source.lines(path)))
        child.thread.label = f"Sub-agent: {(child.meta and child.meta.agent_nickname) or name}"
        self.thread.items.append(child.thread)

    def _content(self, parts: list[shapes.Part] | str | None) -> Content:
        if isinstance(parts, str):
            return Content(parts)
        return Content.joined(
            self._source.image(part.image_url, self._path) if part.image_url else Content(part.text or "")
            for part in parts or ()
        )


def _call(item: shapes.Item, place: str) -> Call:
    call = Call(item.call_id or "", item.name or item.type.removesuffix("_call"), {})
    given = item.arguments or item.action or ({"input": item.input} if item.input else {})
    if (arguments := _object(given, place)) is None:
        call.broken = str(given)
    call.arguments = arguments or {}
    if not item.call_id:
        call.result = Result(Content("[The provider ran it, and the source holds no output.]"))
    return call


def _object(given: Any, place: str) -> Json | None:
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = parse_json(given, place)
        except BadInput:  # a model or a tool wrote it, so it need not be JSON
            return None
    return given if isinstance(given, dict) else None
