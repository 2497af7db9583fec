import pytest

from tests.ui.transcript.stage import ran, said, steps, turn
from workbench.core import events as e
from workbench.core.breakpoints import Breakpoint
from workbench.core.events import debugging
from workbench.core.history import REPLACED
from workbench.core.results import Culprit
from workbench.ui.breakpoints.matching import fits, suggested

PUSH = Breakpoint(kind="command", value="git push")
BY_THE_PERSON = [
    (e.BreakpointsChanged(breakpoints=(PUSH,)), "You set a breakpoint before the command git push"),
    (e.BreakpointsChanged(breakpoints=(PUSH.model_copy(update={"enabled": False}),)), "You turned off the breakpoint"),
    (e.BreakpointsChanged(breakpoints=()), "You removed the breakpoint before the command git push"),
    (e.StepRequested(stride="out"), "You stepped out of the role's turn"),
    (e.CallEdited(role="executor", tool="shell", index=0, arguments={"command": "<b>"}), '"command": "<b>"'),
    (e.BriefingEdited(role="auditor", opening="Look harder."), "You edited the auditor's briefing"),
    (e.ResultReplaced(role="executor", result_seq=1, index=0, text="Mine."), "the result of event 1\nMine."),
    (ran("rm a", f"{REPLACED}Gone.", outcome="skipped"), "You skipped, and wrote the result of  rm a\nGone."),
]
BY_THE_HARNESS = [
    (e.RunHeld(reason="breakpoint", detail="Stopped before round 2."), "Stopped before round 2."),
    (e.Bisected(check="make", culprit=None, tried=1), "No change of the files explains"),
    (e.WorkCutShort(seconds=5), "The working time ran out"),
]


def test_each_debugging_event_has_a_row_that_says_whose_act_it_was(stage):
    forked = e.RunForked(parent="abc", config=stage.session.state.config, notes=("Not undone: a push.",))
    moved = e.WorkspaceMoved(config=forked.config, notes=("A file differs.",))
    mine = [
        *BY_THE_PERSON,
        (forked, "inherited from run abc\nNot undone: a push."),
        (moved, f"You located its folder at {moved.config.workspace}\nA file differs."),
    ]
    for author, rows in (("person", mine), ("harness", BY_THE_HARNESS)):
        for event, words in rows:
            stage.move_to(stage.write(event, author=author))
            assert words in stage.text()
    kinds = {kind for kind in e.event_types().values() if kind.__module__ == debugging.__name__}
    assert kinds <= {type(event) for event, _ in (*mine, *BY_THE_HARNESS)}


def test_a_culprit_links_to_its_call_and_to_a_fork_before_it(stage):
    guilty = stage.write(ran("the guilty call"))
    culprit = Culprit(seq=guilty, round=1, tool="shell", subject="sed -i", before="a", after="b")
    stage.add(*steps(1, 60), e.Bisected(check="make", culprit=culprit, tried=4))
    with stage.qtbot.waitSignal(stage.view.fork_wanted) as wanted:
        stage.click("Fork from just before it")
    assert wanted.args == [stage.run, guilty - 1]
    stage.click("Show the culprit")
    assert stage.view.current == guilty and "the guilty call" in stage.text()


@pytest.mark.parametrize(
    ("event", "specs"),
    [
        (e.RoundStarted(number=2), ["round"]),
        (turn(), ["role:executor"]),
        (ran("cd src && git push origin main"), ["command:git push origin", "tool:shell"]),
        (ran("python -c 'import a'", outcome="error"), ["command:python -c", "tool:shell", "error"]),
        (ran("app/[id].ts", tool="edit_file"), ["write:app/[[]id].ts", "tool:edit_file"]),
        (ran("/etc/hosts", tool="write_file"), ["tool:write_file"]),
        (said("Hello."), []),
    ],
)
def test_a_row_suggests_breakpoints_that_fit_it_and_no_other_row(stage, event, specs):
    state, record = stage.session.state, e.Record(2, 0, 1, event)
    points = suggested(state, record)
    assert [point.spec for point in points] == specs
    assert all(fits(state, record, point) for point in points)
    assert not any(fits(state, e.Record(2, 0, 1, ran("a", tool="read_file")), point) for point in points)
