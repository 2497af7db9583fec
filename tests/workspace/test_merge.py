import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.systems import needs_modes
from tests.workspace.folders import Project, describe
from workbench.core.results import FileChange
from workbench.workspace.changes.merge import carry, reverse
from workbench.workspace.changes.rollback import roll_back
from workbench.workspace.snapshotting.trees import find, read_file, walk


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, large_file_bytes=1000)


def only(project, files):
    shutil.rmtree(project.root)
    project.root.mkdir()
    return project.take(files)


def merged(project, base, wanted, current, git=False):
    trees = [only(project, files) for files in (base, wanted, current)]
    result = carry(project.objects, [trees[:2]], trees[2], git=git)
    files = {path: project.objects.get(e.ref) for path, e in walk(project.objects, result.tree) if e.kind == "file"}
    return files, list(result.conflicts)


def test_a_change_is_carried_over_beside_what_else_changed(project):
    base = only(project, {"edited": "1", "gone/a": "a", "theirs": "1"})
    wanted = only(project, {"edited": "2", "new/b": "b", "theirs": "1"})
    current = only(project, {"edited": "1", "gone/a": "a", "theirs": "2"})
    result = carry(project.objects, [(base, wanted)], current, git=False)
    assert (result.tree, result.conflicts) == (only(project, {"edited": "2", "new/b": "b", "theirs": "2"}), ())
    changes = {"edited": "modified", "gone/a": "deleted", "new/b": "added"}
    assert result.changes == tuple(FileChange(path=path, change=change) for path, change in changes.items())


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_merged_with_their_encoding_and_ends(project, codec, end):
    def text(first, last):
        return {"a": end.join([first, "café", "b", last]).encode(codec)}

    assert merged(project, text("1", "9"), text("één", "9"), text("1", "nü")) == (text("één", "nü"), [])


@pytest.mark.parametrize(
    ("base", "wanted", "current", "why"),
    [
        (b"a\nb\n", b"x\nb\n", b"y\nb\n", "same or neighbouring lines"),
        (b"a\nb\n", b"x\nb\n", b"a\ny\n", "same or neighbouring lines"),
        (b"a\na\n", b"a\na\na\n", b"p\na\na\na\n", "same or neighbouring lines"),
        (b"\0\1\n\n\n1", b"\0\2\n\n\n1", b"\0\1\n\n\n2", "binary"),
        (b"a\nb\nc\n", "é\nb\nc\n".encode(), "a\nb\né\n".encode("cp1252"), "encoding"),
        (b"a", None, b"b", "changed since"),
        (b"a", b"b", None, "deleted since"),
        (None, b"a", b"b", "created since"),
    ],
)
def test_a_conflicted_file_is_left_exactly_as_it_is(project, base, wanted, current, why):
    sides = [{} if data is None else {"f": data} for data in (base, wanted, current)]
    files, (conflict,) = merged(project, *sides)
    assert files == sides[2] and conflict.startswith("f: ") and why in conflict


@needs_modes
def test_a_mode_and_the_bytes_are_merged_apart(project):
    base, wanted = project.take({"run": "1"}), project.take({"run": "2"})
    (project.root / "run").chmod(0o700)
    tree = carry(project.objects, [(base, wanted)], project.take({"run": "1"}), git=False).tree
    assert (find(project.objects, tree, "run").mode, read_file(project.objects, tree, "run")) == (0o700, b"2")


def test_a_folder_stays_for_what_someone_else_put_in_it(project):
    assert merged(project, {"d/a": "a"}, {}, {"d/a": "a", "d/b": "b"}) == ({"d/b": b"b"}, [])
    assert merged(project, {"d/a": "a"}, {"d": "d"}, {"d/a": "a"}) == ({"d": b"d"}, [])
    files, (conflict,) = merged(project, {"d/a": "a"}, {"d": "d"}, {"d/a": "a", "d/b": "b"})
    assert files == {"d/a": b"a", "d/b": b"b"} and conflict.startswith("d: ")


def test_a_repository_is_left_alone_or_taken_whole(project):
    base, wanted = {"in/.git/a": b"1", "in/.git/b": b"1"}, {"in/.git/a": b"2", "in/.git/b": b"1"}
    assert merged(project, base, wanted, base) == merged(project, base, {}, base) == (base, [])
    assert merged(project, base, wanted, base, git=True) == (wanted, [])
    current = base | {"in/.git/b": b"2"}
    files, (conflict,) = merged(project, base, wanted, current, git=True)
    assert files == current and conflict.startswith("in/.git: the repository has changed")


