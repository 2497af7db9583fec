"""What sleep, wakes, memory and the desk do to the state."""

from workbench.core import clock
from workbench.core import events as e
from workbench.core.agenda import Agenda, Period, Wake
from workbench.core.deciding import remembering
from workbench.core.desk import MOST_ITEMS
from workbench.core.frozen import replace
from workbench.core.state import State
from workbench.core.text import excerpt

MOST_WAKES, LONGEST_WAKE = 100, 6000  # in the state; the log holds all, in full
_RETRY_SECONDS = 3600.0


def fold_waking(state: State, record: e.Record) -> State:
    state = _fold_memory(_fold_sleep(state, record), record)
    if isinstance(record.event, e.RunForked) and not state.agenda.woke:
        # Events that the parent had neither woken for nor read are its own.
        seen = state.turn.wakes_seen if state.turn and state.turn.role == "manager" else 0
        wakes = tuple(wake for wake in state.agenda.wakes if wake.seq <= seen)
        state = replace(state, agenda=replace(state.agenda, wakes=wakes, overflow=state.agenda.overflow * bool(wakes)))
    if state.config.standing and isinstance(event := record.event, e.RoundStarted | e.Billed):
        now = period(state)
        spent = (event.nano_usd or 0) if isinstance(event, e.Billed) else 0
        now = Period(now.end, now.rounds + isinstance(event, e.RoundStarted), now.nano_usd + spent)
        state = replace(state, agenda=replace(state.agenda, period=now))
    return state


def period(state: State) -> Period:
    standing, known = state.config.standing, state.agenda.period
    if standing is None or state.at < known.end:
        return known
    return Period(clock.span(state.at, standing.period, state.config.zone)[1])


def timetable(state: State) -> list[tuple[float, str]]:
    """The next time of each schedule and of each calendar entry that wakes, soonest first."""
    mark, zone = max(state.agenda.mark, state.created_at), state.config.zone
    times = [
        (clock.next_scheduled(line, mark, zone), f"the schedule {line}") for line in state.config.triggers.schedules
    ]
    for item in (item for item in state.desk.values() if item.wakes):
        at = next(item.occurrences(max(mark, item.at)), None)
        times.append((at, f"the calendar: {item.line(zone, at)}"))
    return sorted((at, cause) for at, cause in times if at is not None)


def _fold_sleep(state: State, record: e.Record) -> State:
    agenda = state.agenda
    match event := record.event:
        case e.SleepPlanned() if agenda.asleep_since is not None:
            return replace(state, agenda=replace(agenda, sleep=event.sleep))
        case e.SleepPlanned():
            idle = bool(state.config.standing)  # then this round was no failure to make progress
            state = replace(state, stage="rest", barren=max(0, state.barren - idle))
            return replace(state, agenda=replace(agenda, sleep=event.sleep, long_lived=True))
        case e.SleepBegan():
            return _planned(replace(state, background=False, agenda=replace(agenda, asleep_since=record.at)))
        case e.WakeReceived():
            return replace(state, agenda=_received(agenda, event, record))
        case e.WokeUp():
            return _woke(state, event)
        case e.TurnStarted() | e.TurnNoted(topic="wake") if state.turn:
            return replace(state, turn=replace(state.turn, wakes_seen=record.seq))
        case e.AgendaChanged():
            return _agenda_changed(state, event)
        case e.DeskChanged():
            return _planned(_desk_changed(state, event))
        case e.RunEnded() | e.RunForked() if agenda.sleep:
            return replace(state, stage="between", scanned=False, agenda=replace(agenda, sleep=None, asleep_since=None))
    return state


def answered(state: State, record: e.Record) -> State:
    """Before the turn is gone: the wakes that a manager has answered leave the state."""
    event, turn, agenda = record.event, state.turn, state.agenda
    if not (isinstance(event, e.TurnEnded) and event.outcome == "answered" and turn and turn.role == "manager"):
        return state
    later = tuple(wake for wake in agenda.wakes if wake.seq > turn.wakes_seen)
    return replace(state, agenda=replace(agenda, wakes=later, overflow=agenda.overflow if later else 0, woke=""))


def _planned(state: State) -> State:
    if state.agenda.asleep_since is None:
        return state
    return replace(state, agenda=replace(state.agenda, due=next((at for at, _ in timetable(state)), None)))


