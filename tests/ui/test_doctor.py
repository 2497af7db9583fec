import os

from tests.ui.driving import click, words
from workbench.ui.doctor.dialog import DoctorDialog


def test_findings_show_as_they_come_and_a_mended_problem_goes(ui, desk, stand_in, qapp):
    os.mkfifo(gate := desk.root / "gate")
    stand_in("slow", f"read word < '{gate}'; echo 7.0")
    stand_in("broken", "echo '<b>No libnode.</b>' >&2")
    window = ui.launch(desk.workbench)
    click(window.panes.welcome.doctor)
    dialog = ui.dialog(DoctorDialog)
    try:
        ui.shows(dialog, "<b>No libnode.</b>")
        assert {"Problem", "Log in.", "Checking…"} <= set(words(dialog))
    finally:
        gate.write_text("go\n")
    ui.shows(dialog, "Version 7.0.")
    ui.shows(dialog, "1 problem")
    click(dialog.copy)
    assert "<b>No libnode.</b>" in qapp.clipboard().text()

    for name in ("slow", "broken"):
        (desk.root / "bin" / name).unlink()
    click(dialog.again)
    ui.until(dialog.again.isEnabled)
    assert "Run get broken." in words(dialog)
    assert "Problem" not in words(dialog)
