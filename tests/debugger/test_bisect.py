import asyncio
import shutil

from hypothesis import given, seed
from hypothesis import strategies as st

from tests.support.runs import Round, Script, events, shell, write
from workbench.client.history.bisecting import bisect
from workbench.core import bisection


def searched(outcomes, seconds=()):
    passed = {}
    while (place := bisection.next_place(passed, len(outcomes) - 1, seconds)) is not None:
        assert place not in passed
        passed[place] = outcomes[place]
    return passed


@seed(5)
@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_a_break_is_found_whenever_there_is_one(outcomes):
    breaks = [(place, place + 1) for place in range(len(outcomes) - 1) if outcomes[place] > outcomes[place + 1]]
    assert bisection.bracket(searched(outcomes)) in (breaks or [None])
    assert bisection.bracket(searched(outcomes, [0.01])) == (breaks or [None])[0]  # a quick check finds the first


def test_a_thousand_snapshots_take_a_dozen_tries():
    passed = searched([place < 700 for place in range(1000)])
    assert (bisection.bracket(passed), len(passed)) == ((699, 700), 12)


def test_a_regression_is_bisected_unasked_and_any_command_on_request(desk):
    later = [write("1"), shell("echo bad > state"), write("2"), write("3")]
    check = "grep -q good state"
    rounds = Round([write("state", "good")], check=check), Round(later), Round([write("state", "good")], check, "n1")
    run = asyncio.run(desk.play(Script(*rounds)))
    culprit = next(r for r in run.log.records(kinds=["tool_finished"]) if r.event.subject == "echo bad > state")
    assert [found.culprit.seq for found in events(run, "bisected")] == [culprit.seq]
    briefing = desk.seen("manager")[2].opening
    assert "first fails after the call shell echo bad > state" in briefing and "+bad" in briefing

    found = bisect(run, f"touch litter; {check}")  # it fails at the start and passes at the end
    assert (found.culprit.seq, found.culprit.call_id) == (culprit.seq, culprit.event.call_id)
    assert not (desk.workspace / "litter").exists()
    shutil.rmtree(desk.workspace)
    outcomes = [bisect(run, command).outcome for command in ("true", "nonesuch", "test -f 2", "! test -f 2")]
    assert outcomes == ["never_failed", "never_passed", "never_broke", "found"]
    assert bisect(run, check, after=culprit.seq).outcome == "never_broke"
    assert list((desk.home.root / "errands").iterdir()) == []
