"""A world for the pure core: made-up effects, a model that answers at random, and a person who meddles."""

import random

from workbench.core import actions as a
from workbench.core import clock
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core import plan_edits as p
from workbench.core.agenda import Standing, Triggers
from workbench.core.breakpoints import Breakpoint
from workbench.core.budget import worst_cost
from workbench.core.calling.calls import finished
from workbench.core.calling.desk_tools import DESK_TOOLS
from workbench.core.calling.role_tools import ROLE_TOOLS
from workbench.core.config import Limits, ModelChoice, Models, RunConfig
from workbench.core.deciding.compaction import plan_compaction
from workbench.core.deciding.judging import audit_criteria
from workbench.core.desk import Item
from workbench.core.fold import fold
from workbench.core.history import History
from workbench.core.messages import Text, ToolCall
from workbench.core.money import Price, Usage
from workbench.core.plan import Criterion
from workbench.core.policy.rules import Rule
from workbench.core.results import CheckResult, FileChange, Protection
from workbench.core.text import digest

CHECKS = ("test -f a", "test -f b", "make test", "git push")
COMMANDS = ("ls", "touch a", "git push", "sudo make install")
POINTS = [Breakpoint(kind=kind) for kind in ("round", "fail", "regression", "error")]
POINTS += [Breakpoint(kind="tool", value="assign"), Breakpoint(kind="write", value="a")]
REPEATS = ("", "", "FREQ=DAILY")
LEVELS = ("ask", "guarded", "guarded", "full")
REVIEWS = ("plan", "contract", "verdict", "result")
TOOLS = {"manager": {}, "executor": {"shell": True, "write_file": True, "read_file": False}}
TOOLS["auditor"] = {"shell": False, "read_file": False}


