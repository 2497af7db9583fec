import pytest

from tests.support.rig import KEY, MACHINES, put
from tests.workspace.folders import describe
from workbench.api.workplace import WorkplaceError
from workbench.core.messages import ToolCall


async def preview(rig, tool, **arguments):
    return await rig.place.preview(ToolCall(id="c", name=tool, arguments=arguments))


@pytest.mark.parametrize(
    ("tool", "arguments", "line"),
    [
        ("edit_file", {"path": "a.txt", "old": "two", "new": "2"}, "-two\n+2\n"),
        ("edit_file", {"path": "link", "old": "two", "new": "2"}, "+++ b/a.txt\n"),
        ("write_file", {"path": "a.txt", "content": "one\n"}, "-two"),
        ("write_file", {"path": "new/b.txt", "content": "b\n"}, "--- /dev/null\n+++ b/new/b.txt\n"),
    ],
)
async def test_a_preview_changes_nothing_and_is_the_diff_that_the_call_then_makes(rig, tool, arguments, line):
    put(rig.workspace / "a.txt", f"one\r\ntwo\r\n{KEY}\r\n")
    (rig.workspace / "link").symlink_to("a.txt")
    before, files = (await rig.view()).tree, describe(rig.workspace)
    shown = await preview(rig, tool, **arguments)
    assert line in shown and KEY not in shown
    assert describe(rig.workspace) == files
    await rig.call(tool, **arguments)
    assert shown == await rig.place.diff(before, (await rig.view()).tree, 10_000)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit_file", {"path": "a.txt", "old": "absent", "new": "2"}),
        ("edit_file", {"path": "missing", "old": "a", "new": "b"}),
        ("write_file", {"path": "a.txt/below", "content": ""}),
        ("write_file", {"path": "~/outside", "content": ""}),
        ("write_file", {"path": "a.txt"}),
    ],
)
async def test_the_preview_of_a_failing_call_gives_the_calls_own_reason(rig, tool, arguments):
    put(rig.workspace / "a.txt")
    await rig.open()
    shown = await preview(rig, tool, **arguments)
    assert shown == f"This call would fail. {(await rig.call(tool, **arguments)).text}"


async def test_other_tools_have_no_preview_and_an_idle_write_says_so(rig):
    put(rig.workspace / "a.txt")
    await rig.open()
    assert [await preview(rig, tool, command="touch b") for tool in ("shell", "unheard_of")] == ["", ""]
    assert await preview(rig, "write_file", path="a.txt", content="x\n") == "This call would leave a.txt as it is."


@pytest.mark.parametrize("machine", MACHINES)
async def test_a_path_is_located_where_its_links_lead(rig):
    put(rig.workspace / "tests/a.py")
    for name, target in {"near": "tests", "whole": rig.workspace / "tests", "far": rig.user, "loop": "loop"}.items():
        (rig.workspace / name).symlink_to(target)
    expected = {
        "near/a.py": "tests/a.py",
        "whole/new/b.py": "tests/new/b.py",
        f"{rig.workspace}/near/../c": "c",
        str(rig.workspace): ".",
        "far/x": f"{rig.user}/x",
        "~/x": f"{rig.user}/x",
        "../my project 2/x": f"{rig.workspace} 2/x",
        **dict.fromkeys(("loop", "", "a\0b", "\ud800")),
    }
    await rig.open()
    assert {path: await rig.place.locate(path) for path in expected} == expected


async def test_the_workplace_keeps_to_the_quota_that_it_is_given(rig):
    put(rig.workspace / "a.txt", "x" * 2000)
    (await rig.open()).set_quota(1000)
    with pytest.raises(WorkplaceError, match="quota of 1,000 bytes"):
        await rig.place.snapshot()
