import errno
import os

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.systems import needs_links, needs_pipes
from tests.tools.desk import KEY, Desk
from workbench.tools import disk
from workbench.tools.editing import edit


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(params=["unnamed", "named"])
def either_kind_of_temporary_file(request, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1", "cp1252"])
async def test_an_edit_keeps_the_encoding_line_ends_and_mode(desk, encoding):
    path = desk.put("a", "café\r\none\r\ntwo\r\nlast".encode(encoding))
    path.chmod(0o751)
    mode = path.stat().st_mode
    assert await desk.text("edit_file", path="a", old="one\ntwo", new="un\nthé\ntrois") == "Edited a at line 2."
    assert path.read_bytes() == "café\r\nun\r\nthé\r\ntrois\r\nlast".encode(encoding)
    assert (path.stat().st_mode, os.listdir(desk.root)) == (mode, ["a"])


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", b"A\r\nb\nc\r\nD\n"),
        (b"a\nb\r\nc\n", "b", "b\nx", b"a\nb\r\nx\r\nc\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\r\nb\r\nc", "\nb", "", b"a\r\nc"),
        (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
        (b"a\rb\r", "b", "x\ny", b"a\rx\ry\r"),
        (b"\x81\xe9 a", "a", "b", b"\x81\xe9 b"),
        (b"\xc3\xa9\xc3\xa9\xff a", "a", "é", b"\xc3\xa9\xc3\xa9\xff \xc3\xa9"),
    ],
)
def test_an_edit_changes_only_the_bytes_that_it_names(before, old, new, after):
    assert edit(before, old, new, every=False).data == after


text = st.text("ab\n", max_size=12)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(text, text, text, text, st.sampled_from(["\n", "\r\n"]))
def test_an_edit_is_a_plain_replacement_under_either_line_end(head, old, tail, new, end):
    assume(old and old != new)
    plain = f"{head}{old}{tail}\n"
    edited = edit(plain.replace("\n", end).encode(), old, new, every=True)
    assert (edited.data.decode(), edited.matches) == (plain.replace(old, new).replace("\n", end), plain.count(old))


@pytest.mark.parametrize(
    ("content", "old", "new", "advice"),
    [
        (b"x\ny\nx\n", "x", "z", "matches 2 places (lines 1, 3)"),
        (b"aaa", "aa", "b", "matches 2 places"),
        (b"if a:\n\treturn 1\n", "    return 1", "x", "spaces or tabs from the text at line 2:\n\treturn 1"),
        (b"a\nlimit = 2000\n", "limit = 1", "limit = 2000", "`new` is already at line 2"),
        (b"a\ndef area():\n  x\n", "def area():\n  y", "z", "nearest is the text at line 2:\ndef area():\n  x"),
        (b"a\n", "b", "c", "Read the file again"),
        (b"caf\xe9\n", "caf", "→", "Windows-1252, which cannot hold '→' (U+2192)"),
        (b"a\n", "a", "\ud800", "cannot hold"),
        (b"a\n", "", "b", "`old` is empty"),
        (b"a\n", "a", "a", "are the same"),
        (b"a\0\1", "a", "b", "binary file"),
        (f"key = {KEY}\n".encode(), "key = [key hidden]", "b", "stands for a secret"),
    ],
    ids=range(12),
)
async def test_a_refused_edit_changes_nothing_and_says_how_to_mend_it(desk, content, old, new, advice):
    path = desk.put("a", content)
    result = await desk.call("edit_file", path="a", old=old, new=new)
    assert advice in result.text
    assert result.outcome in ("error", "invalid")
    assert path.read_bytes() == content


async def test_all_replaces_every_match_each_with_its_own_line_ends(desk):
    path = desk.put("a", "x\r\nx\n")
    assert await desk.text("edit_file", path="a", old="x", new="1\n2", all=True) == (
        "Edited a in 2 places, the first at line 1."
    )
    assert path.read_bytes() == b"1\r\n2\r\n1\n2\n"


async def test_a_write_creates_folders_and_gives_the_usual_mode(desk, either_kind_of_temporary_file):
    assert await desk.text("write_file", path="a/b/c", content="é\r\n") == "Wrote a/b/c (4 bytes)."
    path = desk.root / "a/b/c"
    assert (path.read_bytes(), os.listdir(path.parent)) == ("é\r\n".encode(), ["c"])
    assert path.stat().st_mode == desk.put("usual", "").stat().st_mode


async def test_a_write_is_atomic_keeps_mode_and_link_and_tells_of_a_new_format(desk, either_kind_of_temporary_file):
    path = desk.put("run.sh", "old\r\n")
    path.chmod(0o755)
    (desk.root / "link").symlink_to("run.sh")
    with path.open("rb") as reader:
        text = await desk.text("write_file", path="link", content="new\n")
        assert reader.read() == b"old\r\n"
    assert text == "Replaced link (4 bytes). It had CRLF line ends, and now has LF."
    assert (path.read_text(), path.stat().st_mode & 0o777, (desk.root / "link").is_symlink()) == ("new\n", 0o755, True)


async def test_a_failed_write_leaves_the_old_file_and_no_other(desk, monkeypatch, either_kind_of_temporary_file):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = desk.put("a", "old")
    monkeypatch.setattr(os, "fsync", full)
    assert await desk.text("write_file", path="a", content="new") == "Cannot write a: No space left on device."
    assert (path.read_text(), os.listdir(desk.root)) == ("old", ["a"])


@pytest.mark.parametrize(("path", "cause"), [("pipe", "not a regular"), (".", "is a folder"), ("new/", "a slash")])
@needs_pipes
async def test_only_regular_files_are_written(desk, path, cause):
    os.mkfifo(desk.root / "pipe")
    assert cause in await desk.text("write_file", path=path, content="x")
    assert os.listdir(desk.root) == ["pipe"]


async def test_writing_back_a_hidden_key_does_not_destroy_it(desk):
    path = desk.put(".env", f"KEY={KEY}\n")
    result = await desk.call("write_file", path=".env", content=await desk.text("read_file", path=".env") + "A=1\n")
    assert (result.outcome, path.read_text()) == ("error", f"KEY={KEY}\n")


@needs_links
def test_a_folder_that_became_a_link_after_it_was_resolved_leads_nowhere(desk):
    outside = desk.put("../outside/a", "outside")
    (desk.root / "src").symlink_to(outside.parent)
    with pytest.raises(OSError):
        disk.replace(desk.root / "src/a", b"new")
    with pytest.raises(OSError):
        disk.open_regular(desk.root / "src/a")
    assert outside.read_text() == "outside"
