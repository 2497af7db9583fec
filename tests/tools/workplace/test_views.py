import asyncio

import pytest

from tests.support.rig import CONFINED, MACHINES, VIEWED, put, until
from workbench.core.config import Limits
from workbench.core.messages import ToolCall

viewed = pytest.mark.parametrize("machine", VIEWED)


@viewed
async def test_the_auditor_changes_neither_the_folder_nor_scratch_nor_a_check(rig):
    put(rig.workspace / "part.txt", "real\n")
    put(rig.workspace / "node_modules/dep.js", "real\n")
    await rig.says("echo real > $TMPDIR/note")
    view = await rig.view()
    await rig.says("for f in part.txt node_modules/dep.js $TMPDIR/note extra; do echo meddled > $f; done", view)
    assert await rig.says("cat part.txt node_modules/dep.js $TMPDIR/note", view) == "meddled\nmeddled\nmeddled"
    assert (
        await rig.says("cat part.txt node_modules/dep.js $TMPDIR/note; ls") == "real\n" * 3 + "node_modules\npart.txt"
    )
    check = await rig.check("cat part.txt node_modules/dep.js; test ! -e extra -a ! -e $TMPDIR/note")
    assert (check.outcome, check.output) == ("passed", "real\nreal\n")
    assert await rig.says("cat extra", view) == "meddled"
    assert await rig.says("cat part.txt; test ! -e extra", await rig.view("next")) == "real"


@viewed
async def test_the_auditors_file_tools_read_its_view_and_never_the_real_folder(rig):
    for name in ("kept.txt", "gone.txt", "remade/old.txt", "merged/old.txt", "node_modules/dep.js"):
        put(rig.workspace / name, "audited\n")
    view = await rig.view()
    put(rig.workspace / "kept.txt", "typed later\n")
    await rig.says(
        "rm -r gone.txt remade; mkdir remade; echo own | tee remade/new merged/new $TMPDIR/t; ln -s $TMPDIR/t l", view
    )

    async def read(path):
        result = await rig.call("read_file", view, path=path)
        return result.text.strip() if result.outcome == "ok" else result.outcome

    for path in ("kept.txt", f"{rig.workspace}/kept.txt", "merged/old.txt", "node_modules/dep.js"):
        assert await read(path) == "audited"
    assert [await read(path) for path in ("remade/new", "l", "gone.txt", "remade/old.txt")] == ["own"] * 2 + [
        "error"
    ] * 2
    assert "old.txt" in await read("merged") and "new" in await read("merged")
    assert "old.txt" not in await read("remade") and "gone.txt" not in await read(".")


@pytest.mark.parametrize("machine", CONFINED)
async def test_a_view_is_at_the_workspaces_own_path(rig):
    assert await rig.says("pwd -P", await rig.view()) == str(rig.workspace)


@viewed
async def test_checks_see_their_own_snapshot_and_no_other_checks_writes(rig):
    put(rig.workspace / "state", "old\n")
    old = await rig.view("old")
    await rig.says("cat state", old)
    put(rig.workspace / "state", "new\n")
    new = await rig.view("new")
    command = "cat state; mkdir marker $TMPDIR/marker"
    results = await asyncio.gather(*(rig.place.run_check(command, view.tree) for view in (old, new, old, new)))
    assert [(result.outcome, result.output) for result in results] == [("passed", "old\n"), ("passed", "new\n")] * 2
    assert await rig.says("cat state", old) == "old"


async def test_an_auditor_with_no_view_still_cannot_change_the_folder(rig):
    await rig.open()
    result = await rig.place.run_tool("auditor", ToolCall(id="c", name="shell", arguments={"command": "touch a"}), None)
    assert result.outcome == "ok" and list(rig.workspace.iterdir()) == []


async def test_a_restarted_worker_shows_the_live_folders_at_once(rig):
    put(rig.workspace / "web/node_modules/dep.js")
    view = await rig.view()
    await rig.open()
    assert (await rig.place.run_check("test -f web/node_modules/dep.js", view.tree)).passed


@viewed
async def test_a_live_folder_is_left_out_where_the_snapshot_has_a_link(rig):
    (rig.workspace / "web").symlink_to(rig.user)
    old = await rig.view()
    (rig.workspace / "web").unlink()
    put(rig.workspace / "web/node_modules/dep.js")
    await rig.view()
    assert (await rig.place.run_check("test -L web -a ! -e web/node_modules", old.tree)).passed
    assert list(rig.user.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "outcome", "code"),
    [
        ("false | true", "passed", 0),
        ("yes | head -1", "passed", 0),
        ("pgrep -f no-such-server", "failed", 1),
        ("grep x absent.txt", "failed", 2),
        ("echo 'syntax error'; exit 2", "failed", 2),
        ("kill -9 $$", "failed", 137),
        ("if true; then", "error", 2),
        ("no-such-program", "error", 127),
        ("/", "error", 126),
        ("", "error", None),
        ("true\0", "error", None),
    ],
)
async def test_a_check_is_an_error_only_when_it_cannot_start(rig, command, outcome, code):
    result = await rig.check(command)
    assert (result.outcome, result.exit_code) == (outcome, code)


async def test_a_check_times_out(rig):
    await rig.open(limits=Limits(check_seconds=0.3))
    assert (await rig.check(rig.nap)).outcome == "timeout"
    assert rig.nappers() == []


async def test_a_cancelled_check_leaves_nothing_for_the_next(rig):
    check = asyncio.create_task(rig.check(f"touch marker; {rig.nap}"))
    await until(rig.nappers)
    check.cancel()
    await asyncio.wait([check])
    assert rig.nappers() == [] and (await rig.check("test ! -e marker")).passed


async def test_a_checks_long_output_is_an_excerpt_of_a_stored_whole(rig):
    result = await rig.check("seq 5000")
    assert 3000 <= len(result.output) < 3200 and result.output.endswith("5000\n")
    assert rig.objects.get(result.output_ref).count(b"\n") == 5000


@pytest.mark.parametrize(
    ("machine", "level", "words"),
    list(
        zip(
            MACHINES,
            ("sandbox", "sandbox", "copy", "off"),
            ("throw-away", "0.11", "user namespaces", "live"),
            strict=True,
        )
    ),
)
async def test_the_protection_says_what_is_in_force(rig, level, words):
    await rig.open()
    assert rig.protection.level == level and words in rig.protection.detail
