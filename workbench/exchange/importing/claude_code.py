"""Claude Code's session files with their sub-agents' files, and its `--output-format stream-json`."""

import re
from collections.abc import Iterable
from pathlib import Path

from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.core.text import one_line
from workbench.exchange.importing import claude_shapes as shapes
from workbench.exchange.importing.source import MOST_GENERATIONS, Source, checked
from workbench.exchange.importing.transcript import Call, Content, Reply, Result, Said, Thread, Transcript, nano

_OWN_WORDS = re.compile(r"\s*(<(local-command-|bash-std|system-reminder|task-notification)|\[Request interrupted)")
_COMMAND = re.compile(r"\s*<(command-(name|message)|bash-input)>")
_ATTACHMENTS = ("prompt_snapshot", "queued_command")


def is_theirs(record: Json) -> bool:
    kind = record.get("type")
    spoken = kind in ("user", "assistant") and isinstance(record.get("message"), dict)
    return spoken or (kind == "system" and record.get("subtype") == "init") or (kind == "result" and "result" in record)


def read(source: Source, path: Path) -> Transcript:
    session = Session(source, path)
    session.add_all(source.lines(path))
    if not session.main.items:
        raise BadInput(f"{path} holds no message of Claude Code's.")
    session.add_subagents()
    return Transcript(f"Claude Code {session.version}".strip(), [session.finished()], folder=session.folder)


