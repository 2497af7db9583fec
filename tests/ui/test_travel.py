"""Time travel, through the widgets."""

import json

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from tests.support.looking import seqs
from tests.support.runs import Round, Script, ask, shell, write
from tests.ui.driving import buttons, click, click_row, fill
from workbench.client.forks.forking import ForkSpec
from workbench.client.history import past
from workbench.ui.timeline.scale import Scale
from workbench.ui.transcript.viewer import Viewer
from workbench.ui.widgets.rows import ROW

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
WRITE = Round([write("src/a.py", "old\n<b>first</b>\n")], check="grep -q first src/a.py")
BREAK = Round([shell("sed -i s/first/needle/ src/a.py"), write("b.txt")], met=False)


def point(track, seq):
    return QPoint(round(track.scale.x(seq)), track.height() - 20)


def test_scrubbing_moves_every_panel_while_the_run_goes_on(ui, desk):
    run = desk.start(Script(WRITE, BREAK, ask("What now?"), [("give_up", {"reason": "Enough."})]))
    window = ui.launch(desk.workbench, run)
    ui.banner("The manager asks")
    panes, page, session = window.panes, ui.page, window.hub.session
    timeline, track = panes.debugger.timeline, panes.debugger.timeline.track
    ui.until(lambda: len(panes.verdicts.cards) == 2 and "gate" in [m.mark for m in track.drawing.markers()])
    (claim, _), (passed, _) = seqs(run, "work_reported"), seqs(run, "verdict_reached")
    assert {marker.mark for marker in track.drawing.markers()} == {"passed", "regression", "failed", "gate"}
    assert {pulse.lane for pulse in track.drawing.survey.pulses} >= {"manager", "executor", "checks", "auditor"}
    assert track.drawing.survey.total.tokens == session.state.spent.usage.total
    assert "Audit of n1 passed" in track.tip_at(QPointF(point(track, passed)))

    def at(seq):
        ui.until(lambda: session.seq == seq)

    visited = []
    session.travelled.connect(lambda: visited.append(session.seq))
    QTest.mousePress(track, LEFT, pos=point(track, session.seq - 1))
    for seq in range(session.seq - 2, claim - 1, -1):
        QTest.mouseMove(track, point(track, seq))
    QTest.mouseRelease(track, LEFT, pos=point(track, claim))
    at(claim)
    assert visited == [claim]  # the window had no time for the events between
    assert [item.data(0, ROW).look.word for item in panes.plan.items.values()] == ["Claimed"]
    assert (panes.verdicts.cards, panes.facts.cards, page.banner.isVisible()) == ([], {}, False)
    assert window.toolbar.gauges.round.text() == "Round 1 of 25"
    assert "CLAIM" in page.transcript.visible_text() and "needle" not in page.transcript.visible_text()
    assert panes.debugger.tint.isVisible() and not page.message.isVisible() and not window.book["stop"].isEnabled()
    ui.press("Ctrl+2")
    ui.until(lambda: [change.path for change in page.changes.listed] == ["src/a.py"])

    run.answer("Stop there.")
    ui.until(lambda: session.present.summary.ended and window.hub.runs[0].ended)
    ui.shows(page.past, "Now: Not verified")
    assert (session.seq, track.maximum()) == (claim, run.log.last_seq())
    ui.press("Ctrl+3")
    ui.shows(page.result, "The run has not ended")

    ui.press("Alt+.")
    at(seqs(run, "check_finished")[0])
    ui.press("Alt+,")
    at(claim)
    QTest.keyClick(track, Qt.Key.Key_PageDown)
    at(seqs(run, "round_started")[1])
    ui.until(lambda: [card.seq for card in panes.verdicts.cards] == [passed])
    QTest.keyClick(track, Qt.Key.Key_Plus)
    assert track.scale.first > 1 and track.scale.first < session.seq < track.scale.last < track.maximum()
    fill(timeline.number, "9999")
    QTest.keyClick(timeline.number, Qt.Key.Key_Return)
    assert timeline.number.property("wrong") and timeline.number.text() == "9999"
    fill(timeline.number, start := seqs(run, "round_started")[2])
    QTest.keyClick(timeline.number, Qt.Key.Key_Return)
    at(start)

    visited.clear()
    QTest.keyClick(timeline.speed, Qt.Key.Key_End)
    click(timeline.play)
    ui.until(lambda: session.live)
    steps = [start, *visited]
    assert len(visited) > 3 and visited == [past.step(run, seq, forward=True) for seq in steps[:-1]]
    assert not timeline.playback.playing
    QTest.keyClick(track, Qt.Key.Key_Home)
    at(1)
    click(page.past, "Return to live")
    ui.status("Not verified")
    assert page.message.isVisible() and not page.past.isVisible() and not panes.debugger.tint.isVisible()
    click(timeline.fold)
    assert track.isHidden() and not window.hub.preferences.timeline


