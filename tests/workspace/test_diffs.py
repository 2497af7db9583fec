import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workspace.folders import Project
from workbench.workspace.changes.diffs import changes, diff, file_diff
from workbench.workspace.changes.linediff import hunks
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.trees import find


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def listed(project, before, after):
    return [f"{change.change} {change.path}" for change in changes(project.objects, before, after)]


def test_changes_name_files_links_and_modes_and_each_repository_once(project):
    before = project.take({".git/HEAD": "1", "edited": "1", "gone/a": "", "run.sh": "", "swapped/a": "", "same": ""})
    remove_tree(project.root / "gone")
    remove_tree(project.root / "swapped")
    (project.root / "swapped").symlink_to("same")
    (project.root / "run.sh").chmod(0o755)
    after = project.take({".git/HEAD": "2", ".git/a": "", "edited": "2", "lib/.git/HEAD": "", "node_modules/a": ""})
    assert listed(project, before, after) == [
        "modified .git",
        "modified edited",
        "deleted gone/a",
        "added lib/.git",
        "modified run.sh",
        "added swapped",
        "deleted swapped/a",
    ]
    text = diff(project.objects, before, after, 5000)
    assert "+++ b/.git\nThe repository's own data changed.\n" in text
    assert "to 755.\n" in text
    assert "Before: nothing. After: a link to same.\n" in text


def test_an_equal_subtree_is_never_read(project):
    before, after = project.take({"same/a": "", "b": "1"}), project.take({"b": "2"})
    ref = find(project.objects, before, "same").ref
    (project.objects.root / ref[:2] / ref[2:]).unlink()
    assert listed(project, before, after) == ["modified b"]


def test_an_odd_name_fits_json_and_still_finds_its_diff(project):
    before, after = project.take(), project.take({os.fsdecode(b"caf\xe9\n"): "hi\n"})
    [change] = changes(project.objects, before, after)
    assert change.model_dump_json() == '{"path":"caf\\\\xe9\\n","change":"added"}'
    assert file_diff(project.objects, before, after, change.path) == (
        "--- /dev/null\n+++ b/caf\\xe9\\n\n@@ -0,0 +1 @@\n+hi\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "body"),
    [
        (b"a\nb\n", b"a\nc", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n"),
        (b"caf\xe9\r\n", b"th\xe9\r\n", "@@ -1 +1 @@\n-café\n+thé\n"),
        (b"a\r\n", b"a\x1b\n", "@@ -1 +1 @@\n-a\\r\n+a\\x1b\n"),
        (b"\0\1", b"\0\1\2", "Before: a binary file, 2 bytes. After: a binary file, 3 bytes.\n"),
        (b"a\n", "a\n".encode("utf-16"), "Before: text, 2 bytes. After: UTF-16-LE text with a BOM, 6 bytes.\n"),
        (b"a", b"a" * 4_000_001, "Before: text, 1 byte. After: a file too large to compare, 4,000,001 bytes.\n"),
    ],
    ids=["text", "latin-1", "controls", "binary", "re-encoded", "huge"],
)
def test_a_files_diff_shows_what_changed(project, old, new, body):
    before, after = project.take({"f": old}), project.take({"f": new})
    assert file_diff(project.objects, before, after, "f") == f"--- a/f\n+++ b/f\n{body}"
    assert file_diff(project.objects, before, before, "f") == ""


def test_a_huge_repetitive_file_gives_a_bounded_diff(project):
    before, after = project.take({"f": "a\nb\n" * 100_000}), project.take({"f": "b\nb\na\n" * 60_000})
    text = file_diff(project.objects, before, after, "f", 1000)
    assert 900 < len(text) <= 1000
    assert text.endswith("left out …]\n")


def test_a_long_line_is_cut_between_words_so_that_no_half_of_a_key_shows(project):
    before, after = project.take(), project.take({"f": "a " * 995 + "sk-0123456789abcdef\n"})
    assert file_diff(project.objects, before, after, "f").endswith("a a [… 20 more characters]\n")


def test_a_generated_file_does_not_hide_the_edit_beside_it(project):
    before = project.take({"z.py": "old\n"})
    after = project.take({"a.lock": "".join(f"{n}\n" for n in range(9000)), "z.py": "new\n"})
    text = diff(project.objects, before, after, 2000)
    assert 1800 < len(text) <= 2000
    assert text.endswith("-old\n+new\n")


def test_a_diff_counts_the_files_that_it_leaves_out(project):
    text = diff(project.objects, project.take(), project.take({f"{n}": "x\n" for n in range(100)}), 1000)
    assert len(text) <= 1000
    assert text.endswith(f"[… {100 - text.count('+++')} more changed files left out …]\n")


lines = st.lists(st.sampled_from([f"{letter}\n" for letter in "aaabbcdefghijklm"]), max_size=40)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(lines, lines, lines, lines)
def test_applying_the_hunks_to_the_old_lines_gives_the_new(shared, first, second, third):
    old, new = first + shared + third, second + shared + first
    result, at = [], 0
    for line in hunks(old, new):
        if header := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(header[1]) - (not header[2])
            result, at = result + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            result.append(line[1:])
    assert result + old[at:] == new