class World:
    """It does what the engine does with each action, and calls `watch(before, record)` for every event."""

    def __init__(self, seed, watch, sleepy=False):
        self.random, self.watch = random.Random(seed), watch
        self.now, self.files, self.history, self.sleepy = 1.8e9 * sleepy, 0, History(), sleepy
        price, window = Price(input=1, output=5, cached=1), self.pick(None, 6000)
        model = ModelChoice(provider="scripted", name="dice", price=price, context_window=window)
        other = self.pick(None, model.model_copy(update={"name": "other"}))
        config = RunConfig(
            goal="Make the parts.",
            workspace="/project",
            models=Models(manager=model, executor=model, auditor=model, fallback=other, stronger=other),
            checks=self.some(CHECKS[:2], 0.2),
            autonomy=self.pick(*LEVELS),
            reviews=self.some(REVIEWS, 0.3),
            away_seconds=self.pick(None, 60.0, 60.0),
            limits=Limits(max_tokens=self.pick(None, 60_000), max_nano_usd=self.pick(None, 10**8)),
            standing=self.pick(None, self._standing()) if sleepy else None,
        )
        self.log = [e.Record(1, self.now, 0, e.RunCreated(config=config))]
        self.state = fold(None, self.log[0])
        self.commit(e.WorkerStarted(protection=Protection(level="sandbox", detail="")))

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, odds):
        return self.random.random() < odds

    def some(self, choices, odds):
        return tuple(choice for choice in choices if self.chance(odds))

    def commit(self, *events, author="harness"):
        for place, event in enumerate(events, 1):
            self.now += 0.01
            before, more = self.state, place < len(events)
            record = e.Record(before.seq + 1, self.now, before.round, event, author, more=more)
            self.log.append(record)
            self.state = fold(before, record)
            self.history.add(record)
            self.watch(before, record)

    def begin(self, action):
        """Commits the action's intent, and returns what completes it. The person may speak between the two."""
        state = self.state
        match action:
            case a.CallModel():
                cost, words = worst_cost(action.model.price, action.reserve), tuple(state.words())
                about = {"role": action.role, "purpose": action.purpose, "model": action.model.id}
                read = {"words": words, "digest": state.turn.digest if state.turn else ""}
                self.commit(e.ModelRequested(**about, **read, reserved=action.reserve, reserved_nano_usd=cost))
                return lambda: self.commit(*self._reply(action, about))
            case a.RunTool():
                call = action.pending.call
                self.commit(
                    e.ToolStarted(role=action.role, tool=call.name, call_id=call.id, digest=digest(call.arguments))
                )
                return lambda: self.commit(self._result(action))
            case a.RunCheck():
                self.commit(e.CheckStarted(check=action.check))
                result = CheckResult(
                    outcome=self.pick(*["passed"] * 12, "failed", "error"), seconds=self.pick(1, 1, 99)
                )
                done = e.CheckFinished(**vars(action), tree=state.tree, result=result)
                return lambda: self.commit(done)
            case a.TakeSnapshot():
                files = self._files(0.1)
                return lambda: self.commit(e.SnapshotTaken(cause=action.cause, surroundings="", **files))
            case a.OpenTurn():
                tools = TOOLS[action.role] | dict.fromkeys(ROLE_TOOLS[action.role], False)
                tools |= dict.fromkeys(DESK_TOOLS if state.is_long_lived and action.role != "auditor" else (), False)
                prompt = {"system_ref": "", "tools_ref": "", "opening": "", "fixed_bytes": 900, "other_bytes": 900}
                self.commit(e.TurnStarted(role=action.role, tools=tools, window=state.window(action.role), **prompt))
            case a.Compact():
                self.commit(*plan_compaction(state, state.turn, self.history, action.target_bytes))
            case a.OpenGate():
                schema = {"properties": {name: {} for name in action.gate.arguments}}
                gate = action.gate.model_copy(update={"parameters": schema} if action.gate.kind == "call" else {})
                self.commit(e.GateOpened(gate=gate))
            case a.Bisect():
                return lambda: self.commit(e.Bisected(check=action.check, culprit=None, tried=1))
            case a.RollBack():
                self.commit(e.FilesRolledBack(number=action.number, **self._files(0.8)), author="person")
        return None

    def fork(self):
        """It goes on as its own fork."""
        config = self.state.config.model_copy(update={"breakpoints": ()})
        self.commit(
            e.RunForked(parent="parent", config=config, before=self.state.tree, tree=self.state.tree), author="person"
        )

    def lose_the_call(self):
        """As after a crash, or a command that interrupts."""
        intent, turn = self.state.in_flight, self.state.turn
        if isinstance(intent, e.ModelRequested):
            about = {"role": intent.role, "purpose": intent.purpose, "model": intent.model}
            bill = {"usage": intent.reserved, "nano_usd": intent.reserved_nano_usd}
            self.commit(e.ModelFailed(problem="interrupted", message="", **about, **bill))
        elif intent and turn.tools[intent.tool]:
            self.commit(finished(turn.role, turn.queue[0], "unknown", "Outcome unknown."))

    def _files(self, odds):
        changes = (FileChange(path=self.pick("a", "b"), change="modified"),) if self.chance(odds) else ()
        self.files += len(changes)
        return {"before": self.state.tree, "tree": f"t{self.files}", "changes": changes, "changed": len(changes)}

    def _result(self, action):
        done = finished(action.role, action.pending, self.pick(*["ok"] * 8, "error"), "x" * self.pick(9, 9, 7000))
        return done.model_copy(update=self._files(0.7) if TOOLS[action.role][done.tool] else {})

    def _reply(self, action, about):
        if self.chance(0.05):
            problem = self.pick("transient", "transient", "context", "auth")
            held = [e.RunHeld(reason="provider", detail="")] if problem == "auth" and self.state.turn else []
            return [e.ModelFailed(problem=problem, message="", **about), *held]
        blocks = [ToolCall(id=self.pick("", "x", "y"), **self._call(action.role)) for _ in range(self.pick(1, 1, 1, 3))]
        if action.purpose != "turn" or self.chance(0.04):
            blocks = [Text(text="Prose.")]
        written = min(self.pick(50, 50, 50, 10**6), action.reserve.output_tokens)
        usage = Usage(input_tokens=action.reserve.input_tokens // self.pick(1, 3), output_tokens=written)
        stop, cost = self.pick(*["end"] * 30, "length", "refusal"), action.model.price.cost(usage)
        return [e.ModelReplied(blocks=tuple(blocks), stop=stop, usage=usage, nano_usd=cost, **about)]

    def _call(self, role):
        name, arguments = self.pick(("nonesuch", {}), (self.pick(*ROLE_TOOLS[role]), {}), *self._calls(role) * 3)
        if self.sleepy and role != "auditor" and self.chance(0.5 if role == "manager" else 0.1):
            name, arguments = self._long_lived_call()
        return {"name": name, "arguments": arguments}

    def _long_lived_call(self):
        later = clock.local(self._later(), "UTC").isoformat()
        action, title, repeat = self.pick("write", "write", "read", "delete"), self.pick("A", "B"), self.pick(*REPEATS)
        return self.pick(
            *[("sleep", {"until": later, "reason": "Nothing to do. " * 20})] * 4,
            (self.pick("notebook", "contacts"), {"action": action, "title": title}),
            ("calendar", {"action": action, "id": title, "title": title, "start": later, "repeat": repeat}),
            ("messages", {"action": self.pick("send", "read"), "text": "Hello."}),
        )

    def _later(self):
        return self.now + self.pick(-60, 5, 4000, 10**5, 10**6)

    def _standing(self):
        caps = {"max_rounds": self.pick(2, 100), "max_nano_usd": self.pick(None, 5 * 10**7)}
        return Standing(period=self.pick("hour", "day"), wakes_per_hour=self.pick(1, 12), **caps)

    def _long_lived_command(self):
        entry = Item(drawer="calendar", title="Mine", start=self._later(), repeat=self.pick(*REPEATS), wakes=True)
        held = [(item.drawer, item.id) for item in self.state.desk.values()]
        return self.pick(
            *[c.WakeUp(text=self.pick(None, "Come.", f"Order {self.now}. " * 20))] * 4,
            c.Reschedule(until=self._later()),
            c.SetAgenda(triggers=Triggers(schedules=self.some(["0 * * * *", "0 9 * * 1"], 0.4))),
            c.SetAgenda(standing=self._standing()),
            c.ChangeDesk(put=(self.pick(entry, Item(drawer="inbox", title="Hello.")),), remove=self.some(held, 0.3)),
        )

    def _calls(self, role):
        look = ("shell", {"command": self.pick(*COMMANDS)})
        if role == "executor":
            write = ("write_file", {"path": "a", "content": ""})
            return [look, look, write, ("read_file", {"path": "a"}), *[("report", {"summary": "Done."})] * 3]
        if role == "auditor":
            judged = [{"id": key, "met": self.chance(0.85), "evidence": "Seen."} for key in audit_criteria(self.state)]
            flags = self.some([{"kind": "cheating", "evidence": "Seen."}], 0.05)
            return [look, ("read_file", {"path": "a"}), *[("verdict", {"criteria": judged, "flags": list(flags)})] * 3]
        node = self.node()
        assign = {"goal": "Do it.", "criteria": self._criteria(), "node": self.pick(None, node)}
        update = self.pick(
            {"add": [{"title": "Part", "parent": self.pick(None, node), "after": list(self.some([self.node()], 0.3))}]},
            {"drop": [{"node": node, "reason": "Needless."}]},
            {"rename": [{"node": node, "title": "Renamed"}]},
            {"reopen": [node]},
            {"retire": [{"check": self.pick(*CHECKS), "reason": "Wrong."}]},
        )
        rare = self.pick(*[("ask_user", {"question": "Which?"})] * 3, ("give_up", {"reason": "Too hard."}))
        return [*[("assign", assign)] * 5, *[("update_plan", update), ("finish", {"summary": "Done."})] * 3, rare]

    def _criteria(self):
        return [{"text": self.pick("A", "B", "C"), "check": self.pick(None, *CHECKS)} for _ in range(self.pick(1, 2))]

    def node(self):
        """Mostly the one in progress, or another that exists."""
        state = self.state
        busy = [gate.node for gate in state.deferred] + ([state.work.contract.node] if state.work else [])
        return self.pick(*busy * 2, *state.plan.nodes, state.plan.next_id)

    def gate(self):
        return self.pick(None, *(gate.id for gate in self.state.open_gates))

    def command(self):
        """Whether or not it fits the run."""
        rule = (Rule(effect=self.pick("allow", "ask", "deny"), pattern=self.pick("git *", "test *", "write_file:a")),)
        edited = self.pick({"command": self.pick(*COMMANDS)}, {"goal": "Mine.", "criteria": self._criteria()})
        makers = [
            c.Pause,
            c.Resume,
            c.Unsay,
            lambda: c.Step(stride=self.pick("into", "over", "out", "round")),
            lambda: c.SetBreakpoints(add=self.some(POINTS, 0.1), remove=self.some(self.state.config.breakpoints, 0.7)),
            lambda: self.pick(c.SkipNext(), c.ReplaceResult(text="Mine."), c.EditNext(arguments=edited)),
            lambda: self.pick(c.Stop(), c.FollowUp(text="More."), c.AnswerQuestion(text="That.")),
            lambda: c.Approve(gate=self.gate(), arguments=self.pick(None, edited), always=self.chance(0.2)),
            lambda: c.Deny(gate=self.gate()),
            lambda: c.Configure(autonomy=self.pick(*LEVELS), reviews=self.some(REVIEWS, 0.3)),
            lambda: c.Configure(add_rules=rule, remove_rules=self.some(self.state.config.rules, 0.7)),
            lambda: c.Say(text="Use tabs.", once=self.chance(0.5), interrupt=self.chance(0.5)),
            lambda: c.Constrain(text=self.pick("No tabs.", "No spaces.")),
            lambda: c.Overrule(node=self.pick(None, self.node(), self.node()), reason="I looked."),
            lambda: c.Retract(fact=self.pick("f0", *self.state.facts)),
            lambda: c.RollBackRound(number=self.pick(None, self.state.round)),
            *[lambda: c.EditPlan(edits=tuple(self._edit() for _ in range(self.pick(1, 1, 1, 2))))] * 7,
        ]
        return self._long_lived_command() if self.sleepy and self.chance(0.4) else self.pick(*makers)()

    def _edit(self):
        node, other = self.node(), self.pick(None, self.node())
        criteria, after = self.pick((), tuple(Criterion(**k) for k in self._criteria())), self.some([self.node()], 0.3)
        return self.pick(
            p.AddNode(title="Mine", parent=other, criteria=criteria, after=after),
            p.EditNode(node=node, title=self.pick(None, "Retitled"), criteria=self.pick(None, criteria), after=after),
            p.MoveNode(node=node, parent=other, before=self.pick(None, None, self.node())),
            p.DropNode(node=node, reason=""),
            p.ReopenNode(node=node),
            p.DeleteNode(node=node),
            p.DoNext(node=node),
            *[p.Undo()] * 3,
        )
