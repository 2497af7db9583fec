import os
import signal
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.model_server import Fault
from tests.support.runs import Round, Script, ask, events, shell, write
from tests.ui.driving import buttons, click, fill
from workbench.client import ModelSpec
from workbench.core.config import Limits
from workbench.core.money import Price
from workbench.ui.banner.limits import DailyField, LimitFields
from workbench.ui.frame.confirm import ConfirmStop
from workbench.ui.settings.dialog import SettingsDialog


@pytest.fixture
def gate():
    """A script that keeps the manager waiting until the test lets it go on."""
    script, script_open = Script(), threading.Event()
    script.before, script.open = lambda seen: script_open.wait(120) and None, script_open.set
    yield script
    script.open()


def test_one_click_answers_the_managers_question(ui, desk):
    run = desk.start(Script(ask("Use <b>which</b>?", ["R&D", "Sales"])))
    ui.launch(desk.workbench, run)
    banner = ui.banner("The manager asks")
    assert banner.why.toPlainText() == "Use <b>which</b>?"
    assert buttons(banner)["R&D"].shortcut().isEmpty()
    ui.until(lambda: ui.tool("needs_you").text() == "Needs you: 1")
    assert not ui.tool("continue").isEnabled()
    click(banner, "R&D")
    ui.status("Verified")
    assert [answer.text for answer in events(run, "question_answered")] == ["R&D"]
    assert (banner.isVisible(), ui.tool("needs_you").text()) == (False, "Needs you: 0")


