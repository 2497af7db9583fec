import pytest

from tests.support.runs import Round, Script, ask, write
from tests.survival.processes import Barrier, alive
from workbench.core.errors import BadInput


def stored(desk):
    return {path: path.read_bytes() for path in desk.home.objects.glob("??/*")}


async def test_deleting_a_run_frees_its_objects_and_keeps_those_that_another_needs(desk):
    (desk.root / "other").mkdir()
    kept = await desk.play(Script(Round([write("a.txt", "shared\n")])))
    needed = stored(desk)
    steps = [write("b.txt", "shared\n"), write("c.txt", "its own\n")]
    doomed = await desk.play(Script(Round(steps)), workspace=desk.root / "other")
    own = [content for path, content in stored(desk).items() if path not in needed]
    assert b"its own\n" in own

    assert desk.workbench.delete(doomed.id) == sum(map(len, own))

    assert stored(desk) == needed
    assert ([summary.id for summary in desk.workbench.runs()], desk.home.run(doomed.id).exists()) == ([kept.id], False)
    assert (desk.root / "other" / "c.txt").read_text() == "its own\n"
    desk.workbench.delete(kept.id)
    assert stored(desk) == {}


async def test_a_damaged_run_can_be_deleted_and_until_then_nothing_that_it_may_need_is_freed(desk):
    damaged, other = await desk.play(Script(Round([write("a.txt")]))), await desk.play(Script())
    damaged.close()
    desk.home.log(damaged.id).with_suffix(".db-wal").unlink(missing_ok=True)
    desk.home.log(damaged.id).write_text("not a database" * 100)
    before = stored(desk)

    done = desk.cli("delete", other.id)
    assert (done.returncode, "is deleted, but no space was freed" in done.stderr, stored(desk)) == (2, True, before)
    assert desk.workbench.delete(damaged.id) == sum(map(len, before.values()))


def test_a_run_is_not_deleted_while_it_starts_or_works_but_is_once_it_waits(desk):
    barrier = Barrier(Script(ask("Which?")), "manager")
    run = desk.start(barrier.script)
    for then in (barrier.reached, barrier.lift):
        with pytest.raises(BadInput, match=r"is working\. Stop it first"):
            desk.workbench.delete(run.id)
        then()
    lingering = run.wait().worker_pid

    desk.workbench.delete(run.id)

    assert (alive(lingering), desk.workbench.runs(), stored(desk)) == (False, [], {})
