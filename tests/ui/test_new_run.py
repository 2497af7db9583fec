from decimal import Decimal
from pathlib import Path

from tests.support.runs import Round, Script, write
from tests.ui.driving import choose, click, fill, words
from workbench.client import Workbench
from workbench.client.setup.providers import Providers
from workbench.core.money import NANO
from workbench.core.policy.rules import Rule
from workbench.ui.diff.view import DiffView
from workbench.ui.new_run.dialog import NewRunDialog
from workbench.ui.settings.dialog import SettingsDialog
from workbench.workspace.sandboxing import sandbox

MODEL = "openai-chat:test-model"


def filled_form(ui, desk, script=None, model=MODEL):
    if script:
        Providers(desk.workbench).set_base_url("openai-chat", desk.serve(script).base_url("openai-chat"))
    click(ui.tool("new_run"))
    dialog = ui.dialog(NewRunDialog)
    fill(dialog.form.goal, "Make the parts.")
    fill(dialog.form.folder, desk.workspace)
    fill(dialog.form.model, model)
    if popup := dialog.form.names.completer().popup():
        popup.hide()
    return dialog


def test_a_run_started_from_the_form_ends_verified(ui, desk):
    window = ui.launch(desk.workbench)
    dialog = filled_form(ui, desk, Script(Round([write("a.txt", "hello\n")], check="test -f a.txt")))
    rates = ui.until(lambda: dialog.prices.asked.get(MODEL)).rates
    fill(rates.input, "3")
    fill(rates.output, "15")
    fill(dialog.form.cap, "2.50")
    click(dialog.start)

    ui.status("Verified")
    assert (desk.workspace / "a.txt").read_text() == "hello\n"
    assert window.panes.plan.progress.text() == "1 of 1 verified"
    billed = sum(3 * usage.input_tokens + 15 * usage.output_tokens for usage in desk.server.billed) / 1e6
    assert window.toolbar.gauges.spend.text() == f"${billed:.2f} of $2.50"
    assert window.toolbar.gauges.round.text() == "Round 2 of 25"
    ui.press("Ctrl+3")
    ui.shows(ui.page.result, "Part 1 is in place")
    diff = ui.until(lambda: ui.page.result.files.get("a.txt")).findChild(DiffView)
    ui.until(lambda: "+hello" in diff.text())


def test_a_linear_run_started_from_the_form_ends_claimed(ui, desk):
    window = ui.launch(desk.workbench)
    dialog = filled_form(ui, desk, Script())
    choose(dialog.form.workflow.choice, "Linear")
    click(ui.until(lambda: dialog.prices.asked.get(MODEL)).free)
    ui.until(lambda: not dialog.prices.isVisible())
    click(dialog.start)

    ui.status("Claimed")
    assert window.panes.plan.progress.text() == "0 of 1 verified"
    ui.press("Ctrl+3")
    ui.shows(ui.page.result, "CLAIM: it all works.")


def test_a_price_is_asked_for_once_and_a_local_model_is_free_in_one_click(ui, desk):
    ui.launch(desk.workbench)
    dialog = filled_form(ui, desk, Script())
    click(dialog.start)
    ui.shows(dialog, "Give this price.")
    assert desk.workbench.runs() == []

    click(dialog.prices.asked[MODEL].free)
    ui.until(lambda: not dialog.prices.isVisible())
    assert desk.workbench.settings().prices[MODEL].output == Decimal(0)
    click(dialog.start)
    ui.status("Verified")

    ui.press("Ctrl+N")
    again = ui.dialog(NewRunDialog)
    ui.shows(again.form.model, "Free.")
    assert (again.form.goal.text, again.form.folder.text, again.form.model.text) == ("", str(desk.workspace), MODEL)
    assert again.prices.asked == {}


def test_errors_stand_by_their_field_and_nothing_typed_is_lost(ui, desk):
    ui.launch(desk.workbench)
    dialog = filled_form(ui, desk)
    form, limits = dialog.form, dialog.form.folds["Rounds, tokens and time"]
    fill(form.folder, desk.root / "absent")
    fill(form.cap, "five")
    click(limits.header)
    fill(form.limits.rounds, "many")
    click(limits.header)
    click(dialog.start)
    ui.shows(form.folder, "does not exist")
    ui.shows(form.cap, "'five' is not an amount")
    fill(form.cap, "5")

    fill(form.folder, desk.workspace)
    assert words(form.folder) == ["Folder"]
    click(dialog.start)
    ui.shows(form.limits.rounds, "'many' is not a whole number")
    assert limits.is_open

    click(dialog.cancel)
    click(ui.tool("new_run"))
    assert (ui.dialog(NewRunDialog).form.goal.text, form.limits.rounds.text) == ("Make the parts.", "many")
    assert desk.workbench.runs() == []


