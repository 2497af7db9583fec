from tests.golden.story import restored
from tests.support.stored import sql
from tests.ui.driving import click, fill
from workbench.ui.frame.confirm import ConfirmDelete
from workbench.ui.runs.relocate import RelocateDialog
from workbench.ui.widgets.rows import ROW


def test_the_window_marks_damaged_and_newer_runs_deletes_the_one_and_locates_a_moved_folder(ui, desk):
    ids = restored(desk).ids
    desk.home.control.write_text("not a database" * 100)
    desk.home.log(ids["gate"]).write_bytes(b"")
    sql(desk.home.log(ids["budget"]), "PRAGMA user_version = 99")
    window = ui.launch(desk.workbench)
    window.hub.open(ids["gate"])
    model = window.panes.runs.model
    ui.until(lambda: len(window.hub.runs) == len(ids))
    words = [model.index(model.places[ids[name]]).data(ROW).look.word for name in ("gate", "budget", "finished")]
    assert words == ["Damaged", "From a newer version", "Verified"]
    ui.shows(window, "The control database was damaged")
    ui.shows(window, "log.db is empty")
    click(window.panes.unreadable, "Delete the run…")
    click(ui.dialog(ConfirmDelete), "Delete the run")
    ui.until(lambda: ids["gate"] not in model.places)

    window.hub.open(ids["paused"])
    ui.until(window.book["relocate"].isEnabled)
    window.book["relocate"].trigger()
    dialog = ui.dialog(RelocateDialog)
    click(dialog, "Use this folder")
    ui.until(dialog.problem.isVisible)
    fill(dialog.folder.editor, str(desk.root / "paused"))
    click(dialog, "Use this folder")
    ui.until(lambda: ui.summary.workspace == str(desk.root / "paused"))
