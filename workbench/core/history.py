"""A turn's messages, put together from its events. Each request extends the last, until a compaction."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from workbench.core import events as e
from workbench.core.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from workbench.core.text import excerpt

DROPPED = "[This output was dropped to make room. Run the call again if you still need it.]"
REPLACED = "[The person wrote this result.]\n"
_USABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


@dataclass
class Step:
    """One reply, with the results of its calls and what the harness said after them."""

    seq: int
    reply: AssistantMessage | None  # None: notes from before the first reply
    results: dict[int, ToolMessage] = field(default_factory=dict)
    notes: list[UserMessage] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # ids of the guidance that was first sent after it

    @property
    def calls(self) -> list[ToolCall]:
        return [block for block in self.reply.blocks if isinstance(block, ToolCall)] if self.reply else []

    def messages(self) -> list[Message]:
        results = [
            self.results.get(index) or ToolMessage(call.id, "Not run.", is_error=True)
            for index, call in enumerate(self.calls)
        ]
        return [*([self.reply] if self.reply else []), *results, *self.notes]

    def drop_output(self) -> None:
        for index, result in self.results.items():
            if result.images or len(result.text) > len(DROPPED) * 2:
                self.results[index] = ToolMessage(result.call_id, DROPPED, result.is_error)

    def clip_output(self, limit: int) -> None:
        for index, result in self.results.items():
            self.results[index] = ToolMessage(
                result.call_id, excerpt(result.text, limit), result.is_error, result.images
            )


@dataclass
class History:
    start: e.TurnStarted | None = None
    summary: str = ""
    steps: list[Step] = field(default_factory=list)
    _ids: set[str] = field(default_factory=set)
    _sent: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, records: Iterable[e.Record]) -> "History":
        """`records` begin with the turn's start."""
        history = cls()
        for record in records:
            history.add(record)
        return history

    @property
    def opening(self) -> str:
        return self.start.opening if self.start else ""

    def messages(self, words: Mapping[str, str]) -> tuple[Message, ...]:
        """Guidance stays where it was first sent, so that it breaks no cache until it is withdrawn."""
        messages: list[Message] = [UserMessage(self.opening)]
        if self.summary:
            lead = "Your earlier steps in this turn were summarised to make room:"
            messages.append(UserMessage(f"{lead}\n\n{self.summary}"))
        placed = {key for step in self.steps for key in step.words}
        messages += [UserMessage(text) for key, text in words.items() if key not in placed]
        for step in self.steps:
            messages += [*step.messages(), *(UserMessage(words[key]) for key in step.words if key in words)]
        return tuple(messages)

    def add(self, record: e.Record) -> None:
        match event := record.event:
            case e.TurnStarted():
                self.start, self.summary, self.steps, self._ids, self._sent = event, "", [], set(), set()
            case e.ModelRequested() if event.purpose == "turn":
                if self.steps:
                    self.steps[-1].words += [key for key in event.words if key not in self._sent]
                self._sent.update(event.words)
            case e.ModelReplied() if event.purpose == "turn":
                blocks = tuple(
                    self._named(block, f"call_{record.seq}_{place}") if isinstance(block, ToolCall) else block
                    for place, block in enumerate(event.blocks)
                )
                self.steps.append(Step(record.seq, AssistantMessage(blocks, event.model)))
            case e.ToolFinished():
                step = self.steps[-1]
                call_id = step.calls[event.index].id
                step.results[event.index] = ToolMessage(call_id, event.text, event.outcome != "ok", event.images)
            case e.ResultReplaced():
                step = self.steps[-1]
                step.results[event.index] = ToolMessage(step.calls[event.index].id, REPLACED + event.text)
            case e.BriefingEdited() if self.start:
                self.start = self.start.model_copy(update={"opening": event.opening})
            case e.RunForked() if self.start and event.system_ref:
                self.start = self.start.model_copy(update={"system_ref": event.system_ref})
            case e.TurnNoted():
                self._note(record.seq, event.text)
            case e.OutputDropped():
                for step in self.steps:
                    if step.seq <= event.through:
                        step.drop_output()
                    elif event.clip is not None:
                        step.clip_output(event.clip)
            case e.ContextSummarised():
                self.summary, self.steps = event.summary, [step for step in self.steps if step.seq > event.through]

    def _note(self, seq: int, text: str) -> None:
        if not self.steps:
            self.steps.append(Step(seq, None))
        self.steps[-1].notes.append(UserMessage(text))

    def _named(self, call: ToolCall, spare_id: str) -> ToolCall:
        """A model cannot choose its ids, so a missing or repeated one is replaced rather than refused."""
        if not _USABLE_ID.fullmatch(call.id) or call.id in self._ids:
            call = call.model_copy(update={"id": spare_id})
        self._ids.add(call.id)
        return call
