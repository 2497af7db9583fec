import pytest
from PySide6.QtCore import Qt

from workbench.ui.diff.lines import parse
from workbench.ui.diff.view import DiffView
from workbench.ui.theme import theme

DIFF = """\
--- a/query.sql
+++ b/query.sql
@@ -9,3 +9,3 @@
 select 1
--- an old comment
+++ no header
 from t
--- /dev/null
+++ b/logo.png
Before: nothing. After: a binary file, 12 bytes.
"""


@pytest.fixture
def view(qtbot):
    view = DiffView()
    qtbot.addWidget(view)
    view.resize(600, 400)
    view.show()
    return view


def shown(view):
    return [sheet.row.text() for _, _, sheet in view.strip.visible()]


def long_diff(lines):
    return f"--- /dev/null\n+++ b/a.py\n@@ -0,0 +1,{lines} @@\n" + "".join(f"+x = {n}\n" for n in range(1, lines + 1))


def test_lines_are_numbered_and_code_that_looks_like_a_header_is_not_one():
    query, logo = parse(DIFF)
    numbered = [(line.kind, line.old, line.new) for line in query.lines[1:]]
    assert numbered == [(" ", 9, 9), ("-", 10, 0), ("+", 0, 10), (" ", 11, 11)]
    assert (logo.path, logo.change, [line.kind for line in logo.lines]) == ("logo.png", "added", ["note"])


def test_a_hunk_that_was_cut_short_does_not_swallow_the_next_file():
    files = parse("--- a/a\n+++ b/a\n@@ -1,90 +1,90 @@\n-x\n[… left out …]\n" + DIFF)
    assert [file.path for file in files] == ["a", "query.sql", "logo.png"]


def test_added_and_removed_lines_have_their_colours(view):
    view.show_diff(DIFF)
    image = view.viewport().grab().toImage()
    colours = {sheet.row.text(): image.pixelColor(500, y + 5) for _, y, sheet in view.strip.visible()}
    assert colours["--- an old comment"] == theme().diff_removed
    assert colours["+++ no header"] == theme().diff_added
    assert colours[" from t"] == theme().surface


def test_everything_copied_is_the_diff_itself(view, qtbot):
    view.show_diff(DIFF)
    qtbot.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert view.selected_text() == DIFF.removesuffix("\n")


def test_a_large_diff_lays_out_only_what_is_in_view_and_keeps_its_place_when_shown_again(view, qtbot):
    view.show_diff(long_diff(50_000))
    assert shown(view)[0] == "a.py  new  +50,000"
    qtbot.keyClick(view, Qt.Key.Key_End)
    view.show_diff(long_diff(50_000))
    assert shown(view)[-1] == "+x = 50000"
    assert len(view.strip.sheets) < 120


def test_a_message_takes_the_place_of_the_diff(view):
    view.show_diff(DIFF)
    view.show_message("<b>Choose</b> a file.")
    assert (shown(view), view.text()) == ([], "<b>Choose</b> a file.")
    view.show_diff("")
    assert view.text() == "No differences."


def test_escapes_and_a_huge_line_are_harmless(view):
    view.show_diff("--- a/a\n+++ b/a\n@@ -0,0 +1,2 @@\n+\x1b[31mred\x00\n+" + "x" * 100_000)
    assert shown(view)[2] == "+red\ufffd"
    assert shown(view)[3].endswith("x [… 99,000 more characters]")