def test_a_search_hit_leads_to_its_call_its_files_their_blame_and_the_context(ui, desk):
    (desk.workspace / "src").mkdir()
    (desk.workspace / "src/a.py").write_text("old\n")
    run = desk.start(Script(WRITE, BREAK, ask("What now?")))
    ui.until(lambda: run.summary().reason == "question")
    other = desk.workbench.create(desk.spec(Script(), goal="Thread a needle."))
    window = ui.launch(desk.workbench, other)
    page, debugger = ui.page, window.panes.debugger
    ui.until(lambda: len(window.hub.runs) == 2)
    written, broke, _ = seqs(run, "tool_finished", changed=1)

    ui.press("Ctrl+F")
    search = debugger.search
    fill(search.words, "needle")
    ui.until(lambda: [hit.run for hit in search.hits] == [other.id])
    QTest.keyClick(search.scope, Qt.Key.Key_Down)
    QTest.keyClicks(search.role, "e")
    ui.until(lambda: [hit.seq for hit in search.hits] == [broke])
    click_row(search.list, search.list.model().index(0, 0))
    ui.until(lambda: (window.hub.session.run.id, window.hub.session.seq) == (run.id, broke))
    session = window.hub.session
    assert page.transcript.current == broke
    QTest.keyClick(search.words, Qt.Key.Key_Escape)
    assert window.panes.plan.isVisible() and not search.isVisible()

    ui.press("Ctrl+Shift+E")
    files = page.files
    ui.until(lambda: files.source.blame and files.source.blame.lines == ["old", "<b>needle</b>"])
    assert list(files.tree.rows) == ["src", "src/a.py"]
    QTest.keyClick(files.source, Qt.Key.Key_Down)
    ui.shows(files, "Line 1: Before the run")
    QTest.keyClick(files.source, Qt.Key.Key_Down)
    ui.shows(files, "Not audited · round 2 · n2: Make part 2")
    assert "Verdict" not in buttons(files)
    ui.press("Alt+End")
    ui.shows(files, "Failed its audit · round 2")
    for link, seq in (
        ("Call", broke),
        ("Contract", seqs(run, "contract_assigned")[1]),
        ("Verdict", seqs(run, "verdict_reached")[1]),
    ):
        click(files, link)
        assert page.transcript.isVisible() and page.transcript.current == seq
        ui.press("Ctrl+Shift+E")
    click(files, "Diff")
    ui.until(lambda: "-<b>first</b>\n+<b>needle</b>" in page.changes.diff.text())

    track = debugger.timeline.track
    QTest.mousePress(track, LEFT, SHIFT, point(track, written))
    QTest.mouseRelease(track, LEFT, SHIFT, point(track, written))
    ui.until(lambda: [change.path for change in page.changes.listed] == ["b.txt", "src/a.py"])
    fill(page.changes.scope.first, "soon")
    ui.until(lambda: "'soon' is not a whole number" in page.changes.diff.text())
    QTest.keyClick(page.changes.scope.choice, Qt.Key.Key_Up)
    ui.until(lambda: [change.path for change in page.changes.listed] == ["b.txt"])

    session.reveal.emit(written)
    QApplication.sendEvent(page.transcript, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint()))
    menu = ui.dialog(QMenu)
    next(action for action in menu.actions() if action.text() == "Show the context sent").trigger()
    menu.close()
    first, second = seqs(run, "model_requested", role="executor")[:2]
    context = debugger.context
    ui.until(lambda: context.sent and context.sent.seq == first)
    click(context, "Next model call")
    ui.until(lambda: context.sent.seq == second)
    context.parts.select_all()
    assert "Result: write_file src/a.py  new" in context.parts.selected_text()
    click(context, "JSON body")
    viewer = ui.dialog(Viewer)
    ui.until(lambda: viewer.reader.strip.rows.last)
    viewer.reader.select_all()
    assert json.loads(viewer.reader.selected_text()) == desk.servers[0].requests[2].body
    viewer.close()
    ui.press("Ctrl+Shift+J")
    assert (json.loads(debugger.raw.text)["seq"], json.loads(debugger.raw.text)["kind"]) == (second, "model_requested")

    fork = run.fork(ForkSpec(at=broke, into=desk.root / "fork"))
    (marker,) = ui.until(lambda: track.drawing.forks)
    assert marker.seq == broke and fork.id in marker.note
    window.hub.open(fork.id)
    ui.until(lambda: [marker.seq for marker in track.drawing.markers() if marker.mark == "fork"] == [broke + 1])
    ui.press("Ctrl+F")
    ui.until(lambda: [(hit.run, hit.seq) for hit in search.hits] == [(fork.id, broke)])


def test_the_timeline_takes_at_most_one_sample_a_pixel_at_any_zoom():
    scale = Scale(1_000_000, 60, 1200)
    for _ in range(20):
        assert (scale.last - scale.first) / scale.step <= scale.width
        scale.zoom(2, 777_777)
    assert scale.step == 1 and scale.seq(scale.x(777_777)) == 777_777