def test_a_missing_key_is_said_before_and_after_start_is_pressed(ui, desk):
    ui.launch(Workbench(desk.home, {name: value for name, value in desk.environ.items() if "KEY" not in name}))
    dialog = filled_form(ui, desk, model="anthropic:unheard-of")
    ui.shows(dialog.form.model, "There is no key for it yet")
    fill(dialog.form.cap, "")
    click(dialog.start)
    ui.shows(dialog, "There is no key for anthropic:unheard-of")
    assert dialog.start.isEnabled()

    click(dialog, "Add key…")
    settings = ui.dialog(SettingsDialog)
    ui.until(lambda: settings.contents.rows[0].spoken == "Anthropic, No key yet")
    fill(settings.pages["anthropic"].key, "sk-typed-0123456789")
    click(settings.done_button)
    ui.until(lambda: dialog.providers_button.text() == "Providers…")
    assert "There is no key" not in " ".join(words(dialog))


def test_every_folded_option_reaches_the_run(ui, desk):
    ui.launch(desk.workbench)
    dialog = filled_form(ui, desk)
    form, url = dialog.form, desk.serve(Script()).base_url("openai-chat")
    (extra := desk.root / "extra").mkdir()
    for fold in form.folds.values():
        click(fold.header)
    for field, text in {
        form.rules.checks: "true",
        form.rules.constraints: "Be brief.",
        form.limits.rounds: "7",
        form.limits.tokens: "2m",
        form.limits.times["executor_seconds"]: "2h",
        form.roles.all.server: url,
        form.roles.roles["auditor"].model: "openai-chat:other-model",
        form.roles.roles["fallback"].model: "openai-chat:other-model",
        form.roles.context: "64k",
        form.sandbox.writable: extra,
        form.sandbox.rebuildable: "build, dist",
        form.breakpoints: "role:manager",
    }.items():
        fill(field, text)
    form.roles.roles["manager"].effort.setCurrentText("high")
    form.sandbox.no_network.click()
    for model in (MODEL, "openai-chat:other-model"):
        click(ui.until(lambda model=model: dialog.prices.asked.get(model)).free)
        ui.until(lambda model=model: model not in dialog.prices.asked)
    click(dialog.start)

    config = ui.until(lambda: ui.window.hub.session).state.config
    assert (config.checks, config.constraints, config.rebuildable) == (("true",), ("Be brief.",), ("build", "dist"))
    assert [point.spec for point in config.breakpoints] == ["role:manager"]
    limits, models = config.limits, config.models
    assert (limits.max_rounds, limits.max_tokens, limits.max_nano_usd) == (7, 2_000_000, 5 * NANO)
    assert (limits.executor_seconds, limits.manager_seconds) == (7200, 300)
    assert [model.name for model in models.all()] == ["test-model", "test-model", "other-model", "other-model"]
    assert {(model.base_url, model.context_window) for model in models.all()} == {(url, 64_000)}
    assert (models.manager.effort, models.executor.effort) == ("high", None)
    assert (config.sandbox.enabled, config.sandbox.network, config.sandbox.writable) == (True, False, (str(extra),))


def test_the_forms_controls_reach_a_run_that_works_in_a_copy(ui, desk):
    (desk.workspace / "mine.txt").write_text("mine\n")
    ui.launch(desk.workbench)
    dialog = filled_form(ui, desk, Script(Round([write("a.txt")])))
    form = dialog.form
    for fold in form.folds.values():
        fold.set_open(True)
    fill(form.cap, "")
    click(form.copy)
    choose(form.autonomy.choice, "Ask")
    click(form.oversight, "Final result")
    fill(form.oversight.away, "2h")
    fill(form.oversight.protect, "tests/")
    fill(form.limits.working_time, "90m")
    fill(form.roles.roles["stronger"].model, "openai-chat:bigger")
    fill(form.permissions.deny, "rm a; rm b")
    click(dialog.start)
    ui.shows(form.permissions.deny, "has an unquoted ;")
    fill(form.permissions.deny, "rm *")
    seen = []
    dialog.accepted.connect(lambda: seen.append(dialog.copying.words.text()))
    click(dialog.start)

    config = ui.until(lambda: ui.window.hub.session).state.config
    assert (config.autonomy, config.reviews, config.away_seconds) == ("ask", ("result",), 7200)
    assert (config.protect, config.rules) == (("tests/",), (Rule(effect="deny", pattern="rm *"),))
    assert (config.limits.max_seconds, config.models.stronger.name) == (5400, "bigger")
    assert config.copy_of == str(desk.workspace) and Path(config.workspace, "mine.txt").exists()
    assert seen == ["Copied 1 of 1 files"]


def test_the_form_says_in_plain_sight_that_commands_will_not_be_confined(ui, desk, monkeypatch):
    monkeypatch.setattr(sandbox, "CAN_SANDBOX", False)
    ui.launch(desk.workbench).book["new_run"].trigger()
    dialog = ui.dialog(NewRunDialog)
    ui.shows(dialog, "There is no sandbox here: the sandbox needs Linux")
    dialog.form.sandbox.no_sandbox.setChecked(True)  # as the settings may, in a section that is folded away
    ui.shows(dialog, "The sandbox is off")