def test_the_message_box_answers_a_question_and_then_follows_the_run_up(ui, desk):
    run = desk.start(Script(ask("Which name?")))
    ui.launch(desk.workbench, run)
    ui.banner("The manager asks")
    box = ui.page.message
    fill(box.editor, "Ada")
    QTest.keyClick(box.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(box.editor, "Lovelace")
    QTest.keyClick(box.editor, Qt.Key.Key_Return)
    ui.status("Verified")
    ui.until(lambda: not box.editor.toPlainText())
    assert [answer.text for answer in events(run, "question_answered")] == ["Ada\nLovelace"]

    fill(box.editor, "Now in French.")
    click(box, "Follow up")
    ui.until(lambda: len(events(run, "run_ended")) == 2)
    assert [follow_up.text for follow_up in events(run, "follow_up_given")] == ["Now in French."]


def test_a_round_limit_is_raised_in_the_banner(ui, desk):
    run = desk.start(Script(Round([write("a.txt")])), limits=Limits(max_rounds=1))
    ui.launch(desk.workbench, run)
    banner = ui.banner("Reached a limit")
    rounds = banner.findChild(LimitFields).rounds
    assert rounds.text == "11"
    fill(rounds, "0")
    click(banner, "Raise and continue")
    ui.shows(banner, "It must be above zero.")
    fill(rounds, "4")
    QTest.keyClick(rounds.editor, Qt.Key.Key_Return)
    ui.status("Verified")
    assert ui.window.toolbar.gauges.round.text() == "Round 2 of 4"


def test_the_money_cap_the_daily_cap_and_the_working_time_are_each_raised_in_the_banner(ui, desk):
    window = ui.launch(desk.workbench)
    settings = window.open_settings()
    settings.tabs.setCurrentWidget(settings.daily)
    ui.shows(settings, "spent today")
    fill(settings.daily.cap, "0.001")
    click(settings.done_button)
    ui.until(lambda: desk.workbench.today().cap == 1_000_000)

    model = ModelSpec(price=Price(input=3, output=15, cached=1))
    run = desk.start(Script(Round([shell("sleep 1.1")])), model=model, limits=Limits(max_nano_usd=10**6, max_seconds=1))
    window.hub.open(run.id)
    banner = ui.banner("Reached a limit")
    limits = banner.findChild(LimitFields)
    assert (limits.money.text, limits.time.text) == ("0.002", "1 s")
    fill(limits.money, "$3")
    click(banner, "Raise and continue")

    daily = ui.until(lambda: banner.findChild(DailyField)).cap
    ui.until(lambda: daily.text == "0.002" and daily.isEnabled())
    fill(daily, "4")
    click(banner, "Raise and continue")

    ui.shows(banner, "Allow more time")
    ui.until(lambda: buttons(banner))
    click(banner, "Raise and continue")
    ui.status("Verified")
    assert run.state().config.limits == Limits(max_nano_usd=3 * 10**9, max_seconds=60)
    assert desk.workbench.today().cap == 4 * 10**9


def test_provider_trouble_counts_down_and_can_be_paused(ui, desk):
    run = desk.start(lambda seen: Fault(429, "slow down", retry_after=100))
    ui.launch(desk.workbench, run)
    banner = ui.banner("The provider is in trouble")
    first = int(banner.clock.text().split()[-2])
    assert 60 < first <= 130 and "slow down" in banner.why.toPlainText()
    ui.until(lambda: int(banner.clock.text().split()[-2]) < first)
    click(banner, "Pause")
    assert ui.banner("Paused").clock.text() == ""


def test_a_bad_key_is_mended_in_the_settings_and_the_run_resumed(ui, desk):
    spec = desk.spec(Script())
    desk.server.key = "sk-the-right-key-0123456789"
    ui.launch(desk.workbench, desk.workbench.start(spec))
    click(ui.banner("Provider needs you"), "Provider settings…")
    dialog = ui.dialog(SettingsDialog)
    page = dialog.tabs.currentWidget()
    ui.until(lambda: page.url.text == spec.model.base_url)
    fill(page.key, desk.server.key)
    click(dialog.done_button)
    ui.until(lambda: not ui.window.findChildren(SettingsDialog))
    click(ui.page.banner, "Resume")
    ui.status("Verified")
    assert desk.workbench.settings().providers == {}  # the run's own server did not become the default


def test_a_missing_folder_is_tried_again_once_it_is_back(ui, desk):
    run = desk.workbench.create(desk.spec(Script()))
    desk.workspace.rename(desk.root / "elsewhere")
    run.resume()
    ui.launch(desk.workbench, run)
    banner = ui.banner("Folder needs you")
    ui.shows(banner, str(desk.workspace))
    (desk.root / "elsewhere").rename(desk.workspace)
    click(banner, "Try again")
    ui.status("Verified")


def test_a_stuck_run_shows_its_last_steps_and_stops_only_when_confirmed(ui, desk, qtbot):
    run = desk.start(Script(Round([("read_file", {"path": "absent"})] * 30)))
    ui.launch(desk.workbench, run)
    banner = ui.banner("Stuck")
    assert banner.evidence.toPlainText() == events(run, "tool_finished")[-1].text
    assert banner.why.toPlainText().endswith("read_file absent, which gave:")
    ui.press("Ctrl+2")
    with qtbot.waitSignal(ui.window.hub.session.reveal) as revealed:
        click(banner, "Show its last steps")
    assert revealed.args == [list(run.log.records(kinds=["tool_finished"]))[-1].seq]
    assert ui.page.transcript.isVisible()

    click(banner, "Stop…")
    QTest.keyClick(ui.dialog(ConfirmStop), Qt.Key.Key_Return)
    ui.until(lambda: not ui.window.findChildren(ConfirmStop))
    assert run.summary().reason == "stuck"
    click(ui.tool("stop"))
    click(ui.dialog(ConfirmStop).confirm)
    ui.status("Stopped")
    assert not ui.tool("stop").isEnabled()


def test_an_unknown_outcome_shows_its_call_and_resumes_without_repeating_it(ui, desk, qtbot):
    run = desk.start(Script(Round([shell("echo once >> log.txt; sleep 100")])), autonomy="guarded")
    ui.launch(desk.workbench, run)
    ui.until((desk.workspace / "log.txt").exists)
    os.kill(run.summary().worker_pid, signal.SIGKILL)
    banner = ui.banner("Outcome unknown")
    with qtbot.waitSignal(ui.window.hub.session.reveal) as revealed:
        click(banner, "Show what it changed")
    assert run.log.after(revealed.args[0] - 1, 1)[0].event.outcome == "unknown"
    click(banner, "Resume")
    ui.status("Verified")
    assert (desk.workspace / "log.txt").read_text() == "once\n"


def test_a_queued_run_leads_to_the_run_that_holds_its_folder(ui, desk, gate):
    first = desk.start(gate)
    ui.until(lambda: desk.server.requests)
    ui.launch(desk.workbench, desk.start(Script()))
    banner = ui.banner("Queued")
    assert ui.tool("needs_you").text() == "Needs you: 0"
    click(banner, "Open that run")
    ui.until(lambda: ui.summary.id == first.id)
    gate.open()
    ui.until(lambda: [run.status for run in ui.window.hub.runs] == ["verified", "verified"])


def test_pause_and_continue_work_from_the_keyboard_and_the_banner(ui, desk, gate):
    ui.launch(desk.workbench, desk.start(gate))
    ui.until(lambda: desk.server.requests)
    ui.press("Ctrl+.")
    click(ui.banner("Pausing"), "Keep going")
    ui.until(lambda: ui.tool("pause").isEnabled())
    click(ui.tool("pause"))
    ui.banner("Pausing")
    gate.open()
    ui.banner("Paused")
    assert (ui.tool("pause").isEnabled(), ui.tool("needs_you").text()) == (False, "Needs you: 0")
    ui.press("F5")
    ui.status("Verified")


def test_an_interrupted_run_is_resumed_from_its_banner(ui, desk, gate):
    run = desk.start(gate)
    ui.until(lambda: desk.server.requests)
    desk.workbench.stop_service()
    gate.open()
    ui.launch(desk.workbench, run)
    click(ui.banner("Interrupted"), "Resume")
    ui.status("Verified")
