"""The person's edits to the plan, the verdicts and the facts."""

import threading
from dataclasses import replace

import pytest

from tests.support.runs import Round, Script, events, until, write
from workbench.core import plan_edits as edit
from workbench.core.commands import Approve, Caps, Constrain, EditPlan, Overrule, Resume, Retract
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.plan import Criterion, Plan
from workbench.core.planning import apply_edits
from workbench.core.steering.corrections import impact

PART = Round([write("part.txt")], check="test -f part.txt")
ONE_ROUND = Limits(max_rounds=1)
MINE = (Criterion(text="Mine", check="true"),)


def plan_of(*titles):
    return apply_edits(Plan(), [edit.AddNode(title=title) for title in titles])


def shape(plan):
    return [
        (node.title, depth, node.after, plan.status(node.id), node.criteria) for node, depth in plan.walk()
    ], plan.first


def more_rounds(number):
    return Resume(caps=Caps(max_rounds=number))


def test_a_node_moved_to_an_empty_parent_stays_in_the_tree():
    plan = apply_edits(plan_of("A", "B"), [edit.MoveNode(node="n1", parent="")], by_person=True)

    assert [node.title for node, _ in plan.walk()] == ["B", "A"]


@pytest.mark.parametrize("change", [edit.DropNode(node="n1", reason="No."), edit.DeleteNode(node="n1")])
def test_an_undo_does_not_block_a_node_again_whose_gate_is_gone(change):
    plan = plan_of("A")
    plan = apply_edits(plan.put(replace(plan.nodes["n1"], status="blocked")), [change], by_person=True)

    assert apply_edits(plan, [edit.Undo()], by_person=True).status("n1") == "open"


@pytest.mark.parametrize(
    "change",
    [
        edit.AddNode(title="D", parent="n1", after=("n2",)),
        edit.EditNode(node="n2", title="Other", criteria=MINE, after=("n3",)),
        edit.MoveNode(node="n3", before="n1"),
        edit.MoveNode(node="n1", parent="n2"),
        edit.DropNode(node="n2", reason="No."),
        edit.DeleteNode(node="n1"),
        edit.DoNext(node="n2"),
    ],
    ids=lambda change: change.op,
)
def test_every_edit_can_be_undone_after_the_manager_has_added_more(change):
    plan = plan_of("A", "B", "C")
    later = [edit.AddNode(title="Later")]
    edited = apply_edits(apply_edits(plan, [change], by_person=True), later)

    assert shape(edited) != shape(apply_edits(plan, later))
    assert shape(apply_edits(edited, [edit.Undo()], by_person=True)) == shape(apply_edits(plan, later))


@pytest.mark.parametrize(
    ("persons", "managers"),
    [
        (edit.EditNode(node="n1", title="Mine"), edit.EditNode(node="n1", title="Theirs")),
        (edit.EditNode(node="n1", criteria=MINE), edit.EditNode(node="n1", criteria=())),
        (edit.AddNode(title="Mine", parent="n1"), edit.DropNode(node="n1", reason="With all below it.")),
        (edit.DropNode(node="n1", reason="Skip."), edit.ReopenNode(node="n1")),
    ],
)
def test_the_manager_cannot_overwrite_or_drop_a_person_s_edit(persons, managers):
    with pytest.raises(BadInput, match="only they can change it"):
        apply_edits(apply_edits(plan_of("A"), [persons], by_person=True), [managers])


@pytest.mark.parametrize(
    "edits",
    [
        [edit.EditNode(node="n1", after=("n2",)), edit.EditNode(node="n2", after=("n1",))],
        [edit.MoveNode(node="n2", parent="n1"), edit.MoveNode(node="n1", parent="n2")],
        [edit.EditNode(node="n2", after=("n1",)), edit.MoveNode(node="n2", parent="n1")],
    ],
)
def test_no_edit_makes_a_cycle(edits):
    with pytest.raises(BadInput, match="itself"):
        apply_edits(plan_of("A", "B"), edits, by_person=True)


async def test_a_node_that_the_person_added_blocks_finish_and_its_title_is_judged(desk):
    run = await desk.play(Script(PART, [], Round(node="n2")), limits=ONE_ROUND)
    await desk.go_on(run, EditPlan(edits=(edit.AddNode(title="Write the changelog"),)))
    assert run.state().plan.nodes["n2"].person_edited > run.state().manager_saw
    await desk.go_on(run, more_rounds(9))

    assert "Write the changelog" in events(run, "finish_refused")[0].reasons[0]
    assert "[c2] What the person asked for is done: Write the changelog" in desk.seen("auditor")[2].opening
    assert run.summary().status == "verified" and run.state().plan.nodes["n2"].person_edited <= run.state().manager_saw


