import os
import re

import pytest

from tests.support.systems import needs_pipes
from tests.tools.desk import KEY, Desk
from workbench.tools import search


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


async def test_matches_come_with_path_and_line_from_text_in_any_encoding(desk):
    desk.put("a.txt", "one\r\ncafé\r\n".encode("utf-16"))
    desk.put("binary", b"\0\1caf\xc3\xa9")
    desk.put("src/b.txt", "Café\n".encode("latin-1"))
    assert await desk.text("search", pattern="(?i)^café$") == "a.txt:2: café\nsrc/b.txt:1: Café"
    assert await desk.text("search", pattern="one", path="a.txt") == "a.txt:1: one"
    assert await desk.text("search", pattern="tea") == "No match in 2 text files."


async def test_repositories_and_rebuildable_folders_are_skipped_unless_named(desk):
    for name in (".git/a", "node_modules/a", "src/target/a", "target/CACHEDIR.TAG"):
        desk.put(name, "hit")
    assert await desk.text("search", pattern="hit") == "src/target/a:1: hit"
    assert await desk.text("search", pattern="hit", path="node_modules") == "node_modules/a:1: hit"


@pytest.mark.parametrize(
    ("glob", "found"),
    [
        ("*.py", ["a.py", "src/b.py"]),
        ("src/*", ["src/b.py", "src/c.ts"]),
        ("src/**/*.{ts,tsx}", ["src/c.ts", "src/ui/d.tsx"]),
        ("[!a].p?", ["src/b.py"]),
    ],
)
async def test_a_glob_narrows_the_files(desk, glob, found):
    for name in ("a.py", "src/b.py", "src/c.ts", "src/ui/d.tsx"):
        desk.put(name, "hit")
    assert await desk.text("search", pattern="hit", glob=glob) == "\n".join(f"{name}:1: hit" for name in found)


@needs_pipes
async def test_pipes_loops_and_links_that_lead_out_are_passed_over(desk):
    os.mkfifo(desk.root / "pipe")
    (desk.root / "here").symlink_to(".")
    (desk.root / "out").symlink_to(desk.put("../outside", "hit"))
    desk.put(os.fsdecode(b"z\xff"), "hit")
    assert await desk.text("search", pattern="hit") == (
        "z\\xff:1: hit\n[Not searched: 2 paths, unreadable or over 10,000,000 bytes.]"
    )


async def test_output_is_bounded_and_shows_the_match_in_a_long_line(desk):
    desk.put("a", ("x" * 5000 + "needle" + "y" * 5000 + "\n") * 300)
    text = await desk.text("search", pattern="needle")
    assert text.startswith(f"a:1: …{'x' * 80}needle{'y' * 154}…\n")
    assert text.endswith("[There are more matches. Narrow the pattern, path or glob.]")
    assert len(text) < 16_100


async def test_no_pattern_finds_a_part_of_a_key(desk):
    desk.put(".env", f"KEY={KEY}")
    assert await desk.text("search", pattern=KEY[:10]) == "No match in 1 text file."


async def test_a_catastrophic_pattern_ends_with_what_was_found(desk, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 1.0)
    desk.put("a", "aa\n" + "a" * 200 + "!")
    result = await desk.call("search", pattern=r"^(a|aa)+$")
    assert result.outcome == "timeout"
    assert result.text.startswith("a:1: aa\n[The search ran out of time.")


@pytest.mark.parametrize("pattern", ["call(", "*", "((a{1000}){1000}){1000}", "(" * 900 + ")" * 900], ids=range(4))
async def test_a_pattern_that_cannot_be_compiled_is_an_invalid_call(desk, pattern):
    assert (await desk.call("search", pattern=pattern)).outcome == "invalid"


@pytest.mark.parametrize("pattern", ["b$", r"^\s*b", r"b(?!\s)", r"\Ab", "^$", r"a\s+b", "[^a]$", "x*", r"b\s*+$"])
@pytest.mark.parametrize("last", ["", "\n"])
async def test_each_line_is_matched_alone(desk, pattern, last):
    lines = ["a", "", " b", "b", "a b c", "ab"]
    desk.put("f", "\n".join(lines) + last)
    expected = [f"f:{number}: {line}" for number, line in enumerate(lines, 1) if re.search(pattern, line)]
    assert await desk.text("search", pattern=pattern) == "\n".join(expected)


async def test_a_missing_path_says_so(desk):
    assert (await desk.text("search", pattern="a", path="nope")).startswith("Cannot search nope: it does not exist.")
