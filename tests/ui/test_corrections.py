"""Overruling, rolling back, retracting and constraining, on suspended runs with real workers."""

import subprocess

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Round, Script, ask, events, shell, write
from tests.ui.driving import buttons, click, fill, words
from workbench.core.config import Limits
from workbench.ui.verdicts.rollback import RollbackDialog
from workbench.ui.widgets.form import AskText
from workbench.ui.widgets.rows import ROW

COMMIT = "git add -A && git -c user.name=A -c user.email=a@example.com commit -qm"


def answer(ui, text, caution=None):
    dialog = ui.dialog(AskText)
    assert dialog.caution.words.toPlainText() == (caution or "")
    fill(dialog.field, text)
    closed = []
    dialog.accepted.connect(lambda: closed.append(True))
    click(dialog.confirm)
    ui.until(lambda: closed)


def test_a_failed_round_is_rolled_back_and_verdicts_and_facts_are_overruled(ui, desk):
    def sh(command):
        return subprocess.run(
            command, shell=True, cwd=desk.workspace, check=True, capture_output=True, text=True
        ).stdout

    sh(f"git init -q && echo old > old.txt && echo keep > gone.txt && {COMMIT} first")
    steps = [write("new.txt"), write("shared.txt"), shell(f"echo bad > old.txt; rm gone.txt; {COMMIT} second")]
    run = desk.start(Script(Round(), Round(), Round(steps, check="false"), ask("Well?")), constraints=("Be brief.",))
    window = ui.launch(desk.workbench, run)
    verdicts, facts, plan = window.panes.verdicts, window.panes.facts, window.panes.plan
    ui.until(lambda: ui.summary.reason == "question" and len(verdicts.cards) == 3)
    failed, passed, _ = verdicts.cards
    ui.until(lambda: "Roll back files…" in buttons(failed))
    assert "Roll back files…" not in buttons(passed)

    (desk.workspace / "shared.txt").write_text("the person's\n")
    click(failed, "Roll back files…")
    dialog = ui.dialog(RollbackDialog)
    ui.shows(dialog, "restore  gone.txt\nremove   new.txt\nrevert   old.txt\nremove   shared.txt")
    click(dialog.confirm)
    ui.shows(failed, "1 conflict, left untouched:\nshared.txt: ")
    assert sh("ls; cat old.txt shared.txt") == "gone.txt\nold.txt\nshared.txt\nold\nthe person's\n"
    assert sh("git log --format=%s") == "second\nfirst\n"

    ui.until(lambda: not any(each.isVisible() for each in window.findChildren(RollbackDialog)))
    click(failed, "Roll back files…")
    dialog = ui.dialog(RollbackDialog)
    ui.until(dialog.confirm.isEnabled)
    QTest.keyClick(dialog.git, Qt.Key.Key_Space)
    click(dialog.confirm)
    ui.until(lambda: len(events(run, "files_rolled_back")) == 2 and not window.findChildren(RollbackDialog))
    assert sh("git log --format=%s") == "first\n"

    click(failed, "Accept anyway…")
    click(ui.dialog(AskText).confirm)
    assert "Write a reason." in words(ui.dialog(AskText))
    answer(ui, "Good enough")
    ui.shows(failed, "It failed its audit. Your reason: Good enough")
    assert failed.word.text() == plan.items["n3"].data(0, ROW).look.word == "Accepted by you"
    assert plan.progress.text() == "2 of 3 verified"
    click(passed, "Reject…")
    answer(ui, "It is wrong")
    ui.until(lambda: passed.word.text() == "Rejected by you")

    ui.press("Ctrl+5")
    ui.until(lambda: list(facts.cards) == ["f1"])
    click(facts.cards["f1"], "Retract…")
    answer(ui, "Outdated", "n1 rests on it, so it becomes stale and must be verified again.")
    ui.until(lambda: not facts.cards)
    assert [event.reason for event in events(run, "fact_retracted")] == ["Outdated"]
    click(facts, "Add a constraint…")
    answer(ui, "No <i>tabs</i>.")
    ui.shows(facts.constraints, "Be brief.\nNo <i>tabs</i>.")

    session = window.hub.session
    session.close()
    session.live, session.state = False, run.log.state(failed.seq)
    session.changed.emit()
    assert list(facts.cards) == ["f1", "f2"] and not buttons(facts)
    ui.press("Ctrl+4")
    ui.until(lambda: [card.word.text() for card in verdicts.cards] == ["Not verified", "Verified", "Verified"])
    assert not [name for name in buttons(verdicts) if name.endswith("…")]


def test_accepting_a_failed_closing_audit_ends_the_run_and_never_reads_verified(ui, desk):
    script = Script()
    script.closing = Round(met=False)
    verdicts = ui.launch(desk.workbench, desk.start(script, limits=Limits(max_rounds=1))).panes.verdicts
    ui.until(lambda: ui.summary.reason == "budget" and "Accept anyway…" in buttons(verdicts))
    assert "Roll back files…" not in buttons(verdicts)
    click(verdicts, "Accept anyway…")
    answer(ui, "I checked", "This ends the run.")

    ui.until(lambda: verdicts.cards[0].word.text() == "Accepted by you")
    assert ui.summary.status == "stopped" and ui.summary.detail.startswith("Accepted by you, not verified")
    assert "Accept anyway…" not in buttons(verdicts)
