"""The loop: decide, perform, and listen to the person meanwhile."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import assert_never

from workbench.api.journal import Host, Inbox, Journal, Objects
from workbench.api.workplace import Workplace, WorkplaceError
from workbench.core import actions as a
from workbench.core import budget
from workbench.core.calling.desk_tools import OPEN_MEMORY
from workbench.core.commands import Command, WakeUp
from workbench.core.decide import decide
from workbench.core.deciding.compaction import plan_compaction
from workbench.core.errors import BadInput
from workbench.core.events import (
    AlarmRang,
    Event,
    ModelRequested,
    RunEnded,
    RunHeld,
    RunResumed,
    SleepBegan,
    WorkCutShort,
    WorkerStarted,
)
from workbench.core.state import State
from workbench.core.steering.obeying import events_for, interrupts
from workbench.engine import agent_turns, bisecting, effects, oversight, plugged, recollecting
from workbench.engine.briefing import open_turn
from workbench.engine.model_calls import call_model, close_call, lost_call
from workbench.engine.recorder import Recorder

SHUTDOWN_GRACE = 5.0  # for a tool call to end by itself, which is better than an unknown outcome


class Engine:
    def __init__(
        self, state: State, journal: Journal, objects: Objects, workplace: Workplace, inbox: Inbox, host: Host
    ) -> None:
        self._recorder = Recorder(state, journal, host.secrets, host.now)
        self._journal, self._objects, self._workplace = journal, objects, workplace
        self._inbox, self._host = inbox, host
        self._effect: asyncio.Task[None] | None = None
        self._prepared = False
        self._inherited_rollback = state.rollback
        self._leave_by: float | None = None

    @property
    def state(self) -> State:
        return self._recorder.state

    @property
    def leaving(self) -> bool:
        return self._leave_by is not None

    def shut_down(self) -> None:
        """Makes `run` return soon, leaving the run ready for the next worker."""
        self._leave_by = self._leave_by or time.monotonic() + SHUTDOWN_GRACE

    def note_plugins(self) -> None:
        self._recorder.commit(*self._host.plugins.news(self.state.plugins))

    async def run(self) -> None:
        """Returns when the run has ended or needs a person, or after `shut_down`."""
        await self._recover()
        while not self.leaving:
            try:
                if not await self._step():
                    return
            except (WorkplaceError, BadInput) as error:  # the latter from a settings file that was broken meanwhile
                await self._close_intent(f"the call failed. {error}", ask=False)
                self._hold(str(error))
            await asyncio.sleep(0)  # bookkeeping alone would never let the sockets be served

    async def _recover(self) -> None:
        if self.state.in_flight and not self._prepared:
            with suppress(WorkplaceError):  # the next action meets it again, and holds the run
                await self._prepare()  # orphans end before their files are looked at
            await self._close_intent("the worker died during this call.", ask=True)

    async def _step(self) -> bool:
        await self._take_commands()
        self._read_the_world()
        action, hold = decide(self.state), self.state.hold
        if isinstance(action, a.Wait) and not (hold and hold.behind):
            return False
        if isinstance(action, a.Emit):
            await self._emit(action)
        elif isinstance(action, a.RollBack):  # never interrupted, and it works on a run that is held or has ended
            again = self.state.rollback is self._inherited_rollback
            await oversight.roll_back(self._recorder, self._workplace, self._journal, self._host, action, again=again)
        elif not self._folder_is_ours():
            await self._inbox.wait()
        elif isinstance(action, a.Wait):
            pass  # the folder has just come free
        elif trouble := self._journal.trouble():
            self._hold(trouble)
        elif not self._prepared:
            await self._prepare()
        elif isinstance(action, a.CallModel) and (action.not_before or 0) > time.time():
            await self._sleep_until(action.not_before or 0)
        else:
            await self._listening(action)
        return True

    def _read_the_world(self) -> None:
        """What `decide` cannot look up for itself enters as events."""
        if self.state.ended:
            return
        if self.state.alarm is not None and self.state.at < self.state.alarm <= self._host.now():
            self._recorder.commit(AlarmRang())
        self.note_plugins()
        try:
            if rules := self._host.changed_rules(self.state.outside_rules):
                self._recorder.commit(rules)
        except BadInput as problem:
            if not self.state.hold:
                self._hold(f"{problem} Your rules cannot be read until that is mended.")

    async def _perform(self, action: a.Effect) -> None:
        recorder, workplace = self._recorder, self._workplace
        plugins = self._host.plugins
        searches = isinstance(action, a.CallModel) and action.purpose == "search"
        if (searches or isinstance(action, a.RunTool | a.OpenGate)) and not await plugged.passes_guards(
            recorder, plugins
        ):
            return
        match action:
            case a.TakeSnapshot():
                await effects.take_snapshot(recorder, workplace, action.cause)
            case a.OpenTurn():
                await open_turn(recorder, workplace, self._objects, self._host.memory, action.role)
            case a.CallModel():
                await call_model(recorder, self._host, self._objects, action)
            case a.Compact():
                assert self.state.turn
                recorder.commit(*plan_compaction(self.state, self.state.turn, recorder.history, action.target_bytes))
            case a.RunTool() if action.pending.call.name == OPEN_MEMORY and self.state.is_long_lived:
                recollecting.open_memory(recorder, self._journal, action.role, action.pending)
            case a.RunTool():
                await effects.run_tool(recorder, workplace, action)
            case a.RunCheck():
                await effects.run_check(recorder, workplace, plugins, action)
            case a.Bisect():
                await bisecting.bisect(recorder, workplace, self._journal, action)
            case a.RecordRound():
                await plugged.record_round(recorder, workplace, plugins)
            case a.OpenGate():
                await oversight.open_gate(recorder, workplace, self._objects, action)
            case _:
                assert_never(action)

    async def _listening(self, action: a.Effect) -> None:
        """Commands are read while an effect runs: Stop must not wait behind a build."""
        task = self._effect = asyncio.create_task(self._perform(action))
        began = time.monotonic()
        try:
            while not task.done():
                bell = asyncio.create_task(self._inbox.wait())
                await asyncio.wait((task, bell), return_when=asyncio.FIRST_COMPLETED)
                bell.cancel()
                if task.done():
                    break
                if self._leave_by and (
                    time.monotonic() > self._leave_by or isinstance(self.state.in_flight, ModelRequested)
                ):
                    await self._interrupt("the service was stopped during this call.", ask=True)
                elif budget.time_is_up(self.state, action, time.monotonic() - began):
                    await self._interrupt("the run's working time ran out during this call.", ask=False)
                    self._recorder.commit(WorkCutShort(seconds=round(time.monotonic() - began, 3)))
                else:
                    await self._take_commands()
            if not task.cancelled() and not self.state.ended:
                task.result()
        finally:
            task.cancel()
            self._effect = None

    async def _take_commands(self) -> None:
        while entry := self._inbox.next():
            command_id, command = entry
            try:
                if command_id != self.state.last_command:  # else a crash came between the commit and the receipt
                    await self._apply(command_id, command)
                self._inbox.settle(command_id, None)
            except BadInput as rejection:
                self._inbox.settle(command_id, str(rejection))

    async def _apply(self, command_id: str, command: Command) -> None:
        if interrupts(self.state, command):
            await self._interrupt("the person interrupted this call.", ask=False)
        now = self._host.now()  # a sleeper's last event may be months old
        events = events_for(replace(self.state, at=now), command)
        if await agent_turns.see_off(self._recorder, self._workplace, self._host, events):
            events = events_for(replace(self.state, at=now), command)
        await self._wind_up(events)
        from_outside = isinstance(command, WakeUp) and command.source != "message"
        self._recorder.commit(*events, author="outside" if from_outside else "person", command=command_id)
        self._read_the_world()
        # A gate that the command made needless is lifted before its receipt, so that no `wait` still reports it.
        # The same goes for a sleep that it ends.
        if (self.state.gate or self.state.status == "sleeping") and isinstance(lifted := decide(self.state), a.Emit):
            await self._emit(lifted)

    async def _emit(self, action: a.Emit) -> None:
        if await agent_turns.see_off(self._recorder, self._workplace, self._host, action.events):
            return  # something is new, so it is decided again
        await self._wind_up(list(action.events))
        self._recorder.commit(*action.events, author=action.author)

    async def _wind_up(self, events: list[Event]) -> None:
        """Whoever sees that a run has ended or sleeps may rely on its processes being gone."""
        if any(isinstance(event, RunEnded | SleepBegan) for event in events):
            await self._workplace.close()

    async def _interrupt(self, why: str, *, ask: bool) -> None:
        if self._effect:
            self._effect.cancel()
            await asyncio.wait([self._effect])
        await self._close_intent(why, ask=ask)

    async def _close_intent(self, why: str, *, ask: bool) -> None:
        """One path for a crash, a Stop and a shutdown: an intent without a result gets one."""
        intent = self.state.in_flight
        if isinstance(intent, ModelRequested):
            close_call(self._recorder, self._host, lost_call(intent, f"The reply was lost: {why}"))
        elif intent:
            self._recorder.commit(*await effects.lost_tool_call(self.state, self._workplace, why, ask=ask))

    async def _prepare(self) -> None:
        self._recorder.commit(WorkerStarted(protection=await self._workplace.prepare()))
        self._prepared = True

    async def _sleep_until(self, moment: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._inbox.wait(), moment - time.time())

    def _folder_is_ours(self) -> bool:
        holder, hold = self._host.claim_folder(), self.state.hold
        if holder and (not hold or hold.behind != holder):
            detail = f"Run {holder} is working in this folder. This run goes on when that one has ended or waits."
            self._recorder.commit(RunHeld(reason="workspace", detail=detail, behind=holder))
        elif not holder and hold:
            self._recorder.commit(RunResumed())
        return holder is None

    def _hold(self, detail: str) -> None:
        if not self.state.ended:
            self._recorder.commit(RunHeld(reason="workspace", detail=detail))
