from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from tests.support.runs import Round, Script, write
from tests.ui.driving import click
from tests.ui.walking import faults
from workbench.ui.theme import load_theme


def in_full_view(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def test_at_a_gate_in_a_small_window_its_answers_are_in_view_controls_are_named_and_the_system_is_followed(
    ui, desk, monkeypatch
):
    run = desk.start(Script(Round([write("a.py", "a = 1\n" * 40)])), autonomy="ask")
    window = ui.launch(desk.workbench, run)
    card = ui.gate("g1")
    for tab in ("compare", "bisect", "result", "files", "changes", "transcript"):
        ui.page.show_tab(tab)
        ui.until(lambda: in_full_view(card.approve))
        assert [fault for fault in faults(window) if fault.startswith("no name")] == []
    for answer in ("Deny…", "Always allow…"):
        click(card, answer)
        ui.until(lambda: in_full_view(card.step.confirm))
        click(card, "Back")

    hints = QGuiApplication.styleHints()
    for scheme in (Qt.ColorScheme.Dark, Qt.ColorScheme.Light):  # the offscreen platform has no desktop to ask
        monkeypatch.setattr(type(hints), "colorScheme", lambda _, scheme=scheme: scheme)
        hints.colorSchemeChanged.emit(scheme)
        colors = load_theme(scheme == Qt.ColorScheme.Dark)
        assert card.grab().toImage().pixelColor(5, 20) == colors.attention_wash
        assert ui.page.transcript.grab().toImage().pixelColor(1, 1) == colors.surface
        assert window.toolbar.grab().toImage().pixelColor(1, 1) == colors.window