def _received(agenda: Agenda, event: e.WakeReceived, record: e.Record) -> Agenda:
    text = excerpt(event.text, LONGEST_WAKE)
    same = next((wake for wake in agenda.wakes if (wake.source, wake.text) == (event.source, text)), None)
    wakes = [wake for wake in agenda.wakes if wake is not same]
    wakes.append(Wake(record.seq, record.at, event.source, text, same.times + 1 if same else 1))
    overflow = agenda.overflow + sum(wake.times for wake in wakes[:-MOST_WAKES])
    return replace(agenda, wakes=tuple(wakes[-MOST_WAKES:]), overflow=overflow)


def _woke(state: State, event: e.WokeUp) -> State:
    agenda, standing, zone = state.agenda, state.config.standing, state.config.zone
    assert agenda.sleep
    planned = f"You had meant to sleep until {clock.when(agenda.sleep.until, zone)}, because: {agenda.sleep.reason}"
    words = "\n".join(
        [f"You slept for {clock.lapse(event.slept)}. {planned}", *(f"- Woken by {c}" for c in event.causes)]
    )
    # The world has moved on, even where the files have not.
    recheck = standing is not None and state.at - agenda.checked_at >= standing.fresh_seconds
    agenda = replace(
        agenda,
        sleep=None,
        asleep_since=None,
        due=None,
        mark=max(agenda.mark, state.at),
        woke=words,
        woke_at=(*(at for at in agenda.woke_at if abs(state.at - at) < clock.HOUR), state.at),
        checked_at=state.at if recheck else agenda.checked_at,
    )
    barren = 0 if agenda.wakes and not standing else state.barren
    return replace(
        state,
        agenda=agenda,
        stage="between",
        scanned=False,
        barren=barren,
        stamp=state.stamp + recheck,
        effects=state.effects + 1,
    )


def _agenda_changed(state: State, event: e.AgendaChanged) -> State:
    agenda, old = state.agenda, state.config.standing
    if event.triggers.schedules != state.config.triggers.schedules:  # a new schedule has missed nothing
        agenda = replace(agenda, mark=max(agenda.mark, min(state.at, (agenda.due or state.at + 1) - 1)))
    if event.standing and old and event.standing.period != old.period:
        end = clock.span(state.at, event.standing.period, state.config.zone)[1]
        agenda = replace(agenda, period=replace(period(state), end=end))
    return _planned(replace(state, config=state.config.model_copy(update=dict(event)), agenda=agenda))


def _desk_changed(state: State, event: e.DeskChanged) -> State:
    item, desk = event.item, dict(state.desk)
    if event.removed:
        del desk[item.key]
    else:
        desk[item.key] = item
    keys = [key for key, other in desk.items() if other.drawer == item.drawer]
    for key in keys[:-MOST_ITEMS]:
        del desk[key]
    return replace(state, desk=desk, agenda=replace(state.agenda, long_lived=True))


def _fold_memory(state: State, record: e.Record) -> State:
    event, agenda = record.event, state.agenda
    if isinstance(event, e.ModelRequested) and event.purpose == "memory":
        return replace(state, in_flight=event, agenda=replace(agenda, drafting=remembering.due(state)))
    if isinstance(event, e.Billed) and event.purpose == "memory":
        blocks = event.blocks if isinstance(event, e.ModelReplied) and event.stop != "refusal" else ()
        text = "".join(block.text for block in blocks if block.type == "text").strip()
        agenda = replace(agenda, draft=text) if text else replace(agenda, retry_at=record.at + _RETRY_SECONDS)
        return replace(state, in_flight=None, agenda=agenda)
    if not (memory := remembering.memory_of(record)):
        return state
    if isinstance(event, e.MemorySummarised):
        first, parts = event.parts[0], set(event.parts)
        kept = (memory if m.seq == first else m for m in agenda.memories if m.seq == first or m.seq not in parts)
        return replace(state, agenda=replace(agenda, memories=tuple(kept), draft=None, drafting=None))
    memories = (*agenda.memories, memory)[0 if state.is_long_lived else -remembering.MOST_EVENTS :]
    return replace(state, agenda=replace(agenda, memories=memories))
