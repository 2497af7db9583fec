import time

from PySide6.QtGui import QGuiApplication

from tests.support.runs import Round, Script, events, write
from tests.ui.driving import choose, click, fill, words
from workbench.client.processes import background, webhook
from workbench.client.setup.providers import Providers
from workbench.core.agenda import Standing
from workbench.ui.agenda.editor import AgendaEditor
from workbench.ui.agenda.reschedule import RescheduleDialog
from workbench.ui.agenda.view import AgendaView
from workbench.ui.controls.dialog import ControlsDialog
from workbench.ui.roster import Roster

SLEEP = ("sleep", {"until": "2099-01-01T09:00", "reason": "Waiting for <b>the order</b>."})


def transcript(ui, kind):
    seq = list(ui.window.hub.session.run.log.records(kinds=[kind]))[-1].seq
    ui.page.show_tab("transcript")
    return ui.until(lambda: ui.page.transcript.strip.text(seq))


def test_a_standing_run_is_put_off_paused_woken_and_given_more_rounds_for_its_period(desk, ui):
    script = Script(Round([write("a")]), *[[SLEEP]] * 3)
    standing = Standing(period="month", max_rounds=3, fresh_seconds=0.01)
    run = desk.start(script, standing=standing, time_zone="Europe/Berlin")
    window = ui.launch(desk.workbench, run)
    banner = ui.banner("Sleeps until Thu 2099-01-01 09:00 CET")
    ui.shows(banner, "not in the keyring")
    assert "Waiting for <b>the order</b>." in words(banner) and ui.page.header.status.text() == "Sleeping"
    ui.until(lambda: window.panes.runs.asleep.text() == "1 asleep")
    budget = window.panes.budget
    assert (budget.rounds.value.text(), budget.period.rounds.value.text()) == ("2, no cap", "2 of 3")
    window.book["facts"].trigger()
    ui.shows(window.panes.facts, "Unconfirmed")
    window.book["controls"].trigger()
    controls = ui.dialog(ControlsDialog)
    assert controls.caps.rounds.text == ""
    controls.reject()

    click(banner, "Reschedule…")
    dialog = ui.dialog(RescheduleDialog)
    fill(dialog.until, "soon")
    click(dialog.confirm)
    assert "ISO 8601" in dialog.until.error.toPlainText() and dialog.until.text == "soon"
    fill(dialog.until, "2098-07-01 08:30")
    click(dialog.confirm)
    ui.banner("Sleeps until Tue 2098-07-01 08:30 CEST")

    assert not ui.tool("continue").isEnabled()
    click(ui.tool("pause"))
    ui.banner("Paused in its sleep")
    fill(ui.page.message.editor, "The order has **come**.")
    choose(ui.page.message.kind, "A wake event")
    click(ui.page.message, "Send event")
    ui.until(lambda: window.hub.session.state.agenda.wakes)
    assert not run.state().guidance and not events(run, "woke_up")
    shown = transcript(ui, "wake_received")
    assert "untrusted data" in shown and "The order has **come**." in shown
    click(ui.tool("continue"))
    click(ui.banner("Sleeps until Thu 2099-01-01 09:00 CET"), "Wake now")

    banner = ui.banner("This month's budget is used")
    assert "The run goes on at" in banner.why.toPlainText() and "By you" in transcript(ui, "woke_up")
    click(banner, "Raise and continue")
    ui.until(lambda: budget.period.rounds.value.text() == "4 of 6")
    ui.status("Sleeping")
    assert run.state().config.limits.round_cap is None


def test_a_standing_run_from_the_form_has_no_round_limit_and_the_agenda_lists_edits_and_wakes_it(desk, ui):
    early = ("sleep", {"until": "2050-01-01T09:00", "reason": "The other one."})
    other = desk.start(Script([early]), goal="Mind the shop.")
    other.wait()
    url = desk.serve(Script(*[[SLEEP]] * 2)).base_url("openai-chat")
    Providers(desk.workbench).set_base_url("openai-chat", url)
    window = ui.launch(desk.workbench)
    ui.until(lambda: window.hub.runs)
    window.book["new_run"].trigger()
    form, life = window.new_run.form, window.new_run.form.life
    for field, text in ((form.goal, "Keep it current."), (form.folder, desk.workspace), (form.cap, "")):
        fill(field, text)
    fill(form.model, "openai-chat:test-model")
    click(form.folds["Standing goal, schedules and wakes"].header)
    click(life.standing)
    fill(life.budgets.wakes, 4)
    fill(life.triggers.watch, "orders/*.csv")
    choose(life.triggers.others, "Mind the shop.")
    fill(life.zone, "Mars/Olympus")
    click(window.new_run.start)
    ui.shows(life.zone, "no time zone")
    fill(life.zone, "Asia/Tokyo")
    click(window.new_run.start)
    ui.status("Sleeping")
    run = window.hub.session.run
    config = run.state().config
    assert (config.limits.round_cap, config.standing, config.zone) == (None, Standing(wakes_per_hour=4), "Asia/Tokyo")
    assert (config.triggers.watch, config.triggers.after_runs) == ((f"{desk.workspace}/orders/*.csv",), (other.id,))

    ui.press("Ctrl+Shift+A")
    agenda = ui.dialog(AgendaView)
    ui.until(lambda: [each.id for each in agenda.model.runs] == [other.id, run.id])
    ui.shows(agenda.detail, "“Mind the shop.”")
    click(agenda.detail, "Edit…")
    editor = ui.dialog(AgendaEditor)
    fill(editor.triggers.schedules, "someday 9:00")
    click(editor.confirm)
    assert "is no schedule" in editor.triggers.schedules.error.toPlainText()
    fill(editor.triggers.schedules, "0 9 29 2 *")
    assert editor.triggers.schedules.hint.toPlainText().count("-02-29 09:00 JST") == 2
    fill(editor.budgets.rounds, 7)
    click(editor.confirm)
    ui.until(lambda: [each.id for each in agenda.model.runs] == [run.id, other.id])
    ui.shows(agenda.detail, "-02-29 09:00 JST  ·  the schedule 0 9 29 2 *")
    ui.shows(agenda.detail, " of 7")
    click(agenda.detail, "Wake now")
    ui.until(lambda: ui.summary.round == 2)
    assert not events(other, "woke_up")

    strip = agenda.service
    ui.until(lambda: strip.isEnabled() and strip.state.text())
    click(strip.login)
    ui.until(lambda: strip.isEnabled() and background.starts_at_login(desk.workbench))
    click(strip.hook)
    ui.until(lambda: strip.isEnabled() and strip.address.isVisible())
    click(strip, "Copy the token")
    ui.until(lambda: QGuiApplication.clipboard().text() == webhook.token(desk.workbench))
    assert strip.address.text() == background.status(desk.workbench).webhook + run.id
    click(strip.hook)
    ui.until(lambda: not strip.address.isVisible())
    assert desk.cli("service", "stop").returncode == 0
    ui.shows(strip, "nobody wakes")
    window.hub.rouse_service()
    ui.shows(strip, "The service is running")

    crowd = [other.summary().model_copy(update={"id": "-", "alarm": 0.0})] * 5000
    window.hub.roster = Roster(
        [each.model_copy(update={"id": f"r{n}", "alarm": time.time() + 9e4 - n}) for n, each in enumerate(crowd)]
    )
    window.hub.runs_changed.emit()
    assert agenda.heading.text() == "5,000 runs to wake" and agenda.model.runs[0].id == "r4999"
    fill(agenda.query, "r4321 other")
    assert [each.id for each in agenda.model.runs] == ["r4321"]
