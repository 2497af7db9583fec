from workbench.core import events as e
from workbench.core.config import Limits
from workbench.core.gates import Gate
from workbench.core.plan_edits import EditNode
from workbench.core.policy.rules import Rule
from workbench.core.results import FileChange

PUSH = Gate(id="g1", kind="call", why="It pushes.", subject="git push", role="executor", tool="shell")
RULE = Rule(effect="allow", pattern="make *")
CONTROLS = e.ControlsChanged(autonomy="full", reviews=(), away_seconds=None, rules=(RULE,), protect=())


def answered(answer, **more):
    return e.GateAnswered(gate="g1", subject="git push", answer=answer, **more)


BY_THE_PERSON = [
    (answered("approved", outside=True), "You approved g1  git push  outside the sandbox"),
    (answered("approved", arguments={"command": "ls"}), 'You edited and approved g1  git push\n{\n  "command": "ls"'),
    (answered("denied", reason="Not yet."), "You denied g1  git push\nNot yet."),
    (CONTROLS, "You changed the controls\nAutonomy: guarded → full\nAdded to the run: allow make *"),
    (CONTROLS.model_copy(update={"rules": ()}), "You changed the controls\nRemoved from the run: allow make *"),
    (e.LimitsChanged(limits=Limits(max_rounds=9)), "You set the caps: 9 rounds"),
    (e.RunResumed(), "You resumed the run"),
    (e.GuidanceGiven(id="s1", text="Use tabs."), "Your guidance s1\nUse tabs."),
    (e.GuidanceWithdrawn(id="s1", text="Use tabs."), "You withdrew s1"),
    (e.ConstraintAdded(text="No new files."), "You added a constraint\nNo new files."),
    (e.PlanEdited(edits=(EditNode(node="n1", title="Better"),)), "You changed the plan"),
    (e.VerdictOverruled(node="n1", accepted=True, reason="Fine."), "n1 accepted by you\nFine."),
    (e.FactRetracted(fact="f1", text="It adds", reason="Wrong."), "You retracted f1: It adds\nWrong."),
    (
        e.FilesRolledBack(number=2, tree="t", conflicts=("a.py",)),
        "You rolled round 2 back: 0 files\nLeft as it is: a.py",
    ),
]
BY_THE_HARNESS = [
    (e.GateOpened(gate=PUSH), "The executor wants to run a command  git push  gate g1"),
    (answered("deferred"), "Deferred while you were away: g1"),
    (answered("lifted"), "No longer asked"),
    (e.RunResumed(), "The run went on by itself"),
    (e.RulesRead(unvetted=(RULE,)), "0 in force, 1 not trusted yet"),
    (e.ContractWithdrawn(node="n1", reason="It was edited."), "The contract for n1 is withdrawn\nIt was edited."),
    (
        e.SnapshotTaken(cause="call", changed=1, changes=(FileChange(path="a", change="added"),)),
        "between calls, by you",
    ),
    (e.StallNoted(text="Change the approach."), "Told the manager\nChange the approach."),
    (e.ExecutorEscalated(model="openai:big", why="It loops."), "openai:big takes over as the executor\nIt loops."),
]


def test_each_steering_event_has_a_row_that_says_whose_act_it_was(stage):
    for author, rows in (("person", BY_THE_PERSON), ("harness", BY_THE_HARNESS)):
        for event, words in rows:
            stage.move_to(stage.write(event, author=author))
            assert words in stage.text()
