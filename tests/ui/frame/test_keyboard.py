from collections import Counter
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.runs import Round, Script, write
from tests.ui.driving import fill, words
from tests.ui.walking import spoken
from workbench.ui.about import About
from workbench.ui.actions import BOOK, entries
from workbench.ui.palette.help import Shortcuts
from workbench.ui.palette.matching import scorer
from workbench.ui.palette.view import Palette
from workbench.ui.theme import theme


def ask(ui, query):
    ui.press("Ctrl+Shift+P")
    finder = ui.dialog(Palette).finder
    fill(finder.field, query)
    return finder


def do(ui, query):
    QTest.keyClick(ask(ui, query).field, Qt.Key.Key_Return)
    ui.until(lambda: not ui.window.findChildren(Palette))


def test_words_rank_above_initials_and_those_above_scattered_letters():
    texts = ["rustle", "step into", "reset layout", "url list", "rl tuning"]
    found = {text: points for text in texts if (points := scorer("RL")(text)) is not None}
    assert sorted(found, key=found.get) == ["rl tuning", "url list", "reset layout", "rustle"]
    assert scorer("layout res")("reset layout") is not None
    assert scorer("[^\\ (")("reset layout") is None


def test_the_palette_does_actions_jumps_to_runs_nodes_and_rounds_and_puts_the_recent_first(ui, desk):
    other = desk.workbench.create(desk.spec(Script(), goal="Paint the <b>shed</b>."))
    window = ui.launch(desk.workbench, desk.start(Script(Round([write("a.txt")]))))
    ui.status("Verified")
    finder = ask(ui, "step into")
    assert (finder.chosen.title, finder.chosen.keys, finder.chosen.enabled) == ("Step into", "F11", False)
    QTest.keyClick(finder.field, Qt.Key.Key_Return)
    assert finder.isVisible()
    QTest.keyClick(finder.field, Qt.Key.Key_Escape)

    do(ui, "chngs")
    assert ui.page.tabs.currentWidget() is ui.page.changes
    do(ui, "n1")
    assert window.panes.plan.chosen == "n1"
    revealed = []
    window.hub.session.reveal.connect(revealed.append)
    do(ui, "round 1")
    first = window.hub.session.run.log.after(0, 1, kinds=["round_started"])[0]
    assert ui.until(lambda: revealed) == [first.seq] and ui.page.tabs.currentWidget() is ui.page.transcript

    ui.until(lambda: len(window.hub.runs) == 2)
    do(ui, "shed")
    ui.until(lambda: ui.summary.id == other.id)
    finder = ask(ui, "")
    assert [offer.title for offer in finder.offers[:2]] == ["Paint the <b>shed</b>.", "Changes"]
    assert {entry.name for entry in entries()} - {offer.key for offer in finder.offers} == {"palette"}
    QTest.keyClick(finder.field, Qt.Key.Key_Escape)


def test_f6_visits_each_panel_tab_is_never_trapped_and_no_shortcut_clashes(ui, desk):
    window = ui.launch(desk.workbench, desk.workbench.create(desk.spec(Script())))
    docks, page, ring = window.panes.docks, ui.page, window.circuit.ring
    ui.banner("Interrupted")
    ui.press("Ctrl+L")
    centre = [page.header, page.tabs, page.banner, page.message]
    for panel in (docks["evidence"], docks["budget"], docks["timeline"], docks["runs"], docks["plan"], *centre):
        ui.press("F6")
        assert ring.around is panel and panel.isAncestorOf(window.focusWidget())
    assert window.grab().toImage().pixelColor(ring.geometry().topLeft()) == theme().accent
    ui.press("Shift+F6")
    assert ring.around is page.banner

    for tabs in (page.tabs, window.panes.inspector):
        for place in filter(tabs.isTabVisible, range(tabs.count())):
            tabs.setCurrentIndex(place)
            page.message.editor.setFocus()
            passed = []
            while not passed or passed[-1] is not page.message.editor:
                QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
                assert QApplication.focusWidget() not in passed, (tabs.tabText(place), QApplication.focusWidget())
                passed.append(QApplication.focusWidget())
            assert all(any(map(dock.isAncestorOf, passed)) for dock in docks if dock.isVisible())

    own = Qt.ShortcutContext.WidgetShortcut
    holders = [
        (each.shortcut(), each.shortcutContext(), window.panes.plan.tree) for each in window.findChildren(QAction)
    ]
    holders += [(each.key(), each.context(), each.parent()) for each in window.findChildren(QShortcut)]
    holders += [(QKeySequence.mnemonic(title), None, None) for title in BOOK]
    keys = Counter(
        (key.toString(), widget if context == own else None) for key, context, widget in holders if key.count()
    )
    assert [key for (key, widget), uses in keys.items() if uses > 1 or (widget and (key, None) in keys)] == []
    assert all(window.book[entry.name].shortcut().toString() for entry in entries() if entry.keys)

    ui.press("F1")
    finder = ui.dialog(Shortcuts).finder
    fill(finder.field, "ctrl+k")
    assert finder.chosen.title == "Fork"
    finder.window().reject()
    window.book["about"].trigger()
    assert str(desk.home.root) in "\n".join(words(ui.dialog(About)))


def test_tab_goes_from_the_toolbar_through_the_gate_and_the_message_box_to_the_status_bar(ui, desk):
    window = ui.launch(desk.workbench, desk.start(Script(Round([write("a.txt")])), autonomy="ask"))
    card, page, docks = ui.gate("g1"), ui.page, window.panes.docks
    ui.until(card.approve.isEnabled)
    assert not window.toolbar.isAncestorOf(window.focusWidget())

    def tour(key):
        passed = [ui.tool("new_run")]
        passed[0].setFocus()
        while QTest.keyClick(passed[-1], key) or window.focusWidget() not in passed:
            passed.append(window.focusWidget())
        return passed

    passed = tour(Qt.Key.Key_Tab)
    panels = [window.toolbar, docks["runs"], docks["plan"], page.header, page.tabs, page.gates, page.message]
    panels += [docks["evidence"], docks["budget"], docks["timeline"], window.statusBar()]
    visited = (panel for stop in passed for panel in panels if panel.isAncestorOf(stop))
    assert [panel for panel, _ in groupby(visited)] == panels
    assert card.approve in passed and passed[-1] is window.memory and all(map(spoken, passed))
    assert tour(Qt.Key.Key_Backtab)[:0:-1] == passed[1:]

    (inbox := ui.tool("needs_you")).setFocus()
    ui.until(lambda: inbox.grab().toImage().pixelColor(inbox.width() // 2, 0) == theme().accent)
