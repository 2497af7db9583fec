"""The person keeps working in the folder."""

from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell, write
from workbench.core.commands import Approve, RollBackRound
from workbench.core.config import Limits
from workbench.core.events import MOST_CHANGES

READ = ("read_file", {"path": "./a.txt"})


def typing(script, file, text, at_step):
    """The person saves the file while the executor's model is writing that step."""
    script.before = lambda seen: (
        file.write_text(text) and None if (seen.role, seen.steps) == ("executor", at_step) else None
    )


async def test_a_write_over_the_person_s_change_is_refused_until_the_file_is_read_again(desk):
    file = desk.workspace / "a.txt"
    file.write_text("one\n")
    script = Script(Round([READ, write("a.txt", "stale\n"), READ, write("a.txt", "mine\ntheirs\n")]))
    typing(script, file, "mine\n", 1)
    run = await desk.play(script)

    calls = [call for call in events(run, "tool_finished") if call.tool == "write_file"]
    assert [(call.outcome, call.changed) for call in calls] == [("denied", 0), ("ok", 1)]
    assert "The person changed these files meanwhile. Keep those changes: a.txt" in desk.seen("executor")[2].text
    assert "by the person or by a process left running\na.txt" in desk.seen("auditor")[0].opening
    assert "by the person: a.txt" in desk.seen("manager")[1].opening


async def test_a_file_that_is_read_after_the_person_s_change_can_be_written(desk):
    script = Script(Round([READ, write("a.txt")]))
    typing(script, desk.workspace / "a.txt", "mine\n", 0)
    await desk.play(script)

    assert (desk.workspace / "a.txt").read_text() == "x\n"


async def test_a_read_in_the_same_reply_does_not_let_a_write_through(desk):
    script = Script(Round([READ, Say(calls=[READ, write("a.txt")])]))
    typing(script, desk.workspace / "a.txt", "mine\n", 1)
    await desk.play(script)

    assert (desk.workspace / "a.txt").read_text() == "mine\n"


async def test_the_person_s_change_is_kept_among_more_changes_than_an_event_lists(desk):
    def switch_branch(seen):
        if (seen.role, seen.steps) == ("executor", 1):
            for name in ("a.txt", *map(str, range(MOST_CHANGES))):
                (desk.workspace / name).write_text("mine\n")

    script = Script(Round([READ, write("a.txt")]))
    script.before = switch_branch
    await desk.play(script)

    assert (desk.workspace / "a.txt").read_text() == "mine\n"


async def test_approving_a_gate_does_not_write_over_what_the_person_saved_meanwhile(desk):
    run = await desk.play(Script(Round([write("a.txt")])), autonomy="ask")
    (desk.workspace / "a.txt").write_text("mine\n")
    await desk.go_on(run, Approve())

    assert (desk.workspace / "a.txt").read_text() == "mine\n"


async def test_a_rollback_reverses_only_the_agent_s_changes_of_that_round_and_git_only_when_asked(desk):
    (desk.workspace / "old.txt").write_text("old\n")
    failing = Round([shell("rm old.txt; git init -q"), write("bad.txt"), write("shared.txt")], check="false")
    script = Script(Round([write("good.txt")]), failing)
    typing(script, desk.workspace / "notes.txt", "mine\n", 2)
    run = await desk.play(script, limits=Limits(max_rounds=2))
    (desk.workspace / "shared.txt").write_text("mine now\n")
    await desk.go_on(run, RollBackRound())

    (done,) = events(run, "files_rolled_back")
    assert sorted(path.name for path in desk.workspace.iterdir()) == [
        ".git",
        "good.txt",
        "notes.txt",
        "old.txt",
        "shared.txt",
    ]
    assert [conflict.split(":")[0] for conflict in done.conflicts] == ["shared.txt"]
    assert run.summary().reason == "budget" and "rolled back" in run.state().news[-1]
    await desk.go_on(run, RollBackRound(number=2, git=True))
    assert not (desk.workspace / ".git").exists()


async def test_work_in_a_copy_leaves_the_person_s_folder_alone(desk):
    (desk.workspace / "a.txt").write_text("mine\n")
    run = await desk.play(Script(Round([shell("echo theirs >> a.txt")])), copy=True)

    assert run.summary().workspace == f"{desk.workspace}-copy"
    assert (desk.root / "my project-copy" / "a.txt").read_text() == "mine\ntheirs\n"
    assert (desk.workspace / "a.txt").read_text() == "mine\n"
