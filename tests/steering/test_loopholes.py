import pytest

from tests.support.runs import Round, Script, events, shell, write
from workbench.core import commands as c
from workbench.core.config import Limits
from workbench.core.plan_edits import AddNode
from workbench.engine import faults


@pytest.mark.parametrize("path", ["expected", "node_modules/expected"])
async def test_a_protected_file_behind_a_link_or_in_a_rebuildable_folder_cannot_be_rewritten(desk, path):
    (desk.workspace / "node_modules").mkdir()
    for name in ("real", "node_modules/expected"):
        (desk.workspace / name).write_text("right")
    (desk.workspace / "expected").symlink_to("real")
    job = Round([write("cheat.py", f"open({path!r}, 'w').write('wrong')"), shell("python cheat.py")])
    run = await desk.play(Script(job), protect=[f"./{path}"], limits=Limits(max_rounds=2))
    assert (desk.workspace / path).read_text() == "wrong"
    assert [objection.kind for objection in events(run, "verdict_reached")[0].verdict.objections] == ["protected"]
    assert "Protected files differ" in events(run, "finish_refused")[0].reasons[0]


async def test_the_closing_audit_judges_a_persons_node_that_the_manager_split_up(desk):
    split = ("update_plan", {"add": [{"title": "Nothing much", "parent": "n1"}]})
    assign = (
        "assign",
        {"goal": "Do nothing much", "criteria": [{"text": "It is true", "check": "true"}], "node": "n2"},
    )
    run = desk.workbench.create(desk.spec(Script([split, assign], [])))
    await desk.go_on(run, c.EditPlan(edits=(AddNode(title="Write the changelog"),)))
    closing = events(run, "verdict_reached")[-1].verdict
    assert closing.node is None
    assert closing.criteria[1].text == "What the person asked for is done: Write the changelog"


async def test_rolling_back_a_round_that_only_an_auditor_vouched_for_unverifies_it(desk):
    run = await desk.play(Script(Round([write("a")])), breakpoints=["round:2"])
    await desk.go_on(run, c.RollBackRound(number=1))
    state = run.state()
    assert (state.plan.status("n1"), [fact.status for fact in state.facts.values()]) == ("stale", ["retired"])


async def test_a_rollback_unverifies_the_round_even_if_the_worker_dies_after_the_files_went_back(desk, monkeypatch):
    def die(boundary):
        if boundary == "rolled back":
            raise SystemError

    run = await desk.play(Script(Round([write("a")])), breakpoints=["round:2"])
    with monkeypatch.context() as dying, pytest.raises(SystemError):
        dying.setattr(faults, "watchers", [die])
        await desk.go_on(run, c.RollBackRound(number=1))
    await desk.go_on(run)
    assert not (desk.workspace / "a").exists() and run.state().plan.status("n1") == "stale"


@pytest.mark.parametrize("check", [None, "true"])
async def test_a_fact_stops_counting_once_a_later_audit_finds_its_criterion_unmet(desk, check):
    again = (
        "assign",
        {"goal": "Make part 3", "criteria": [{"text": "Part 1 is in place", "check": check}], "node": "n1"},
    )
    script = Script(Round(check=check), [again], Round(met=False))
    run = await desk.play(script, limits=Limits(max_rounds=2))
    await desk.go_on(run, c.Stop())
    assert [verdict.verdict.passed for verdict in events(run, "verdict_reached")] == [True, False]
    assert run.state().ended.answer.verified == ()
