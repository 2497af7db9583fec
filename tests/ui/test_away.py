from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.looking import seqs
from tests.support.runs import Round, Script, ask, write
from tests.ui.driving import buttons, click
from workbench.ui.away import presence
from workbench.ui.away.bookmark import Bookmark


def headings(ui):
    ui.until(lambda: not ui.page.presence.catching_up)
    return [section.heading.text() for section in ui.page.away.sections if ui.page.away.isVisible()]


def test_a_return_to_a_run_tells_once_what_was_missed_and_links_to_it(ui, desk, qapp, qtbot, monkeypatch):
    run = desk.workbench.create(desk.spec(Script(Round([write("a.txt")]), Round(met=False), ask("More?"))))
    ui.launch(desk.workbench, run)
    assert headings(ui) == []
    ui.window.close()
    run.resume()
    run.wait()

    session = ui.launch(desk.workbench, run).hub.session
    card = ui.page.away
    assert headings(ui) == ["Needs you", "1 verified", "1 failed"]
    assert not card.isAncestorOf(ui.window.focusWidget())
    ui.shows(card, "Needs you · 1 verified · 1 failed")  # folded, since the banner needs the room
    click(card.details)
    with qtbot.waitSignal(session.reveal) as revealed:
        QTest.keyClick(buttons(card)["1 failed: Make part 2"], Qt.Key.Key_Return)
    assert revealed.args == seqs(run, "verdict_reached")[-1:]
    click(card.effort)
    assert ui.window.panes.meters.isVisible()

    monkeypatch.setattr(presence, "A_WHILE", 0)
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
    run.stop()
    ui.status("Stopped")
    ui.until(lambda: "Needs you" not in headings(ui))
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    assert headings(ui) == ["Ended"]
    click(card.sections[0].links[0])
    assert ui.page.result.isVisible()
    QTest.keyClick(card.dismiss, Qt.Key.Key_Escape)
    assert headings(ui) == []
    ui.page.presence.recall()
    ui.until(lambda: card.isAncestorOf(ui.window.focusWidget()))
    assert headings(ui) == ["Ended"]

    ui.window.close()
    assert Bookmark(desk.home, run.id).seq == run.log.last_seq()


def test_the_card_leaves_the_reader_and_the_typist_alone_and_leads_to_a_gate_without_answering_it(
    ui, desk, qapp, monkeypatch
):
    steps = [("read_file", {"path": f"absent{number}"}) for number in range(8)]
    run = desk.start(Script(Round([*steps, write("b"), write("a")])), autonomy="ask")
    run.wait()
    session = ui.launch(desk.workbench, run).hub.session
    ui.gate("g1")
    assert headings(ui) == []
    session.reveal.emit(1)
    ui.page.message.editor.setFocus()
    top = ui.page.transcript.strip.top

    monkeypatch.setattr(presence, "A_WHILE", 0)
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
    run.approve()
    gate = ui.gate("g2")
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    assert headings(ui) == ["Needs you"]
    click(ui.page.away.details)
    assert (ui.page.transcript.strip.top, ui.window.focusWidget()) == (top, ui.page.message.editor)
    click(ui.page.away, "Needs you: Approve or deny: a")
    assert (ui.window.focusWidget(), run.summary().reason) == (gate, "gate")
    run.stop()
    ui.until(lambda: not headings(ui))


def test_a_bookmark_is_private_and_outlives_damage_and_a_newer_one_is_left_alone(desk):
    desk.home.run("r").mkdir(parents=True)
    path = desk.home.run("r") / "seen.json"
    Bookmark(desk.home, "r").move(7)
    assert (Bookmark(desk.home, "r").seq, path.stat().st_mode & 0o777) == (7, 0o600)
    for text in ("{", '{"format": 2, "seq": 9}'):
        path.write_text(text)
        assert Bookmark(desk.home, "r").seq == 0
    Bookmark(desk.home, "r").move(8)
    assert path.read_text() == text
