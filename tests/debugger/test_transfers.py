import pytest

from tests.support.runs import Round, Script, shell, until, write
from workbench.client.forks import transfers
from workbench.client.forks.forking import ForkSpec
from workbench.core import commands as c
from workbench.core.errors import BadInput


def texts(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def after(run, tool):
    return next(record.seq for record in run.log.records(kinds=["tool_finished"]) if record.event.tool == tool)


async def test_a_rewind_previews_keeps_the_persons_work_goes_on_and_can_be_undone(desk):
    steps = [
        write("a"),
        shell("echo 2 > a; echo b > b; echo c > c; mkdir -p d/node_modules; echo m > d/node_modules/m"),
    ]
    run = await desk.play(Script(Round(steps)))
    (desk.workspace / "c").write_text("edited\n")
    (desk.workspace / "mine").write_text("mine\n")
    before = texts(desk.workspace)

    preview = transfers.rewind(run, after(run, "write_file"), preview=True)
    assert (texts(desk.workspace), len(desk.workbench.runs())) == (before, 1)
    assert "-2\n+x" in preview.diff and [conflict[:2] for conflict in preview.conflicts] == ["c:"]
    done = transfers.rewind(run, after(run, "write_file"))
    assert (done.changes, done.conflicts) == (preview.changes, preview.conflicts)
    assert texts(desk.workspace) == {"a": "x\n", "c": "edited\n", "mine": "mine\n", "d/node_modules/m": "m\n"}
    child = desk.workbench.run(done.run)
    assert (child.summary().reason, child.summary().workspace) == ("paused", str(desk.workspace))

    desk.workbench.delete(child.fork().id)  # frees every object that nothing names
    transfers.undo(child)
    assert texts(desk.workspace) == before
    with pytest.raises(BadInput, match="no rewind or apply"):
        transfers.undo(run)
    assert (await desk.go_on(child, c.Resume())).summary().status == "verified"


async def test_applying_a_fork_replaces_the_parents_later_work_and_keeps_the_persons(desk):
    (desk.workspace / "notes").write_text("1\n2\n3\n4\n")
    script = Script(Round([write("shared"), write("answer", "parent\n"), write("stray")]))
    parent = await desk.play(script)
    script.rounds = [Round([write("shared"), write("answer", "fork\n"), shell("sed -i s/1/one/ notes; touch both")])]
    fork = await desk.go_on(parent.fork(ForkSpec(at=after(parent, "write_file"))), c.Resume())
    (desk.workspace / "notes").write_text("1\n2\n3\nfour\n")
    (desk.workspace / "both").write_text("mine\n")
    (desk.root / "my project-fork" / "late").write_text("typed in the fork\n")
    before = texts(desk.workspace)

    assert [conflict[:5] for conflict in transfers.apply(fork).conflicts] == ["both:"]
    assert texts(desk.workspace) == {
        "shared": "x\n",
        "answer": "fork\n",
        "notes": "one\n2\n3\nfour\n",
        "both": "mine\n",
        "late": "typed in the fork\n",
    }
    (desk.workspace / "since").write_text("since\n")
    transfers.undo(fork)
    assert texts(desk.workspace) == before | {"since": "since\n"}
    with pytest.raises(BadInput, match="nothing to apply"):
        transfers.apply(parent)


async def test_a_run_in_a_copy_is_applied_but_not_while_another_works_in_the_original(desk):
    copy = await desk.play(Script(Round([write("a")])), copy=True)
    busy = desk.start(Script(Round([shell("touch started; sleep 100")])))
    until((desk.workspace / "started").exists)
    with pytest.raises(BadInput, match=f"{busy.id} is working"):
        transfers.apply(copy)
    busy.stop()
    transfers.apply(copy)
    assert sorted(texts(desk.workspace)) == ["a", "started"]


async def test_applying_a_fork_of_a_fork_from_before_they_parted_replaces_the_first_runs_work(desk):
    parent = await desk.play(Script(Round([write("shared"), shell("touch second"), shell("touch third")])))
    middle = parent.fork(ForkSpec(at=after(parent, "shell")))
    with pytest.raises(BadInput, match="overlaps"):
        middle.fork(ForkSpec(at=after(parent, "write_file"), into=f"{middle.summary().workspace}/inner"))
    transfers.apply(middle.fork(ForkSpec(at=after(parent, "write_file"))))
    assert texts(desk.workspace) == {"shared": "x\n"}


async def test_a_copy_is_applied_again_after_more_work_and_after_the_person_took_it_back(desk):
    copy = await desk.play(Script(Round([write("a", "1")])), copy=True)
    for text in ("1", "2", "3"):
        (desk.root / "my project-copy" / "a").write_text(text)
        assert (transfers.apply(copy).conflicts, texts(desk.workspace)) == ((), {"a": text})
    (desk.workspace / "a").unlink()
    assert (transfers.apply(copy).conflicts, texts(desk.workspace)) == ((), {"a": "3"})
