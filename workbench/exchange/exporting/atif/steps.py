"""Events as ATIF steps. A reply's step holds the results of its calls, so it waits until the next reply."""

from collections.abc import Iterator

from workbench.core import events as e
from workbench.core.messages import Image, Json, Text, Thinking, ToolCall
from workbench.core.money import NANO
from workbench.exchange.exporting.atif.images import ImageFolder
from workbench.exchange.exporting.edits import Edits
from workbench.exchange.exporting.source import Source, timestamp

_SPOKEN = (e.QuestionAnswered, e.FollowUpGiven, e.GuidanceGiven, e.ConstraintAdded)
# A configuration holds this machine's environment, and a worker's start says nothing of the work.
_PRIVATE = {"config"}
_UNTOLD = (e.WorkerStarted, e.RulesRead, e.PluginsLoaded)


class Steps:
    def __init__(self, source: Source, images: ImageFolder) -> None:
        self._source, self._images = source, images
        self._waiting: list[Json] = []
        self._reply: Json | None = None  # the step that results belong to
        self._prompts: dict[str, str] = {}  # the latest of each role
        self._role = ""
        self._ids: set[str] = set()
        self._edits = Edits()

    def __iter__(self) -> Iterator[Json]:
        for record in self._source.walk():
            event = record.event
            replied = isinstance(event, e.ModelReplied) and event.purpose == "turn"
            if replied or isinstance(event, e.TurnStarted | e.TurnEnded):
                self._reply = None
            if self._reply is None:
                yield from self._waiting
                self._waiting = []
            self._edits.see(event)
            self._add(record)
        yield from self._waiting

    def _add(self, record: e.Record) -> None:
        match event := record.event:
            case e.RunCreated():
                self._step(record, "user", event.config.goal)
            case e.TurnStarted():
                self._role = event.role
                self._prompt(record, event.system_ref)
                self._step(record, "user", event.opening, tools=list(event.tools))
            case e.ModelReplied():
                self._replied(record, event)
            case e.Billed():
                step = self._told(record, "agent" if event.usage.total or event.nano_usd else "system")
                if step["source"] == "agent":
                    self._bill(step, record, event)
            case e.ToolFinished():
                self._finished(record, event)
            case e.MessageImported():
                speaker = "user" if event.voice == "user" else "system"
                step = self._step(record, speaker, event.text, title=event.title, voice=event.voice)
                step["message"] = self._content(event.text, event.images)
            case e.ContextSummarised() | e.OutputDropped():
                self._told(record, "system")
            case _ if not isinstance(event, _UNTOLD) and self._source.describe(record):
                self._told(record, "user" if record.author == "person" or isinstance(event, _SPOKEN) else "system")
                if isinstance(event, e.RunForked) and event.system_ref and self._role:
                    self._prompt(record, event.system_ref)

    def _step(self, record: e.Record, speaker: str, message: str, **more: object) -> Json:
        ours = {"kind": record.event.kind, "seq": record.seq, "round": record.round, **more}
        if role := getattr(record.event, "role", None):
            ours["role"] = role
        step: Json = {"timestamp": timestamp(record.at), "source": speaker, "message": message}
        if self._source.is_inherited(record):
            step["is_copied_context"] = True
        step["extra"] = {"workbench": ours}
        self._waiting.append(step)
        return step

    def _told(self, record: e.Record, speaker: str) -> Json:
        event, line = record.event, self._source.describe(record)
        if isinstance(event, (*_SPOKEN, e.TurnNoted)):
            message = event.text
        else:
            message = f"{line.title}\n{line.body}".strip() if line and speaker != "agent" else ""
        whole = event.model_dump(mode="json", exclude=_PRIVATE)
        return self._step(record, speaker, message, author=record.author, event=whole)

    def _prompt(self, record: e.Record, ref: str) -> None:
        if self._prompts.get(self._role) != ref and (text := self._source.stored_text(ref)):
            self._step(record, "system", text, kind="system_prompt", role=self._role)
        self._prompts[self._role] = ref

    def _replied(self, record: e.Record, event: e.ModelReplied) -> None:
        said = "".join(block.text for block in event.blocks if isinstance(block, Text))
        step = self._step(record, "agent", said, purpose=event.purpose, stop=event.stop, seconds=event.seconds)
        if thought := "\n\n".join(block.text for block in event.blocks if isinstance(block, Thinking) and block.text):
            step["reasoning_content"] = thought
        calls = [block for block in event.blocks if isinstance(block, ToolCall)]
        if calls:
            step["tool_calls"] = [self._call(call, f"call_{record.seq}_{index}") for index, call in enumerate(calls)]
        # A program or another tool's record does not say how many calls one of its steps took.
        if not event.model.startswith("agent:") and not self._source.state.foreign_record:
            step["llm_call_count"] = 1
        self._bill(step, record, event)
        if event.purpose == "turn":
            self._reply = step

    def _call(self, call: ToolCall, spare_id: str) -> Json:
        """A provider's ids may be missing or repeated, and ATIF's are unique."""
        name = call.id if call.id and call.id not in self._ids else spare_id
        self._ids.add(name)
        ours = {} if name == call.id else {"call_id": call.id}
        ours |= {} if call.broken is None else {"broken": call.broken}
        written = {"tool_call_id": name, "function_name": call.name, "arguments": call.arguments}
        return written | ({"extra": {"workbench": ours}} if ours else {})

    def _bill(self, step: Json, record: e.Record, event: e.Billed) -> None:
        usage = event.usage
        metrics: Json = {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "cached_tokens": usage.cached_tokens,
        }
        if event.nano_usd is not None:
            metrics["cost_usd"] = event.nano_usd / NANO
        more = {"cache_write_tokens": usage.cache_write_tokens, "searches": usage.searches}
        if ours := {key: value for key, value in (more | {"estimated": event.estimated}).items() if value}:
            metrics["extra"] = {"workbench": ours}
        if event.model:
            step["model_name"] = event.model
        if self._source.is_inherited(record):
            step["extra"]["workbench"]["inherited_metrics"] = metrics
        else:
            step["metrics"] = metrics

    def _finished(self, record: e.Record, event: e.ToolFinished) -> None:
        ours: Json = {"seq": record.seq, "timestamp": timestamp(record.at), "outcome": event.outcome}
        ours |= event.model_dump(
            mode="json", include={"exit_code", "seconds", "changes", "unasked"}, exclude_defaults=True
        )
        if self._edits.arguments is not None:
            ours["edited_arguments"] = self._edits.arguments
        # Another tool's model got the whole of an output that the import stored apart.
        whole = self._source.stored_text(event.output_ref or "") if self._source.state.foreign_record else ""
        result: Json = {"content": self._content(whole or event.text, event.images), "extra": {"workbench": ours}}
        step = self._reply or self._step(record, "system", "")
        if event.index < len(calls := step.get("tool_calls", ())):
            result = {"source_call_id": calls[event.index]["tool_call_id"], **result}
        step.setdefault("observation", {"results": []})["results"].append(result)

    def _content(self, text: str, images: tuple[Image, ...]) -> str | list[Json]:
        return [{"type": "text", "text": text}, *map(self._images.part, images)] if images else text
