import threading

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Round, Script, ask, events, write
from tests.ui.driving import buttons, choose, click, fill
from workbench.core.config import Limits
from workbench.core.policy.rules import Rule
from workbench.ui.controls.dialog import ControlsDialog


def test_guidance_interrupts_is_heard_and_withdrawn_and_a_draft_answers_no_question(ui, desk):
    script, go_on = Script(ask("Which name?")), threading.Event()
    script.before = lambda seen: go_on.wait(120) and None
    run = desk.start(script)
    ui.launch(desk.workbench, run)
    box, rows = ui.page.message, ui.page.guidance.rows
    try:
        ui.until(lambda: desk.server.requests)
        fill(box.editor, "Use <b>tabs</b>.")
        click(box, "Interrupt")
        QTest.keyClick(box.editor, Qt.Key.Key_Return)
        ui.until(lambda: len(desk.server.requests) == 2 and "s1" in rows and not box.editor.toPlainText())
        assert (rows["s1"].text.text(), rows["s1"].heard.text()) == ("Use <b>tabs</b>.", "Not heard yet")
        fill(box.editor, "Be brief.")
        choose(box.kind, "Guidance, once")
    finally:
        go_on.set()
    ui.banner("The manager asks")
    assert rows["s1"].heard.text() == "Heard"
    click(box, "Send")
    ui.until(lambda: "s2" in rows and not box.editor.toPlainText())
    fill(box.editor, "No new files.")
    choose(box.kind, "A constraint")
    click(box, "Add")
    click(ui.page.guidance, "Withdraw s1")
    ui.until(lambda: list(rows) == ["s2"] and not box.editor.toPlainText())

    fill(box.editor, "Ada")
    click(box, "Answer")
    ui.status("Verified")
    assert [(given.text, given.once) for given in events(run, "guidance_given")][1:] == [("Be brief.", True)]
    assert run.state().config.constraints == ("No new files.",) and not ui.page.guidance.isVisible()


def test_controls_rules_trust_and_autonomy_change_in_mid_run(ui, desk):
    file = desk.workspace / ".workbench.toml"
    file.write_text('[rules]\nallow = ["write_file:a.txt"]\n')
    run = desk.start(Script(Round([write("a.txt"), write("b.txt")])), autonomy="ask", limits=Limits(max_tokens=10**6))
    ui.launch(desk.workbench, run)
    ui.gate("g1")
    click(ui.tool("controls"))
    dialog = ui.dialog(ControlsDialog)
    click(dialog, "Final result")
    fill(dialog.oversight.away, "2h")
    fill(dialog.oversight.protect, "tests/")

    rules = dialog.rules
    dialog.tabs.setCurrentWidget(rules)
    choose(rules.effect, "Deny")
    for scope, pattern in (("This run", "rm *"), ("This project", "scp *"), ("All my runs", "sudo *")):
        choose(rules.scope, scope)
        fill(rules.pattern, pattern)
        click(rules, "Add")
        ui.until(lambda pattern=pattern: f"Remove deny {pattern}" in buttons(rules) and not rules.pattern.text)
    click(rules, "Remove deny scp *")
    ui.until(lambda: "Remove deny scp *" not in buttons(rules))
    ui.shows(rules, "allow write_file:a.txt")
    file.write_text('[rules]\nallow = ["write_file:a.*"]\n')
    click(rules, "Trust the file")
    ui.shows(rules, "has changed meanwhile")
    ui.shows(rules, "allow write_file:a.*")
    click(rules, "Trust the file")
    ui.gate("g2")

    dialog.tabs.setCurrentIndex(2)
    fill(dialog.caps.tokens, "")
    click(dialog.apply)
    ui.shows(dialog, "but not removed")
    for field, text in (
        (dialog.caps.tokens, "2m"),
        (dialog.caps.time, "1h"),
        (dialog.caps.rounds, 9),
        (dialog.caps.money, 5),
    ):
        fill(field, text)
    click(dialog.apply)
    ui.shows(dialog, "a money cap cannot be kept")
    fill(dialog.caps.money, "")
    click(dialog.apply)
    ui.until(lambda: not ui.window.findChildren(ControlsDialog))
    config = run.state().config
    assert (config.reviews, config.away_seconds, config.protect) == (("result",), 7200, ("tests/",))
    assert config.limits == Limits(max_rounds=9, max_tokens=2 * 10**6, max_seconds=3600)
    assert config.rules == (Rule(effect="deny", pattern="rm *"),) and desk.workbench.settings().rules.deny == (
        "sudo *",
    )

    level = ui.page.header.autonomy
    QTest.keyClicks(level, "f")
    assert level.currentText() == "Ask"
    choose(level, "Guarded")
    assert ui.gate("g3").title.text() == "Review the result"
    assert (ui.summary.autonomy, (desk.workspace / "b.txt").exists()) == ("guarded", True)
