"""Makes the long run: a scripted job of about 1,000 events a round, through the real fold and writer.

Its beginning, prompts and tools are those of a short run on the real engine. Each round has a contract with two
criteria, some 230 tool calls, edits with real snapshots, checks, an audit and a verdict. One round in eight fails and
is tried again, and now and then a fact breaks. So 1,000,000 events hold about 900 nodes and 1,700 facts.
"""

import asyncio
import hashlib
import random
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import accumulate, count, islice
from pathlib import Path

from tests.benchmarks.bench import cached, scratch_desk
from tests.benchmarks.long_scenes import COMMON, RARE, RUN
from tests.support.runs import Round, Script, write
from workbench.client import Workbench
from workbench.client.starting.founding import write_log
from workbench.core import events as e
from workbench.core.config import Limits
from workbench.core.messages import Text, ToolCall
from workbench.core.money import Usage
from workbench.core.plan import Criterion
from workbench.core.plan_edits import AddNode
from workbench.core.results import CheckResult, FileChange
from workbench.core.verdicts import Contract, Fact, Judgement, Verdict
from workbench.store.database import LOG_STEPS, latest
from workbench.store.home import Home
from workbench.store.log import bodies
from workbench.store.log.checkpoints import state_layout
from workbench.store.log.writer import CHECKPOINT_EVERY, LogWriter
from workbench.store.objects import ObjectStore
from workbench.workspace.snapshotting.trees import Entry, encode_tree

_PACKAGES, _MODULES, _NODES_IN_A_PART = 12, 25, 20
_SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]


def long_home(events):
    """The folder of a home that holds the run."""
    folder = cached(f"long-run-{events}-{_format()}")
    if not (folder / "ready").exists():
        for outdated in folder.parent.glob(f"long-run-{events}-*"):
            shutil.rmtree(outdated)
        make(Home(folder), events)
        (folder / "ready").touch()
    return folder


def make(home, events):
    home.create()
    home.run(RUN).mkdir()
    with scratch_desk() as desk:
        seed = asyncio.run(desk.play(Script(Round([write("a.txt")])), limits=Limits(max_rounds=5000)))
        shutil.copytree(desk.home.objects, home.objects, dirs_exist_ok=True)
        job = _Job([record.event for record in seed.log.records()], ObjectStore(home.objects))
    write_log(Workbench(home, {}).link, RUN, _records(job.events(), events))


def _format():
    with tempfile.TemporaryDirectory() as folder:
        LogWriter(path := Path(folder, "log.db")).close()
        with closing(sqlite3.connect(path)) as log:
            schema = sorted(log.execute("SELECT name, sql FROM sqlite_master"))
    sources = (Path(path).read_text() for path in (__file__, bodies.__file__))
    made_of = (schema, latest(LOG_STEPS), state_layout(), CHECKPOINT_EVERY, *sources)
    return hashlib.sha256(repr(made_of).encode()).hexdigest()[:12]


def _records(events, total):
    start, number = time.time() - total, 0
    for seq, event in enumerate(islice(events, total - 1), 1):
        number = event.number if isinstance(event, e.RoundStarted) else number
        yield e.Record(seq, start + seq, number, event, "person" if seq == 1 else "harness")
    yield e.Record(total, start + total, number, e.RunHeld(reason="paused", detail="Paused by you."))