def test_a_repository_with_a_pack_too_large_to_store_is_not_torn(project):
    before = project.take({".git/HEAD": "1"})
    after = project.take({".git/HEAD": "2", ".git/pack": "x" * 2000})
    result = reverse(project.objects, [(before, after)], after, git=True)
    assert (result.tree, result.conflicts) == (after, (".git: the repository has files that no snapshot holds",))


def test_what_no_snapshot_holds_is_neither_deleted_nor_overwritten(project):
    before = project.take({"grown": "small", "lost": "x" * 2000})
    (project.root / "lost").unlink()
    after = project.take({"grown": "x" * 2000, "d/big": "x" * 2000, "d/node_modules/m": "m", "d/a": "a"})
    result = roll_back(project.objects, project.snapshotter, project.root, [(before, after)], git=False)
    assert [conflict.partition(":")[0] for conflict in result.conflicts] == ["d/big", "grown", "lost"]
    assert sorted(describe(project.root)) == ["d", "d/big", "d/node_modules", "d/node_modules/m", "grown"]
    assert (project.root / "grown").read_text() == "x" * 2000


def test_a_folder_that_only_came_into_view_is_not_taken_for_new(project):
    before = project.take({"Cargo.toml": "", "target/mine": "kept"})
    (project.root / "Cargo.toml").unlink()
    after = project.take()
    result = reverse(project.objects, [(before, after)], after, git=False)
    assert read_file(project.objects, result.tree, "target/mine") == b"kept"


def test_a_conflict_in_an_early_step_keeps_the_later_steps_of_that_file_too(project):
    trees = [project.take({"f": text}) for text in ("a\nb\nc\n", "agent\nb\nc\n", "mine\nb\nc\n", "mine\nb\nagent\n")]
    result = reverse(project.objects, [(trees[0], trees[1]), (trees[2], trees[3])], trees[3], git=False)
    assert (result.tree, len(result.conflicts)) == (trees[3], 1)


def test_steps_that_cancel_out_conflict_with_nothing(project):
    steps = [(project.take({"f": "1"}), project.take({"f": "2"})), (project.take({"g": ""}), project.take({"f": "1"}))]
    current = project.take({"f": "mine"})
    result = reverse(project.objects, steps, current, git=False)
    assert (result.tree, result.conflicts) == (current, ())


PATHS = ("a", "d/b", "d/e/c", "new/f")
ACTS = st.tuples(
    st.sampled_from(("agent", "person")),
    st.sampled_from(PATHS),
    st.sampled_from(("set", "set", "insert", "cut", "remove")),
    st.integers(0, 11),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(ACTS, min_size=2, max_size=10))
def test_reversing_the_agents_steps_keeps_every_change_of_the_persons(acts):
    with tempfile.TemporaryDirectory() as base:
        project = Project(Path(base).resolve())
        tree = project.take({path: "".join(f"first {n}\n" for n in range(12)) for path in PATHS[:3]})

        def lines(path):
            return (project.root / path).read_text().splitlines() if (project.root / path).exists() else []

        # Every line is unique, so sets say what each file must have: the first lines, and the person's changes.
        expected = {path: set(lines(path)) for path in PATHS}
        steps, touched = [], {path: set() for path in PATHS}
        for number, (who, path, act, at) in enumerate(acts):
            was, now = lines(path), lines(path)
            now[at : at + (act != "insert")] = [] if act == "cut" else [f"{who} {number}"]
            if act == "remove":
                (project.root / path).unlink(missing_ok=True)
            else:
                project.write({path: "".join(f"{line}\n" for line in now)})
            before, tree = tree, project.take()
            touched[path].add(who)
            if who == "agent":
                steps.append((before, tree))
            else:
                expected[path] = expected[path] - (set(was) - set(lines(path))) | (set(lines(path)) - set(was))

        present = {path: lines(path) for path in PATHS}
        result = roll_back(project.objects, project.snapshotter, project.root, steps, git=False)
        conflicted = {conflict.partition(":")[0] for conflict in result.conflicts}
        for path in PATHS:
            if path in conflicted:
                assert lines(path) == present[path] and touched[path] == {"agent", "person"}
            else:
                assert sorted(lines(path)) == sorted(expected[path])
        again = roll_back(project.objects, project.snapshotter, project.root, steps, git=False)
        assert (again.tree, again.changes) == (result.tree, ())
        project.objects.leases.release()
