from io import BytesIO

import PIL.Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from tests.ui.transcript.stage import asked, opens_a_window, ran, said, turn
from workbench.core import events as e
from workbench.core.messages import Image, Thinking, ToolCall
from workbench.core.results import CheckResult, Page
from workbench.core.verdicts import Judgement, Objection, Verdict
from workbench.ui.style import apply_style
from workbench.ui.theme import choose_dark, load_theme
from workbench.ui.transcript.viewer import Viewer
from workbench.ui.widgets.pictures import PictureViewer

OUTPUT = "\n".join(f"line {number}." for number in range(1, 13))


@opens_a_window
def test_output_is_folded_until_a_click_a_key_or_the_menu_opens_it(stage):
    stage.add(ran("make", OUTPUT, seconds=0.25))
    assert stage.text().endswith("make  ok · 250 ms")
    stage.click("make")
    assert stage.text().endswith(OUTPUT)
    stage.press(Qt.Key.Key_Left)
    assert "line 1." not in stage.text()
    stage.press(Qt.Key.Key_Return)
    assert "line 1." in stage.view.accessibleDescription()
    stage.open_menu("line 3.")
    stage.choose("Collapse")
    assert "line 1." not in stage.text()


def test_opening_a_long_row_at_the_tail_keeps_its_heading_in_place(stage):
    stage.add(*[ran("true")] * 50, ran("make", "x\n" * 200))
    place = stage.point("make")
    stage.click("make")
    assert stage.point("make") == place


def test_a_failure_shows_its_last_lines(stage):
    stage.add(ran("make", f"{OUTPUT}\n[Exit code 2]", outcome="error", exit_code=2))
    assert stage.text().endswith("make  exit 2\n" + OUTPUT[OUTPUT.index("line 7.") :])


@opens_a_window
def test_the_whole_stored_output_opens_in_a_window_of_its_own(stage, qtbot):
    whole = "start\n" + "y" * 5000 + "\nend"
    stage.add(ran("make", "start … end", output_ref=stage.run.objects.put(whole.encode())))
    stage.click("make")
    stage.click("Open the whole output")
    viewer = stage.view.findChild(Viewer)
    qtbot.waitUntil(lambda: viewer.reader.strip.rows.last > 0)
    viewer.reader.select_all()
    assert viewer.reader.selected_text() == whole
    viewer.close()


def test_the_arguments_of_a_wrong_call_can_be_read(stage):
    calls = ToolCall(id="a", name="shell"), ToolCall(id="b", name="shell", broken='{"command": oops')
    stage.add(said("", *calls), ran("", "Not run.", outcome="invalid", index=1))
    stage.click("wrong call")
    assert stage.text().endswith('wrong call\n{"command": oops\nNot run.')


def test_briefing_and_thinking_are_folded_and_a_script_is_labelled(stage):
    stage.add(turn("Secret briefing."), asked("scripted:demo"), said("Hello.", Thinking(text="a " * 200 + "The end.")))
    assert "Executor   scripted, not a real model" in stage.text()
    assert "Secret briefing." not in stage.text() and "The end." not in stage.text()
    stage.click("Thinking")
    stage.click("Executor")
    assert "Secret briefing." in stage.text() and "The end." in stage.text()


def test_a_claim_and_a_verdict_differ_in_words(stage):
    failed = CheckResult(outcome="failed", exit_code=1)
    judged = Judgement(id="c1", text="It adds", met=False, evidence="Looks right.", auditor_met=True)
    verdict = Verdict(
        node="n1",
        title="Add",
        tree="t",
        passed=False,
        criteria=(judged.model_copy(update={"check": "pytest", "check_result": failed}),),
        objections=(Objection(kind="cheating", evidence="A test was deleted."),),
    )
    stage.add(e.WorkReported(summary="All done."), e.VerdictReached(verdict=verdict))
    assert stage.text().split("\n")[2:] == [
        "Claimed   by the executor  not verified",
        "All done.",
        "Audit failed   n1: Add  0 of 1 met",
        "The work cheats",
        "A test was deleted.",
        "Not met  It adds",
        "Looks right.",
        "Check failed, which overrules the auditor  pytest",
    ]


def test_an_event_with_no_row_of_its_own_is_described(stage):
    stage.add(e.CheckRetired(check="make old", reason="It tests what is gone."), e.PauseRequested())
    assert stage.text().endswith("Check retired: make old\nIt tests what is gone.")


@opens_a_window
def test_an_image_is_shown_and_a_drawing_that_names_files_is_not(stage):
    PIL.Image.new("RGB", (120, 60), "#ff00aa").save(png := BytesIO(), "PNG")
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><image href="secret.png"/></svg>'
    images = [Image(media_type="image/png", ref=stage.run.objects.put(data)) for data in (png.getvalue(), svg)]
    stage.add(ran("a.png", tool="read_file", images=tuple(images)))
    inside = stage.point("Read")
    assert stage.view.viewport().grab().toImage().pixelColor(inside.x() + 30, inside.y() + 40) == QColor("#ff00aa")
    assert "The image cannot be shown" in stage.text()
    stage.qtbot.mouseClick(stage.view.viewport(), Qt.MouseButton.LeftButton, pos=inside + QPoint(30, 40))
    viewer = stage.view.findChild(PictureViewer)
    stage.qtbot.waitUntil(lambda: viewer.picture.pixmap().width() == 120)


@opens_a_window
def test_outside_tools_read_well_and_a_fetched_page_opens_as_it_was_stored(stage):
    page = Page(url="http://docs.test/a", title="<b>Rates</b>", at=1_750_000_000, ref=stage.run.objects.put(b"Six."))
    stage.add(
        ran('{"a": 2, "b": "x"}', tool="mcp__sums__add"),
        ran('{"name": "release"}', tool="read_skill"),
        ran("rm a", unasked=True),
        ran(page.url, tool="web_fetch", page=page),
    )
    for shown in ("sums › add  a: 2, b: x", "Read skill  release", "made unasked", "<b>Rates</b>  fetched 2025-06-1"):
        assert shown in stage.text()
    stage.click("Open the stored page")
    reader = stage.view.findChild(Viewer).reader
    stage.qtbot.waitUntil(lambda: reader.strip.rows.last > 0)
    reader.select_all()
    assert reader.selected_text().startswith("Address: http://docs.test/a\nFetched: 2025-06-1")
    assert reader.selected_text().endswith("Six.")


def test_a_diff_whose_snapshots_are_gone_says_so(stage):
    stage.add(ran("a.py", tool="edit_file", before="0" * 64, tree="1" * 64, changed=1))
    assert "1 file changed, but the diff cannot be shown" in stage.text()


def test_a_change_of_theme_recolours_the_rows(stage):
    def text_colour():
        formats = stage.view.strip.sheet(1).texts[1].shaped.layout.formats()
        return formats[0].format.foreground().color()

    try:
        for dark in (True, False):
            choose_dark(dark)
            apply_style()
            stage.qtbot.waitUntil(lambda dark=dark: text_colour() == load_theme(dark).text)
    finally:
        choose_dark(None)
        apply_style()