class _Job:
    def __init__(self, seed, objects):
        self._start = [event for event in seed if isinstance(event, e.RunCreated | e.WorkerStarted)]
        self._turns = {event.role: event for event in seed if isinstance(event, e.TurnStarted)}
        self._objects, self._random, self._calls = objects, random.Random(9), count(1)
        words = ["".join(self._random.choices(_SYLLABLES, k=self._random.randint(2, 4))) for _ in range(30_000)]
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 2)))  # Zipf's law
        self._words = self._random.choices([COMMON, *words], cum_weights=weights, k=1_000_000)
        self._files = {f"package{number}": {} for number in range(_PACKAGES)}
        self._root = {}
        for number in range(_PACKAGES * _MODULES):
            self._put(f"package{number // _MODULES}", f"module{number % _MODULES}.py")

    def events(self):
        yield from self._start
        yield e.SnapshotTaken(tree=self._tree, cause="round", surroundings="same")
        nodes, facts, contract, broken = count(1), [], None, None
        for number in count(1):
            yield e.RoundStarted(number=number)
            edits = []
            if contract is None:
                if len(facts) % (2 * _NODES_IN_A_PART) == 0:
                    edits.append(part := AddNode(node=f"n{next(nodes)}", title=self._text(4)))
                check = f"pytest -q package{number % _PACKAGES}"
                criteria = (Criterion(text=self._text(12), check=check), Criterion(text=self._text(14)))
                contract = Contract(node=f"n{next(nodes)}", revision=0, goal=self._text(7), criteria=criteria)
                edits.append(AddNode(node=contract.node, title=contract.goal, parent=part.node, criteria=criteria))
            yield from self._turn("manager", 0, "assign", *([e.PlanEdited(edits=tuple(edits))] if edits else []))
            yield e.ContractAssigned(contract=contract)
            yield from self._turn("executor", self._random.randint(150, 290), "report", rare=number in (2, 40, 70))
            yield e.WorkReported(summary=self._text(40))
            yield e.SnapshotTaken(before=self._tree, tree=self._tree, cause="work", surroundings="same")
            passed = number % 8 != 0
            yield from self._check(contract.criteria[0].check, "criterion", passed)
            for check in dict.fromkeys(fact.check for fact in facts if fact.check):
                if check != contract.criteria[0].check:
                    yield from self._check(check, "standing", True)
            yield from self._turn("auditor", 15, "verdict")
            yield e.VerdictReached(verdict=(verdict := self._verdict(contract, passed)))
            if broken:
                yield e.FactRestored(fact=broken.id, text=broken.text)
            if broken := self._random.choice(facts) if number % 24 == 0 else None:
                yield e.FactBroken(fact=broken.id, text=broken.text, evidence=self._text(30))
            for judged in verdict.criteria if passed else ():
                said = judged.model_dump(include={"text", "evidence", "check"})
                facts.append(Fact(id=f"f{len(facts) + 1}", node=contract.node, round=number, tree=self._tree, **said))
                yield e.FactVerified(fact=facts[-1])
            yield e.SnapshotTaken(before=self._tree, tree=self._tree, cause="audit", surroundings="same")
            contract = None if passed else contract

    def _turn(self, role, calls, last_tool, *meanwhile, rare=False):
        yield self._turns[role].model_copy(update={"opening": self._lines(40)})
        yield from meanwhile
        for step in range(calls):
            package, module = self._random.choice(list(self._files)), f"module{self._random.randrange(_MODULES)}.py"
            path, luck = f"{package}/{module}", self._random.random()
            if role == "executor" and luck < 0.04:
                before, edit = self._tree, {"path": path, "old": self._text(6), "new": self._text(8)}
                self._put(package, module)
                changed = {"changes": (FileChange(path=path, change="modified"),), "changed": 1}
                yield from self._call(role, "edit_file", edit, "Edited.", before=before, tree=self._tree, **changed)
            elif luck < 0.5:
                yield from self._call(role, "read_file", {"path": path}, self._lines(8))
            else:
                ending = {"outcome": "error", "exit_code": 1} if luck > 0.96 else {"exit_code": 0}
                yield from self._call(
                    role, "shell", {"command": f"rg {self._text(1)} {package}"}, self._lines(5), **ending
                )
            if rare and step == 0:
                yield from self._call(role, "shell", {"command": "cat NOTES"}, f"{self._text(9)} {RARE}")
        yield from self._call(role, last_tool, {}, "Recorded.")
        yield e.TurnEnded(role=role, outcome="answered")

    def _call(self, role, tool, arguments, text, **result):
        number = next(self._calls)
        asked, usage = {"role": role, "model": "openai-chat:test-model"}, Usage(input_tokens=9000, output_tokens=120)
        call = ToolCall(id=f"call_{number:016x}", name=tool, arguments=arguments)
        yield e.ModelRequested(**asked, reserved=usage)
        blocks = (Text(text=self._text(18)), call) if number % 3 == 0 else (call,)
        yield e.ModelReplied(**asked, usage=usage, nano_usd=4_000_000, blocks=blocks, seconds=2.0)
        made = {"role": role, "tool": tool, "call_id": call.id, "subject": next(iter(arguments.values()), "")}
        if arguments:
            yield e.ToolStarted(**made)
        yield e.ToolFinished(**made, index=0, text=text, seconds=0.1, **{"outcome": "ok", **result})

    def _check(self, check, purpose, passed):
        yield e.CheckStarted(check=check)
        yield e.CheckFinished(check=check, purpose=purpose, tree=self._tree, result=self._result(passed))

    def _result(self, passed):
        outcome = "passed" if passed else "failed"
        return CheckResult(outcome=outcome, exit_code=int(not passed), output=self._lines(3), seconds=1.5)

    def _verdict(self, contract, passed):
        criteria = tuple(
            Judgement(
                id=f"c{place}",
                met=passed or not criterion.check,
                auditor_met=True,
                evidence=self._text(25),
                check_result=self._result(passed) if criterion.check else None,
                **criterion.model_dump(),
            )
            for place, criterion in enumerate(contract.criteria, 1)
        )
        return Verdict(node=contract.node, title=contract.goal, tree=self._tree, passed=passed, criteria=criteria)

    def _put(self, package, module):
        lines = [f"VALUE_{line} = {line}" for line in range(40)]
        lines[self._random.randrange(40)] = f"# {self._text(8)}"
        source = "\n".join(lines).encode()
        self._files[package][module] = Entry("file", 0o644, len(source), self._objects.put(source))
        self._root[package] = Entry("folder", 0o755, 0, self._objects.put(encode_tree(self._files[package])))
        self._tree = self._objects.put(encode_tree(self._root))

    def _text(self, words):
        start = self._random.randrange(len(self._words) - words)
        return " ".join(self._words[start : start + words])

    def _lines(self, lines):
        return "\n".join(self._text(9) for _ in range(lines))