async def test_new_criteria_make_a_verdict_stale_and_stand_against_the_manager_s(desk):
    run = await desk.play(Script(PART, Round(node="n1", check="false")), limits=ONE_ROUND)
    command = EditPlan(edits=(edit.EditNode(node="n1", criteria=MINE),))
    assert (impact(run.state(), command).stale, impact(run.state(), command).interrupts) == (("n1",), None)
    await desk.go_on(run, command)
    assert run.state().plan.status("n1") == "stale"
    await desk.go_on(run, more_rounds(9))

    assert events(run, "contract_assigned")[1].contract.criteria == MINE
    assert run.state().ended.answer.verified == ("Mine",)


async def test_skipping_the_node_in_progress_withdraws_its_contract_and_gate_and_can_be_undone(desk):
    run = await desk.play(Script(PART), autonomy="ask", limits=ONE_ROUND)
    command = EditPlan(edits=(edit.DropNode(node="n1", reason=""),))
    assert impact(run.state(), command).interrupts == "n1"
    await desk.go_on(run, command)
    assert (run.summary().gates, run.summary().reason, list(desk.workspace.iterdir())) == ((), "budget", [])

    await desk.go_on(run, EditPlan(edits=(edit.Undo(),)))
    assert run.state().plan.status("n1") == "open"


async def test_do_this_next_binds_the_manager_s_next_contract(desk):
    other = ("assign", {"goal": "Make part 3", "criteria": ["x"]})
    wanted = ("assign", {"goal": "Make part 3", "criteria": ["x"], "node": "n2"})
    run = await desk.play(Script(PART, [other, wanted], Round()), limits=ONE_ROUND)
    await desk.go_on(run, EditPlan(edits=(edit.AddNode(title="Urgent"), edit.DoNext(node="n2"))))
    await desk.go_on(run, more_rounds(2))

    assert "The person wants n2 next" in desk.seen("manager")[2].results[0]
    assert (run.state().plan.status("n2"), run.state().plan.first) == ("verified", None)


def test_a_manager_s_edit_that_races_the_person_s_is_rejected_and_the_manager_is_asked_again(desk):
    drop = ("update_plan", {"drop": [{"node": "n1", "reason": "Needless."}]})
    script, go = Script(PART, lambda seen: [] if "Renamed" in seen.opening else [drop]), threading.Event()
    script.before = lambda seen: go.wait(60) and None if "This is round 2" in seen.opening else None
    run = desk.start(script)
    until(lambda: len(desk.seen("manager")) == 2)
    base = run.state().plan.revision
    run.edit_plan(edit.EditNode(node="n1", title="Renamed"), base_revision=base)
    with pytest.raises(BadInput, match="changed while you were editing"):
        run.edit_plan(edit.EditNode(node="n1", title="From a stale window"), base_revision=base)
    go.set()

    assert (run.wait().status, run.summary().round) == ("verified", 2)
    assert [call.outcome for call in events(run, "tool_finished") if call.tool == "update_plan"] == ["denied"]
    assert (run.state().plan.nodes["n1"].title, run.state().plan.status("n1")) == ("Renamed", "verified")


async def test_overruled_work_reads_accepted_and_never_verified(desk):
    run = await desk.play(Script(Round(check="false")), limits=ONE_ROUND)
    await desk.go_on(run, Overrule(node="n1", reason="Good enough."))
    await desk.go_on(run, more_rounds(2))

    answer = run.state().ended.answer
    assert (run.state().plan.status("n1"), run.summary().nodes_verified, answer.verified) == ("accepted", 0, ())
    assert "Good enough." in answer.caveats[0] and "Good enough." in desk.seen("auditor")[-1].opening


async def test_accepting_a_failed_closing_audit_ends_the_run_unverified(desk):
    script = Script()
    script.closing = Round(met=False)
    run = await desk.play(script, limits=ONE_ROUND)
    await desk.go_on(run, Overrule(node=None, reason="I checked."))

    assert run.summary().status == "stopped" and run.summary().detail.startswith("Accepted by you, not verified")


@pytest.mark.parametrize(
    "command", [Overrule(node="n1", reason="It is wrong."), Retract(fact="f1", reason="It is wrong.")]
)
async def test_rejected_work_and_retracted_facts_stop_counting(desk, command):
    run = await desk.play(Script(PART), limits=ONE_ROUND)
    await desk.go_on(run, command)
    await desk.go_on(run, more_rounds(2))

    opening = desk.seen("manager")[1].opening
    assert "# Verified facts\n(none yet)" in opening and "It is wrong." in opening
    assert run.summary().nodes_verified == 0


async def test_a_constraint_added_in_mid_turn_is_in_every_later_call_and_in_the_closing_audit(desk):
    run = await desk.play(Script(PART), autonomy="ask")
    before = len(desk.server.requests)
    await desk.go_on(run, Constrain(text="No tabs."))
    await desk.go_on(run, Approve())

    assert all("No tabs." in seen.text for seen in desk.server.requests[before:])
    assert "[c2] This constraint is kept: No tabs." in desk.seen("auditor")[-1].opening
