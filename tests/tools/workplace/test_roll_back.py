import pytest

from tests.support.rig import put
from workbench.core.results import FileChange

COMMIT = "git add . && git -c user.name=A -c user.email=a@example.invalid commit -qm"


async def step(rig, command):
    before = (await rig.view()).tree
    await rig.says(command)
    return before, (await rig.view()).tree


async def test_a_rollback_undoes_the_calls_keeps_the_persons_edits_and_can_be_repeated(rig):
    file = put(rig.workspace / "a.txt", "one\ntwo\nthree\nfour\nfive\n")
    steps = [await step(rig, "sed -i s/one/1/ a.txt; mkdir made; touch made/b")]
    put(file, file.read_text().replace("three", "mine"))
    steps.append(await step(rig, "sed -i s/1/uno/ a.txt"))
    put(file, file.read_text().replace("five", "mine too"))
    result = await rig.place.roll_back(steps, git=False)
    assert file.read_text() == "one\ntwo\nmine\nfour\nmine too\n" and list(rig.workspace.iterdir()) == [file]
    assert result.changes == (FileChange(path="a.txt", change="modified"), FileChange(path="made/b", change="deleted"))
    assert (result.tree, result.conflicts) == ((await rig.view()).tree, ())
    again = await (await rig.open()).roll_back(steps, git=False)
    assert (again.tree, again.changes, again.conflicts) == (result.tree, (), ())


@pytest.mark.parametrize(("git", "log"), [(False, "two\none\n D b"), (True, "one")])
async def test_a_commit_is_undone_only_when_asked(rig, git, log):
    await rig.says(f"git init -q && touch a && {COMMIT} one")
    steps = [await step(rig, f"touch b && {COMMIT} two")]
    assert (await rig.place.roll_back(steps, git=git)).conflicts == ()
    assert await rig.says("git fsck --no-progress && git log --format=%s && git status --short") == log