class Session:
    def __init__(self, source: Source, path: Path) -> None:
        self._source, self._path = source, path
        self.main, self.version, self.folder = Thread(), "", ""
        self._threads: dict[str, Thread] = {}  # of sub-agents, by their id or that of the call that started them
        self._callers: dict[str, str] = {}  # by a sub-agent's id: that call's
        self._calls: dict[str, tuple[Call, Reply, Thread]] = {}
        self._replies: dict[str, Reply] = {}
        self._totals: dict[object, shapes.Total] = {}
        self._totals_are_last, self._seen = False, set[str]()
        self._own: str | None = None  # the main thread's key, which a sub-agent's file has too

    def add_all(self, lines: Iterable[tuple[str, Json]], thread: Thread | None = None) -> None:
        for place, record in lines:
            kind = record.get("type")
            if kind in ("user", "assistant"):
                spoken = checked(shapes.Spoken, record, place)
                if self._is_new(spoken):
                    (self._replied if kind == "assistant" else self._heard)(spoken, thread or self._thread(spoken))
            elif kind in ("result", "cost-state") and not thread:
                self._total(checked(shapes.Total, record, place))
            elif kind == "system":
                self._is_new(checked(shapes.Line, record, place))
            elif kind == "attachment" and isinstance(attached := record.get("attachment"), dict):
                if attached.get("type") not in _ATTACHMENTS:
                    self._source.notes.append("The reminders that Claude Code adds to messages are not imported.")
                elif self._is_new(line := checked(shapes.Attached, record, place)):
                    self._attached(line, thread or self._thread(line))

    def add_subagents(self) -> None:
        folder = self._path.with_suffix("") / "subagents"
        files = {path.stem.removeprefix("agent-"): path for path in sorted(folder.glob("**/agent-*.jsonl"))}
        # Older versions keep them beside the session.
        files = {name: self._path.parent / f"agent-{name}.jsonl" for name in self._callers} | files
        for name, path in files.items():
            if name in self._threads:
                continue
            if found := self._source.inside(path):
                self.add_all(self._source.lines(found), self._threads.setdefault(name, Thread()))
            else:
                self._source.warnings.append(f"The file of the sub-agent {one_line(name)} is missing.")

    def finished(self) -> Thread:
        parents: dict[int, Thread] = {}
        for key, thread in reversed(self._threads.items()):
            call, reply, parent = self._calls.get(self._callers.get(key, key), (None, None, self.main))
            parents[id(thread)], above = parent, parent
            for _ in range(MOST_GENERATIONS):
                above = parents.get(id(above), self.main)
            if above is not self.main:
                raise BadInput(f"{self._path}: sub-agents are nested more than {MOST_GENERATIONS} deep.")
            about = call and (call.arguments.get("description") or call.arguments.get("subagent_type"))
            thread.label = f"Sub-agent: {about or key}"
            places = (place for place, item in enumerate(parent.items, 1) if item is reply)
            parent.items.insert(next(places, len(parent.items)), thread)
            if call and call.result:
                call.result.seconds = 0  # the sub-agent's own steps count that time
        totals = self._totals.values()
        if self._totals_are_last:  # an earlier one would pass for the whole
            counts = [each for total in totals for each in total.counts]
            costs = [total.total_cost_usd for total in totals if total.total_cost_usd is not None]
            self.main.usage = sum((each.usage for each in counts), Usage()) if counts else None
            self.main.nano_usd = nano(sum(costs)) if costs else None
        return self.main

    def _is_new(self, line: shapes.Line) -> bool:
        """A resumed session may repeat lines."""
        self.folder = self.folder or line.cwd or ""
        self.version = self.version or line.version or line.claude_code_version or ""
        known = line.uuid in self._seen
        self._seen.update(filter(None, [line.uuid]))
        return not known

    def _thread(self, line: shapes.Line) -> Thread:
        key = line.parent_tool_use_id or ((line.agent or "unnamed") if line.sidechain else "")
        self._own = key if self._own is None and not line.parent_tool_use_id else self._own
        return self.main if key in ("", self._own) else self._threads.setdefault(key, Thread())

    def _replied(self, line: shapes.Spoken, thread: Thread) -> None:
        message = line.message
        if line.failed or message.model == "<synthetic>":
            thread.items.append(Said("note", self._content(message.content), "Claude Code reports", line.timestamp))
            return
        # Each block of a reply has a line of its own, and every one repeats the usage.
        if not message.id or (reply := self._replies.get(message.id)) is None:
            thread.items.append(reply := Reply(model=message.model or ""))
            self._replies[message.id or ""] = reply
        reply.usage = message.usage.usage if message.usage else reply.usage
        reply.at = reply.at if any(call.result for call in reply.calls) else line.timestamp
        self._totals_are_last = self._totals_are_last and thread is not self.main
        for block in _blocks(message.content):
            if block.type.endswith("tool_use"):
                arguments = block.input if isinstance(block.input, dict) else {}
                reply.calls.append(call := Call(block.id, block.name, arguments))
                self._calls[block.id] = call, reply, thread
            elif block.type.endswith("tool_result"):  # of a tool that the provider runs
                self._answered(block, line, thread)
            else:
                reply.text = "\n\n".join(filter(None, (reply.text, block.text)))
                reply.thinking = "\n\n".join(filter(None, (reply.thinking, block.thinking)))

    def _heard(self, line: shapes.Spoken, thread: Thread) -> None:
        blocks = _blocks(line.message.content)
        for block in blocks:
            if block.type == "tool_result":
                self._answered(block, line, thread)
        said, at = self._content([block for block in blocks if block.type != "tool_result"]), line.timestamp
        if line.summary:
            thread.items.append(Said("system", said, "The context was summarised", at, fresh=True))
        elif _COMMAND.match(said.text):
            words = " ".join(re.sub(r"<command-message>.*?</command-message>|</?[a-z-]+>", " ", said.text).split())
            thread.items.append(Said("note", Content(words), "The user ran a command", at))
        elif said.text or said.pictures:
            thread.items.append(Said("system" if line.meta or _OWN_WORDS.match(said.text) else "user", said, at=at))

    def _answered(self, block: shapes.Block, line: shapes.Spoken, thread: Thread) -> None:
        content = self._content(block.content)
        if block.tool_use_id not in self._calls:
            thread.items.append(Said("system", content, "The result of a call that the source lacks", line.timestamp))
            return
        code = re.match(r"Exit code (\d{1,3})\b", content.text) if block.is_error else None
        result = Result(content, "error" if block.is_error else "ok", line.timestamp, int(code[1]) if code else None)
        self._calls[block.tool_use_id][0].result = result
        if isinstance(line.outcome, dict) and isinstance(agent := line.outcome.get("agentId"), str):
            self._callers.setdefault(agent, block.tool_use_id)

    def _attached(self, line: shapes.Attached, thread: Thread) -> None:
        given = line.attachment
        system = given.system if isinstance(given.system, str) else "\n\n".join(given.system or ())
        schemas = [tool["schema"] if isinstance(tool.get("schema"), dict) else tool for tool in given.tools or ()]
        thread.system, thread.tools = thread.system or system, thread.tools or schemas
        if given.prompt:  # typed while it was at work
            said = self._content(given.prompt)
            thread.items.append(Said("system" if _OWN_WORDS.match(said.text) else "user", said, at=line.timestamp))

    def _total(self, total: shapes.Total) -> None:
        self._totals[total.started or total.session_id], self._totals_are_last = total, True
        if total.result and not any(isinstance(item, Reply) for item in self.main.items):
            self.main.items.append(Reply(total.result))
        elif total.is_error and total.result:
            self.main.items.append(Said("note", Content(total.result), "It ended with an error"))

    def _content(self, content: str | list[shapes.Block] | Json | None) -> Content:
        if isinstance(content, dict):
            return Content(str(content))
        return Content.joined(map(self._part, _blocks(content or "")))

    def _part(self, block: shapes.Block) -> Content:
        if block.type == "image" and isinstance(block.source, shapes.Data):
            return self._source.encoded_image(block.source.data)
        return Content(block.text if block.type == "text" else f"[{one_line(block.type)}]")


def _blocks(content: str | list[shapes.Block]) -> list[shapes.Block]:
    return [shapes.Block(type="text", text=content)] if isinstance(content, str) else content
