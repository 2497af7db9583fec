"""One run: read it, steer it, wait for it."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, get_args

from workbench.client import plain
from workbench.client.debugger import Debugger
from workbench.client.plain import Amount, Texts
from workbench.client.planner import Planner
from workbench.client.processes import waiting
from workbench.client.processes.link import Link
from workbench.client.setup.variables import offer_variables
from workbench.client.starting.models import ModelSpec
from workbench.client.watching import Event, event_of, known_kinds
from workbench.core import commands
from workbench.core.commands import Caps, Command
from workbench.core.errors import BadInput
from workbench.core.events import FilesRolledBack, Record
from workbench.core.gates import Gate
from workbench.core.imported import refuse_steering
from workbench.core.messages import Json, Role
from workbench.core.plan_edits import PlanEdit
from workbench.core.policy.rules import Rule
from workbench.core.redaction import cleaned
from workbench.core.results import FileChange
from workbench.core.state import State
from workbench.core.steering.corrections import Impact, impact
from workbench.core.steering.gate_answers import find_gate
from workbench.core.steering.obeying import events_for
from workbench.core.summary import Summary, summarise
from workbench.store.log.reader import LogReader
from workbench.store.objects import ObjectStore
from workbench.store.rulebook import Rulebook

if TYPE_CHECKING:
    from workbench.client.forks.forking import ForkSpec

Lasting = Literal["run", "project", "user"]


class Run:
    """From `Workbench.start` or `run`. A method that steers returns once that is applied. Any thread may call."""

    def __init__(self, run_id: str, link: Link) -> None:
        self.id = run_id
        self.link = link
        self.log = LogReader(link.home.log(run_id))
        self._state: State | None = None
        self._folding = threading.Lock()
        self._watched = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of its log's file. The run goes on."""
        self.log.close()

    def state(self) -> State:
        """The present. Only events that are new since the last call are folded."""
        with self._folding:
            self._state = self.log.state(known=self._state)
            return self._state

    def summary(self) -> Summary:
        """How it stands now."""
        seen = self.link.present(summarise(self.id, self.state()))
        if seen.interrupted and self.log.last_seq() != seen.last_seq:
            return self.summary()  # its worker wrote its last event and left, between the two looks
        return seen

    def events(self, after: int = 0, *, kinds: Texts = ()) -> Iterator[Event]:
        """Those that are in the log now, of any kind or of these."""
        return map(event_of, self.log.records(after, kinds=known_kinds(kinds), through=self.log.last_seq()))

    def watch(self, after: int | None = None, *, kinds: Texts = (), timeout: Amount | None = None) -> Iterator[Event]:
        """Events as they come, until `wait` would return. By default it begins where its last call left off."""
        seen = self._watched if after is None else after
        return self._watch(seen, known_kinds(kinds), waiting.deadline_after(timeout))

    def _watch(self, seen: int, wanted: tuple[str, ...], deadline: float) -> Iterator[Event]:
        while True:
            for summary in waiting.polls(self, deadline):
                for record in self.log.records(seen, kinds=wanted, through=summary.last_seq):
                    self._watched = record.seq
                    yield event_of(record)
                seen = self._watched = max(seen, summary.last_seq)
            if self.log.last_seq() <= seen or time.monotonic() >= deadline:  # else the caller has answered it
                return

    @cached_property
    def objects(self) -> ObjectStore:
        return ObjectStore(self.link.home.objects)

    @cached_property
    def debugger(self) -> Debugger:
        """Breakpoints and steps."""
        return Debugger(self)

    @cached_property
    def plan(self) -> Planner:
        """Reads and edits the plan."""
        return Planner(self)

    def fork(
        self,
        spec: "ForkSpec | None" = None,
        progress: Callable[[int, int], None] | None = None,
        *,
        at: int | None = None,
        into: str | Path | None = None,
        model: ModelSpec | str | None = None,
        prompts: Mapping[Role, str] | None = None,
        guidance: Texts = (),
        result: str | None = None,
        breakpoints: Texts = (),
    ) -> "Run":
        """A paused run, as this one was after event `at`, with its files in a new folder. This one is not touched."""
        from workbench.client.forks.forking import Fork, ForkSpec

        old = spec or ForkSpec()
        wanted = replace(
            old,
            at=old.at if at is None else at,
            into=into or old.into,
            model=ModelSpec(model) if isinstance(model, str) else model or old.model,
            prompts=prompts or old.prompts,
            guidance=plain.several(guidance or old.guidance),
            result=old.result if result is None else result,
            breakpoints=plain.several(breakpoints or old.breakpoints),
        )
        return Fork(self, wanted).make(progress)

    def changes(self, before: str | None = None, after: str | None = None) -> list[FileChange]:
        """Between two snapshots; by default the run's first and latest."""
        from workbench.workspace.changes import diffs

        before, after = before or self.state().first_tree, after or self.state().tree
        return diffs.changes(self.objects, before, after) if before and after else []

    def diff(
        self, before: str | None = None, after: str | None = None, path: str | Path | None = None, limit: int = 200_000
    ) -> str:
        """`changes` as a unified diff, of all files or of one."""
        from workbench.client.history.past import inside
        from workbench.workspace.changes import diffs

        before, after = before or self.state().first_tree, after or self.state().tree
        if not before or not after:
            return ""
        if path is None:
            return diffs.diff(self.objects, before, after, limit)
        return diffs.file_diff(self.objects, before, after, inside(self, Path(path).as_posix()), limit)

    def pause(self) -> None:
        """It waits before its next action."""
        self.send(commands.Pause())

    def resume(
        self,
        caps: Caps | None = None,
        *,
        max_usd: Amount | None = None,
        max_tokens: Amount | None = None,
        max_rounds: Amount | None = None,
        max_time: Amount | None = None,
    ) -> None:
        """Goes on after a pause, a breakpoint, a fault or a limit. A new cap is for the whole run."""
        self.send(commands.Resume(caps=plain.caps(caps, max_usd, max_tokens, max_rounds, max_time)))

    def stop(self) -> None:
        """Ends it, and all its processes."""
        self.send(commands.Stop())

    def answer(self, text: str) -> None:
        """To the manager's question, which is the summary's `detail`."""
        self.send(commands.AnswerQuestion(text=commands.message(text, "answer")))

    def follow_up(
        self,
        text: str,
        caps: Caps | None = None,
        *,
        max_usd: Amount | None = None,
        max_tokens: Amount | None = None,
        max_rounds: Amount | None = None,
        max_time: Amount | None = None,
    ) -> None:
        """Continues an ended run from its verified state."""
        caps = plain.caps(caps, max_usd, max_tokens, max_rounds, max_time)
        self.send(commands.FollowUp(text=commands.message(text, "follow-up"), caps=caps))

    def approve(
        self,
        gate: str | None = None,
        *,
        arguments: Json | None = None,
        outside: bool | None = None,
        always: Lasting | None = None,
    ) -> Gate:
        """The gate of that id, or the only open one. `arguments` replace the call's own.

        `outside`: whether this one call may leave the sandbox; by default, if the gate says that it needs to.
        """
        if isinstance(always, str):  # a misspelt scope must not allow anything for the whole run
            always = plain.choice("always", always, get_args(Lasting))
        found = find_gate(self.state(), gate)  # by id from here on, so that no later gate gets this answer
        self.send(commands.Approve(gate=found.id, arguments=arguments, outside=outside, always=bool(always)))
        if always in ("project", "user"):
            rules = [Rule(effect="allow", pattern=pattern) for pattern in found.always]
            Rulebook(self.link.home, self.state().config.project).add(always, rules)
            self.send(commands.Configure(remove_rules=tuple(rules)))  # it has its lasting place now
        return found

    def deny(self, gate: str | None = None, reason: str = "") -> Gate:
        """The model is told the reason, and the run goes on."""
        found = find_gate(self.state(), gate)
        self.send(commands.Deny(gate=found.id, reason=reason))
        return found

    def say(self, text: str, *, once: bool = False, interrupt: bool = False) -> None:
        """Guidance for every later model call, or `once` for the next."""
        self.send(commands.Say(text=commands.message(text, "guidance"), once=once, interrupt=interrupt))

    def unsay(self, guidance: str | None = None) -> None:
        """Withdraws guidance, by its id or its text; by default all of it."""
        self.send(commands.Unsay(guidance=guidance))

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
            time.sleep(waiting.POLL_SECONDS)
            if self.link.control.receipt(command_id) is None:
                revivals += waiting.mind_the_service(self, revivals)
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

    def wait(self, timeout: Amount | None = None, on_poll: Callable[[Summary], None] | None = None) -> Summary:
        """Until the run ends, sleeps or needs a person. After `timeout` seconds, its summary is still `going`."""
        for summary in waiting.polls(self, waiting.deadline_after(timeout)):
            if on_poll:
                on_poll(summary)
        return waiting.without_worker(self) if summary.ended else summary
