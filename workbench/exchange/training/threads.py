"""An import's contexts. Unlike ours, one may go on over many turns, with the user's messages between them."""

from dataclasses import dataclass, field, replace

from workbench.core import events as e
from workbench.core.history import History


@dataclass
class _Thread:
    history: History = field(default_factory=History)
    pictured: bool = False


class Threads:
    def __init__(self) -> None:
        self._by_turn: dict[int, _Thread] = {}
        self._current, self._open = _Thread(), False
        self._continues: int | None = None
        self._waiting: list[e.MessageImported] = []  # said between turns

    @property
    def pictured(self) -> bool:
        return self._current.pictured

    def add(self, record: e.Record) -> History:
        """Returns the context that the event belongs to."""
        match event := record.event:
            case e.TurnImported():
                self._continues = event.continues
            case e.TurnStarted():
                self._start(record, event)
            case e.TurnEnded():
                self._open = False
            case e.MessageImported(voice="user" | "system") if self._open:
                self._say(record, event.text, pictured=bool(event.images))
            case e.MessageImported(voice="user" | "system"):
                self._waiting.append(event)
            case _:
                self._current.history.add(record)
        return self._current.history

    def _start(self, record: e.Record, start: e.TurnStarted) -> None:
        earlier = self._by_turn.get(self._continues or 0)
        self._current = self._by_turn[record.seq] = earlier or _Thread()
        if earlier:
            self._say(record, start.opening, pictured=False)
        else:
            self._current.history.add(record)
        for said in self._waiting:
            self._say(record, "" if said.text == start.opening else said.text, pictured=bool(said.images))
        self._open, self._continues, self._waiting = True, None, []

    def _say(self, record: e.Record, text: str, *, pictured: bool) -> None:
        self._current.pictured |= pictured
        if text:
            self._current.history.add(replace(record, event=e.TurnNoted(role="executor", topic="wake", text=text)))
