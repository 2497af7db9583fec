"""Seeded random walks over `decide`, `fold` and the person's commands. WORKBENCH_WALKS=5000 takes many more."""

import os
from collections import Counter

from tests.core.simulation import World
from workbench.core import actions as a
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.budget import left_this_period
from workbench.core.decide import decide
from workbench.core.deciding import checks
from workbench.core.errors import BadInput
from workbench.core.folding.waking import period
from workbench.core.replay import Replay, replay
from workbench.core.steering.obeying import events_for, interrupts
from workbench.core.summary import summarise

WALKS = int(os.environ.get("WORKBENCH_WALKS", "28"))
STEPS = 500
MOST_BOOKKEEPING = 40  # actions in a row that neither call nor wait


class Walk:
    def __init__(self, seed, sleepy):
        self.seen, self.closing, self.bookkeeping = Counter(), None, 0
        self.world = World(seed, self.watch, sleepy)
        self.meddling = self.world.pick(0.01, 0.05, 0.25)

    def watch(self, before, record):
        event = record.event
        self.seen[event.status if isinstance(event, e.RunEnded) else event.kind] += 1
        if isinstance(event, e.ModelRequested | e.TurnEnded):
            assert not (before.turn and before.turn.queue), "a call has no result"
        if isinstance(event, e.TurnStarted | e.RoundStarted | e.RunEnded):
            assert not before.turn and not before.in_flight
        if isinstance(event, e.ModelRequested):
            limits, spent = before.config.limits, before.spent
            assert spent.usage.total + event.reserved.total <= (limits.max_tokens or 10**18)
            assert spent.priced_nano_usd + event.reserved_nano_usd <= (limits.max_nano_usd or 10**18)
            assert (left := left_this_period(before)) is None or event.reserved_nano_usd <= left
        if isinstance(event, e.ModelRequested | e.ToolStarted | e.CheckStarted | e.RoundStarted):
            assert before.status == "running" and before.agenda.asleep_since is None
        if isinstance(event, e.RoundStarted):
            assert not before.agenda.sleep
            assert not before.config.standing or period(before).rounds < before.config.standing.max_rounds
        if isinstance(event, e.SleepBegan):
            assert not before.turn and not before.in_flight and not before.question
        if isinstance(event, e.VerdictReached):
            self.closing = event.verdict if event.verdict.node is None else None
        if isinstance(event, e.ContractAssigned | e.ConstraintAdded | e.FollowUpGiven | e.FilesRolledBack):
            self.closing = None
        if isinstance(event, e.RunEnded) and event.status == "verified":
            assert self.closing and self.closing.passed
            assert not before.plan.owed() and not before.open_gates and not before.unheard
            assert not before.agenda.wakes
            assert all(checks.current(before, check).passed for check in checks.required(before))

    def check_state(self):
        state = self.world.state
        assert state.round <= state.config.limits.max_rounds
        nodes = state.plan.nodes.values()
        assert {node.id for node in nodes if node.status == "blocked"} == {gate.node for gate in state.deferred}
        working = {state.work.contract.node} if state.work and state.stage in ("execute", "audit") else set()
        assert {node.id for node in nodes if node.status == "active"} <= working <= state.plan.nodes.keys()
        assert all(node.verdict_seq for node in nodes if node.status in ("verified", "accepted"))

    def obey(self, command):
        """Whether the action under way was cancelled."""
        world, cancelled = self.world, False
        try:
            if cancelled := interrupts(world.state, command):
                world.lose_the_call()
            events = events_for(world.state, command)
        except BadInput:
            return cancelled
        world.commit(*events, author="person")  # outside the `try`: what was accepted must fold
        if world.state.gate and isinstance(lifted := decide(world.state), a.Emit):
            world.commit(*lifted.events)
        self.bookkeeping = 0
        return cancelled

    def get_going(self):
        world, state = self.world, self.world.state
        assert summarise("run", state).ended or events_for(state, c.Stop())
        waits_for_time = state.status == "sleeping" or (state.hold and state.hold.limit == "period" and state.alarm)
        if waits_for_time or (state.alarm and world.chance(0.4)):
            world.now = max(world.now, state.alarm)
            world.commit(e.AlarmRang())
            return
        if state.ended:
            command = c.FollowUp(text="More.")
        elif state.hold.reason == "question":
            command = c.AnswerQuestion(text="That.")
        elif state.hold.reason == "gate":
            command = world.pick(c.Approve, c.Approve, c.Deny)(gate=state.open_gates[0].id)
        else:
            tokens, money = state.spent.usage.total + 80_000, state.spent.priced_nano_usd + 10**8
            command = c.Resume(caps=c.Caps(max_rounds=state.round + 5, max_tokens=tokens, max_nano_usd=money))
        self.obey(command)
        assert world.state.status in ("running", "sleeping"), f"{command!r} left it held"

    def step(self):
        world = self.world
        action = decide(world.state)
        if world.chance(0.4 if isinstance(action, a.Wait) else self.meddling):
            self.obey(world.command())
        elif world.chance(0.005):
            world.fork()
        elif isinstance(action, a.Wait):
            self.get_going()
        elif isinstance(action, a.Emit):
            world.commit(*action.events, author=action.author)
            self.bookkeeping += 1
        elif complete := world.begin(action):
            self.bookkeeping = self.bookkeeping + 1 if isinstance(action, a.TakeSnapshot) else 0
            if world.chance(0.02):  # the worker dies
                world.lose_the_call()
            elif not (world.chance(self.meddling) and self.obey(world.command())):
                complete()
        else:
            self.bookkeeping += 1
        assert self.bookkeeping < MOST_BOOKKEEPING
        self.check_state()


def test_no_order_of_replies_faults_and_commands_breaks_a_promise_or_wedges_a_run():
    seen = Counter()
    for seed in range(WALKS):
        walk = Walk(seed // 2, sleepy=bool(seed % 2))
        try:
            for _ in range(STEPS):
                walk.step()
            assert seed % 3 or replay(walk.world.log) == Replay(walk.world.state.seq)
        except Exception as error:
            raise AssertionError(f"the walk with seed {seed} broke after event {walk.world.state.seq}") from error
        seen += walk.seen
    # A walk that never gets far proves nothing.
    rare = ("verified", "failed", "stopped", "fact_broken", "verdict_overruled", "alarm_rang", "context_summarised")
    assert all(seen[kind] for kind in (*rare, "woke_up", "desk_changed", "memory_summarised")), seen
