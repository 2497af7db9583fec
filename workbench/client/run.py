"""One run: read it, steer it, wait for it."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from workbench.client.link import Link
from workbench.client.variables import offer_variables
from workbench.core import commands
from workbench.core.commands import Caps, Command
from workbench.core.corrections import Impact, impact
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.events import FilesRolledBack, Record
from workbench.core.gate_answers import find_gate
from workbench.core.gates import Gate
from workbench.core.imported import refuse_steering
from workbench.core.messages import Json
from workbench.core.obeying import events_for
from workbench.core.plan_edits import PlanEdit
from workbench.core.policy.rules import Rule
from workbench.core.redaction import cleaned
from workbench.core.results import FileChange
from workbench.core.state import State
from workbench.core.summary import Summary, summarise
from workbench.store.locks import owner
from workbench.store.log_reader import LogReader
from workbench.store.objects import ObjectStore
from workbench.store.rulebook import Rulebook

if TYPE_CHECKING:
    from workbench.client.debugger import Debugger
    from workbench.client.forking import ForkSpec

_POLL_SECONDS = 0.03
_EXIT_SECONDS = 5.0
_MOST_REVIVALS = 5


class Run:
    """Its methods block, and may be called from any thread."""

    def __init__(self, run_id: str, link: Link) -> None:
        self.id = run_id
        self.link = link
        self.log = LogReader(link.home.log(run_id))
        self._state: State | None = None
        self._folding = threading.Lock()

    def close(self) -> None:
        self.log.close()

    def state(self) -> State:
        """The present. Only events that are new since the last call are folded."""
        with self._folding:
            self._state = self.log.state(known=self._state)
            return self._state

    def summary(self) -> Summary:
        seen = self.link.present(summarise(self.id, self.state()))
        if seen.interrupted and self.log.last_seq() != seen.last_seq:
            return self.summary()  # its worker wrote its last event and left, between the two looks
        return seen

    @cached_property
    def objects(self) -> ObjectStore:
        return ObjectStore(self.link.home.objects)

    @cached_property
    def debugger(self) -> "Debugger":
        from workbench.client.debugger import Debugger

        return Debugger(self)

    def fork(self, spec: "ForkSpec | None" = None, progress: Callable[[int, int], None] | None = None) -> "Run":
        """A paused run in a folder of its own. This run is not touched."""
        from workbench.client.forking import Fork, ForkSpec

        return Fork(self, spec or ForkSpec()).make(progress)

    def changes(self, before: str | None = None, after: str | None = None) -> list[FileChange]:
        """Between two snapshots; by default the run's first and latest."""
        from workbench.workspace import diffs

        before, after = before or self.state().first_tree, after or self.state().tree
        return diffs.changes(self.objects, before, after) if before and after else []

    def diff(self, before: str, after: str, path: str | None = None, limit: int = 200_000) -> str:
        from workbench.workspace import diffs

        if path is None:
            return diffs.diff(self.objects, before, after, limit)
        return diffs.file_diff(self.objects, before, after, path, limit)

    def pause(self) -> None:
        self.send(commands.Pause())

    def resume(self, caps: Caps | None = None) -> None:
        self.send(commands.Resume(caps=caps or Caps()))

    def stop(self) -> None:
        self.send(commands.Stop())

    def answer(self, text: str) -> None:
        self.send(commands.AnswerQuestion(text=commands.message(text, "answer")))

    def follow_up(self, text: str, caps: Caps | None = None) -> None:
        self.send(commands.FollowUp(text=commands.message(text, "follow-up"), caps=caps or Caps()))

    def approve(
        self,
        gate: str | None = None,
        *,
        arguments: Json | None = None,
        outside: bool | None = None,
        always: Literal["run", "project", "user"] | None = None,
    ) -> Gate:
        """`outside`: whether this one call may leave the sandbox; by default, if the gate says that it needs to."""
        found = find_gate(self.state(), gate)  # by id from here on, so that no later gate gets this answer
        self.send(commands.Approve(gate=found.id, arguments=arguments, outside=outside, always=bool(always)))
        if always in ("project", "user"):
            rules = [Rule(effect="allow", pattern=pattern) for pattern in found.always]
            Rulebook(self.link.home, self.state().config.project).add(always, rules)
            self.send(commands.Configure(remove_rules=tuple(rules)))  # it has its lasting place now
        return found

    def deny(self, gate: str | None = None, reason: str = "") -> Gate:
        found = find_gate(self.state(), gate)
        self.send(commands.Deny(gate=found.id, reason=reason))
        return found

    def say(self, text: str, *, once: bool = False, interrupt: bool = False) -> None:
        self.send(commands.Say(text=commands.message(text, "guidance"), once=once, interrupt=interrupt))

    def wake(self, text: str | None = None) -> None:
        """Sends an event. With no text, a sleeper just wakes."""
        events_for(self.state(), command := commands.WakeUp(text=text))
        self.send(command)

    def preview_plan_edit(self, *edits: PlanEdit, base_revision: int | None = None) -> Impact:
        return impact(self.state(), commands.EditPlan(edits=edits, base_revision=base_revision))

    def edit_plan(self, *edits: PlanEdit, base_revision: int | None = None) -> Impact:
        """With `base_revision`, it is refused if a node that it names has been edited since."""
        command = commands.EditPlan(edits=edits, base_revision=base_revision)
        impact(self.state(), command)  # a wrong edit is refused without starting a worker
        first = self._caused_by(command, "plan_edited")
        return impact(self.log.state(first.seq - 1), command)

    def roll_back(self, number: int | None = None, *, git: bool = False) -> FilesRolledBack:
        """Reverses the agent's file changes of that round; by default the last that failed its audit."""
        asked = self._caused_by(commands.RollBackRound(number=number, git=git), "rollback_requested")
        while not (done := self.log.after(asked.seq, 1, kinds=[FilesRolledBack.kind])):
            self.send(commands.Attend())
        assert isinstance(done[0].event, FilesRolledBack)
        return done[0].event

    def _caused_by(self, command: Command, kind: str) -> Record:
        seen = self.log.last_seq()
        command_id = self.send(command)
        return next(record for record in self.log.records(seen, kinds=[kind]) if record.command == command_id)

    def send(self, command: Command) -> str | None:
        """Returns the command's id once it is applied. Raises BadInput if it is rejected."""
        state = self.state()
        if (
            state.ended
            and not state.rollback
            and not self.link.control.next_command(self.id)
            and not events_for(state, command)
        ):
            return None  # no need to start processes for nothing
        command_id, revivals = self.post(command), 0
        while (receipt := self.link.control.receipt(command_id)) is None:
            time.sleep(_POLL_SECONDS)
            if self.link.control.receipt(command_id) is None:
                revivals += self._mind_the_service(revivals)
        if receipt.rejection is not None:
            raise BadInput(receipt.rejection)
        return command_id

    def post(self, command: Command) -> str:
        """Queues the command, and sees to it that a worker will come."""
        refuse_steering(self.state())
        self.link.refuse_agents()
        offer_variables(self.link, self.state().config)
        self.link.hand_over_keys(self.id)
        self.link.control.set_fault(self.id, None)
        command_id = self.link.control.send(self.id, cleaned(command, list(self.link.keys.values())).model_dump_json())
        self.link.ring(self.id)
        return command_id

    def wait(self, timeout: float | None = None, on_poll: Callable[[Summary], None] | None = None) -> Summary:
        """Until the run ends or needs a person, or `timeout` seconds have passed."""
        deadline, waiting = None if timeout is None else time.monotonic() + timeout, False
        while True:
            summary = self.summary()
            if on_poll:
                on_poll(summary)
            stopped_meanwhile = waiting and self.link.home.service_stopped.exists()
            due = summary.alarm is not None and summary.alarm <= time.time()
            if (due or (summary.interrupted and summary.reason == "paused")) and not stopped_meanwhile:
                self.send(commands.Attend())
            elif not summary.going:
                if summary.alarm is not None and not stopped_meanwhile:
                    self.link.hand_over_keys(self.id)  # a service must be there to ring it
                return self._without_worker() if summary.ended else summary
            elif deadline is not None and time.monotonic() >= deadline:
                return summary
            waiting = True
            time.sleep(_POLL_SECONDS)

    def _without_worker(self) -> Summary:
        deadline = time.monotonic() + _EXIT_SECONDS
        while (summary := self.summary()).worker_pid and summary.ended and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 3)
        return summary

    def _mind_the_service(self, revivals: int) -> bool:
        """Whether it had to be started again."""
        home = self.link.home
        if owner(home.worker_lock(self.id)):
            return False
        if (entry := self.link.control.run(self.id)) and entry.fault:
            raise WorkbenchError(entry.fault)
        if owner(home.service_lock):
            return False
        if revivals >= _MOST_REVIVALS:
            raise WorkbenchError(f"The background service keeps stopping. See {home.service_log}.")
        self.link.hand_over_keys(self.id)
        return True
