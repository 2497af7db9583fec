from types import SimpleNamespace

from tests.golden.story import restored
from tests.support.stored import sql
from tests.ui.driving import buttons, click, fill, words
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
    looks = [model.index(model.places[ids[name]]).data(ROW).look.word for name in ("gate", "budget", "finished")]
    assert looks == ["Damaged", "From a newer version", "Verified"]
    ui.shows(window, "The control database was damaged")
    ui.shows(window, "log.db is empty")
    click(window.panes.unreadable, "Delete the run…")
    click(ui.dialog(ConfirmDelete), "Delete the run")
    ui.until(lambda: ids["gate"] not in model.places)

    window.hub.open(ids["budget"])
    ui.shows(window.panes.unreadable, "This run is from a newer version")
    assert not buttons(window.panes.unreadable)

    window.hub.open(ids["paused"])
    ui.until(window.book["relocate"].isEnabled)
    window.book["relocate"].trigger()
    dialog = ui.dialog(RelocateDialog)
    click(dialog, "Use this folder")
    ui.shows(dialog.folder, "does not exist")
    fill(dialog.folder.editor, str(desk.root / "paused"))
    click(dialog, "Use this folder")
    ui.until(lambda: ui.summary.workspace == str(desk.root / "paused"))


def test_damage_is_named_above_its_own_run_alone_even_if_that_opens_at_launch(ui, desk):
    ids = restored(desk).ids
    sql(desk.home.log(ids["finished"]), "DELETE FROM events WHERE seq = 7")  # the start of a round
    window = ui.launch(desk.workbench, SimpleNamespace(id=ids["finished"]))
    ui.shows(window, "Not all of this run can be read")
    ui.until(lambda: window.panes.debugger.timeline.track.drawing.survey.rounds)
    window.hub.open(ids["paused"])
    ui.status("Paused")
    assert "Not all of this run" not in " ".join(words(window))


def test_a_data_folder_from_a_newer_version_is_named_in_place_of_the_welcome_and_left_as_it_is(ui, desk):
    desk.home.create()
    sql(desk.home.control, "PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in desk.home.root.iterdir() if file.is_file()}
    window = ui.launch(desk.workbench)
    ui.shows(window.panes.unreadable, "Your data is from a newer version")
    assert not window.panes.welcome.isVisible()
    window.close()
    assert {file: file.read_bytes() for file in desk.home.root.iterdir() if file.is_file()} == before
