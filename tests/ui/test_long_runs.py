import threading

from tests.support.long_plans import long_plan, outdate
from tests.ui.driving import click
from workbench.client.starting.founding import new_run, write_log
from workbench.store.log import refolding
from workbench.ui.travel.reindexing import ReindexingDialog
from workbench.ui.widgets.rows import ROW


def founded(desk):
    with new_run(desk.workbench.link) as run_id:
        write_log(desk.workbench.link, run_id, long_plan(1300))
    return run_id


def test_a_long_plan_follows_the_cursor_and_keeps_what_is_folded_and_chosen(ui, desk):
    window = ui.launch(desk.workbench, desk.workbench.run(founded(desk)))
    plan, session = window.panes.plan, window.hub.session
    plan.items["n1"].setExpanded(False)
    plan.tree.setCurrentItem(plan.items["n15"])
    for seq, chosen in ((255, "n15"), (1290, "n15"), (135, None)):
        session.seek(seq)
        ui.until(lambda seq=seq: session.seq == seq)
        tops = [plan.tree.topLevelItem(place) for place in range(plan.tree.topLevelItemCount())]
        rows = [row for top in tops for row in (top, *map(top.child, range(top.childCount())))]
        assert [row.data(0, ROW).title for row in rows] == [f"Part {n}" for n in range(1, seq // 10 + 1)]
        assert [top.isExpanded() for top in tops] == [False] + [True] * (len(tops) - 1)
        assert plan.chosen == chosen


def test_the_first_opening_after_an_upgrade_shows_progress_and_can_be_cancelled(ui, desk, monkeypatch):
    outdate(desk.home.log(run_id := founded(desk)))
    fold, keep, going = refolding.Refolds.fold, refolding.Refolds._keep, threading.Event()

    def opening_first(self, records, state, last, progress):
        if not progress:  # the list of runs reads this log too, and the opening would go on from its checkpoints
            going.wait(60)
        return fold(self, records, state, last, progress)

    def held(self, saver, states):
        if states[0].seq > 128:
            going.wait(60)
        keep(self, saver, states)

    monkeypatch.setattr(refolding, "_IN_A_COMMIT", 1)
    monkeypatch.setattr(refolding.Refolds, "fold", opening_first)
    monkeypatch.setattr(refolding.Refolds, "_keep", held)
    hub = ui.launch(desk.workbench).hub
    hub.open(run_id)
    dialog = ui.dialog(ReindexingDialog)
    ui.shows(dialog, "128 of 1,300 events")
    click(dialog, "Cancel")
    assert (hub.selected, hub.unreadable) == (None, {})
    going.set()
    hub.open(run_id)
    assert ui.until(lambda: hub.session).seq == 1300
    assert not [each for each in ui.window.findChildren(ReindexingDialog) if each.isVisible()]


def test_scrubbing_makes_no_row_twice_and_a_covered_transcript_catches_up_when_shown(ui, desk):
    window = ui.launch(desk.workbench, desk.workbench.run(founded(desk)))
    page, plan, session = window.panes.page, window.panes.plan, window.hub.session
    row = plan.items["n120"]
    page.show_tab("changes")
    for seq in (135, 1290):
        session.seek(seq)
        ui.until(lambda seq=seq: session.seq == seq)
    assert plan.items["n120"] is row
    page.show_tab("transcript")
    assert [key for key, _, _ in page.transcript.strip.visible()][-1] == page.transcript.current > 1200
