"""A worker that starts on any prefix of a log knows what the worker that wrote it knew."""

import asyncio
import tempfile
from contextlib import ExitStack, closing
from itertools import accumulate, cycle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model_server import Fault, Say
from tests.support.runs import Desk, Round, Script, ask, shell, write
from workbench.client import ModelSpec
from workbench.core import commands
from workbench.core.decide import decide
from workbench.core.fold import fold
from workbench.core.history import History
from workbench.core.policy.rules import Rule
from workbench.engine.recorder import Recorder
from workbench.store.log import writer as log_writer
from workbench.store.log.reader import LogReader


async def eventful_run(desk):
    long = [Say("word " * 900, "Hm.", [shell(f"seq {n} 900")]) for n in range(6)]
    script = Script(
        Round([write("a.txt"), write("gate.txt")], check="test -f a.txt"),
        Round([Say(), Say(calls=[write("b"), ("shell", "{")]), shell("rm a.txt")], check="false"),
        ask("Which?"),
        Round([*long, write("a.txt")], check="true", node="n2"),
    )
    faults, mended = [Fault(529, retry_after=0.01), Fault(401)], Say(calls=[write("a.txt")])
    late = [mended, Say(calls=[("report", {"summary": "Mended."})])]

    def before(seen):
        if seen.role == "executor" and "SUMMARY of" in seen.text and late:
            return late.pop(0)
        return faults.pop(0) if faults else None

    script.before = before
    rules = [Rule(effect="ask", pattern="write_file:gate*")]
    run = await desk.play(script, rules=rules, model=ModelSpec(context_window=8000))
    for command in (
        commands.Resume(),
        commands.Say(text="Use tabs."),
        commands.Constrain(text="Keep it small."),
        commands.Approve(),
        commands.RollBackRound(),
        commands.AnswerQuestion(text="This one."),
    ):
        await desk.go_on(run, command)
    return run


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Its records, and the state after each."""
    with ExitStack() as stack:
        records = list(asyncio.run(eventful_run(Desk(tmp_path_factory.mktemp("log").resolve(), stack))).log.records())
    kinds = {record.event.kind for record in records}
    assert kinds >= {"model_failed", "gate_answered", "fact_broken", "question_answered", "guidance_given"}
    assert kinds >= {"context_summarised", "files_rolled_back", "run_ended"}
    return records, list(accumulate([None, *records], fold))


def test_every_state_comes_back_whole_from_a_checkpoint(log, tmp_path, monkeypatch):
    records, states = log
    monkeypatch.setattr(log_writer, "CHECKPOINT_EVERY", 1)
    with closing(log_writer.LogWriter(tmp_path / "log.db", durable=False)) as writer:
        for record in records:
            writer.append([record], states[record.seq])
    with closing(LogReader(tmp_path / "log.db")) as reader:
        assert [reader._checkpoint(record.seq, 0) for record in records] == states[1:]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(data=st.data(), every=st.integers(3, 80), batches=st.lists(st.integers(1, 20), min_size=1, max_size=5))
def test_resuming_from_any_prefix_gives_the_state_history_and_next_action_of_folding_it(log, data, every, batches):
    records, states = log
    end = data.draw(st.sampled_from(range(1, len(records) + 1)))
    known, at = sorted(data.draw(st.integers(1, end)) for _ in range(2))
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(log_writer, "CHECKPOINT_EVERY", every)
        path, written, sizes = Path(folder, "log.db"), 0, cycle(batches)
        with closing(log_writer.LogWriter(path)) as writer:
            while written < end:
                start, written = written, min(written + next(sizes), end)
                writer.append(records[start:written], states[written])

        with closing(LogReader(path)) as reader:
            resumed = Recorder(reader.state(), reader, tuple)
            assert resumed.state == states[end]
            assert (reader._checkpoint(end, 0) is not None) == (end >= every)
            assert reader.state(at) == reader.state(at, states[known]) == states[at]
    assert decide(resumed.state) == decide(states[end])
    if resumed.state.turn:
        assert resumed.history == History.of(records[:end])
