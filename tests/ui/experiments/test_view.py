import csv
import json
import shutil
from itertools import product
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMenu

from tests.evaluate.experiments.tasks import acting, make_task, needs_sandbox
from tests.support.runs import write
from tests.ui.driving import buttons, click, click_row, fill, words
from workbench.client import ModelSpec
from workbench.core.money import NANO, Usage
from workbench.core.summary import UsageSummary
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Experiment, Setup, Skipped, Trial, status_of
from workbench.evaluate.experiments.store import list_experiments, save_experiment, verifier_folder
from workbench.resources import resource
from workbench.ui.exchange.importing import ImportDialog
from workbench.ui.experiments.dialogs import DeleteExperiment, ResumeExperiment
from workbench.ui.experiments.form import NewExperiment
from workbench.ui.experiments.table import COLUMNS
from workbench.ui.experiments.view import Experiments

FLOWS = ("audited", "linear")
SPOKEN = Qt.ItemDataRole.AccessibleTextRole
USED = UsageSummary(input_tokens=900, cached_tokens=0, output_tokens=100, usd=0.25, estimated=False)


def trial(task, workflow, reward, model="openai:big", **more):
    judged = {"status": status_of(reward), "reward": reward, "said_done": True, "usage": {"executor": USED}}
    return Trial(task=task, workflow=workflow, model=model, **judged | more)


def store(desk, trials=None, **more):
    trials = trials or [trial(task, flow, float(flow == "audited" or task == "a")) for task in "ab" for flow in FLOWS]
    experiment = Experiment(**{"id": "x1", "name": "<b>Mine</b>", "created_at": 1, "trials": trials} | more)
    save_experiment(desk.home, experiment)
    return experiment


@pytest.fixture
def view(ui, desk):
    window = ui.launch(desk.workbench)
    window.book["experiments"].trigger()
    return ui.dialog(Experiments)


def shown(ui, view, experiment):
    view.show_experiment(experiment.id)
    ui.until(lambda: view.page.entry and view.page.experiment == experiment)
    return view.page


def column(page, title):
    table = page.summary.table
    return [table.item(row, list(COLUMNS).index(title)).text() for row in range(table.rowCount())]


def test_with_no_experiment_the_window_says_what_to_do(ui, view):
    view.show()
    ui.shows(view, "needs no key")
    assert {"Run the scripted example", "New experiment…"} <= buttons(view.empty).keys()
    assert not view.example.isVisible()


def test_the_table_and_the_charts_give_each_configurations_figures(ui, desk, view):
    page = shown(ui, view, store(desk, skipped=[Skipped(task="boot-a-vm", why="It needs an image.")]))
    assert (column(page, "Pass rate"), column(page, "False completions")) == (["100%", "50%"], ["0", "1"])
    assert (column(page, "Tokens"), column(page, "Cost")) == (["2k", "2k"], ["$0.50", "$0.50"])
    assert page.summary.lies.accessibleDescription() == "audited: 0 of 2; linear: 1 of 2"
    assert "linear: $0.25 a trial, 50% passed" in page.summary.costs.accessibleDescription()
    assert {"<b>Mine</b>", "Imported", "boot-a-vm: It needs an image."} <= set(words(page))
    assert SCRIPTED_NOTE not in words(page) and "Resume" not in buttons(page)
    assert not view.grab().isNull()


def test_an_unknown_price_is_not_shown_as_free(ui, desk, view):
    unpriced = {"executor": USED.model_copy(update={"usd": None})}
    page = shown(ui, view, store(desk, [trial("a", "linear", 1, usage=unpriced), trial("a", "other", None, usage={})]))
    assert (column(page, "Cost")[0], column(page, "Pass rate")) == ("unknown", ["100%", "–"])
    assert page.summary.costs.accessibleDescription() == "linear: 1k tokens a trial, 100% passed"


def test_another_agents_false_completions_are_unknown_and_not_zero(ui, desk, view):
    page = shown(ui, view, store(desk, [trial("a", "terminus", 0, said_done=None), trial("a", "linear", 0)]))
    assert column(page, "False completions") == ["unknown", "1"]
    assert page.summary.lies.accessibleDescription() == "terminus: unknown; linear: 1 of 1"


def test_the_keyboard_reaches_a_trial_and_its_verifiers_output(ui, desk, view):
    page = shown(ui, view, store(desk))
    (folder := verifier_folder(desk.home, "x1", 3)).mkdir(parents=True)
    (folder / "test-stdout.txt").write_text("noise\n" * 20_000 + "\x1b[31m<b>1 failed</b>")
    page.tabs.setCurrentWidget(page.trials)
    grid = page.trials.grid
    grid.setCurrentIndex(grid.model().index(0, 0))
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right):
        QTest.keyClick(grid, key)
    assert grid.currentIndex().data(SPOKEN) == "False completion: b, linear, repeat 1"
    ui.until(lambda: page.trials.output.toPlainText().endswith("noise\n<b>1 failed</b>"))
    assert "left out" in page.trials.output.toPlainText() and not page.trials.open.isEnabled()


def test_a_new_result_in_a_large_grid_moves_neither_selection_nor_scroll(ui, desk, view):
    cells = [(f"t{task}", flow, f"openai:{model}") for task in range(89) for flow in FLOWS for model in "ab"]
    trials = [Trial(task=t, workflow=w, model=m, repeat=n) for t, w, m in cells for n in range(1, 6)]
    page = shown(ui, view, store(desk, trials))
    page.tabs.setCurrentWidget(page.trials)
    grid = page.trials.grid
    grid.setCurrentIndex(index := grid.model().index(70, 19))
    place, scrolled = grid.cells.place(index), ui.until(grid.verticalScrollBar().value)
    trials[place] = trials[place].model_copy(update={"status": "passed", "reward": 1.0})
    store(desk, trials)
    ui.until(lambda: page.trials.title.text().startswith("Passed"))
    assert (grid.currentIndex(), grid.verticalScrollBar().value()) == (index, scrolled)


@pytest.mark.parametrize(("choice", "name"), [("CSV, every trial…", "out.csv"), ("JSON…", "out.json")])
def test_results_are_saved_to_a_file(ui, desk, view, choice, name):
    page = shown(ui, view, store(desk))
    click(page.save)
    menu = page.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == choice).trigger()
    menu.close()
    chooser = ui.dialog(QFileDialog)
    chooser.fileSelected.emit(str(desk.root / name))
    chooser.close()
    ui.shows(page, "Saved")
    text = (desk.root / name).read_text(encoding="utf-8")
    assert text.startswith("{" if name.endswith("json") else "\ufefftask,")  # Excel needs the mark
    assert len(json.loads(text)["trials"] if name.endswith("json") else list(csv.DictReader(text.splitlines()))) == 4


def test_a_damaged_experiment_is_named_and_hides_no_other(ui, desk, view):
    store(desk, id="x2")
    (desk.home.experiments / "x2" / "experiment.json").write_text("{")
    shown(ui, view, store(desk))
    ui.shows(view, "is damaged")


def test_a_spent_budget_is_asked_for_again_on_resuming(ui, desk, view):
    setup, trials = Setup(folder="gone", models=(), max_nano_usd=10**9), [Trial(task="a", workflow="linear", model="m")]
    click(shown(ui, view, store(desk, trials, setup=setup, status="budget")), "Resume")
    dialog = ui.dialog(ResumeExperiment)
    assert dialog.budget.text == "1.00"
    for typed, complaint in (("0", "above zero"), ("", "not an amount")):
        fill(dialog.budget, typed)
        click(dialog.confirm)
        ui.shows(dialog, complaint)


@pytest.mark.slow
@needs_sandbox
def test_a_local_model_is_tried_from_the_form_and_goes_on_when_its_budget_is_raised(ui, desk, view):
    agent = acting(write("done.txt"), usage=Usage(output_tokens=1000))  # a dollar a call
    url, page = desk.serve(agent).base_url("openai-chat"), view.page
    view.ask_new()
    form = ui.dialog(NewExperiment)
    fill(form.folder, make_task(desk.root / "tasks"))
    [model] = form.models.rows
    for field, text in ((model.model, "openai-chat:own"), (model.server, url), (form.repeats, 1), (form.budget, 1.5)):
        fill(field, text)
    fill(form.tokens, "50k")
    click(form.workflows["audited"])
    ui.shows(form, "= 1 trial")
    rates = ui.until(lambda: form.models.prices.asked.get("openai-chat:own")).rates
    click(form.confirm)
    ui.shows(form, "Give this price.")
    fill(rates.input, 0)
    fill(rates.output, 1000)
    click(form.confirm)
    ui.until(lambda: page.status.text() == "Budget spent")

    click(page, "Resume")
    dialog = ui.dialog(ResumeExperiment)
    fill(dialog.budget, 5)
    click(dialog.confirm)

    ui.until(lambda: page.status.text() == "Finished")
    assert (column(page, "Passed"), column(page, "Cost"), len(desk.server.requests)) == (["1 of 1"], ["$2.00"], 2)
    assert (page.experiment.setup.max_nano_usd, page.experiment.setup.max_tokens) == (5 * NANO, 50_000)


def test_the_form_gives_a_role_its_own_model_and_server(ui, view):
    view.ask_new()
    form = ui.dialog(NewExperiment)
    fill(form.models.rows[0].model, "scripted:liar")
    click(form.more.header)
    auditor = form.models.roles["auditor"]
    fill(auditor.server, "http://127.0.0.1:1234/v1")
    click(form.more.header)
    click(form.confirm)
    ui.shows(form, "Name the model that this server")
    fill(auditor.model, "openai-chat:judge")
    ui.shows(form, "What does openai-chat:judge cost?")
    click(form.models.prices.asked["openai-chat:judge"].free)
    ui.until(lambda: not form.models.prices.asked)
    setup = form.prepare().args[0]
    assert (setup.manager, setup.auditor) == (None, ModelSpec("openai-chat:judge", "http://127.0.0.1:1234/v1"))


def test_the_form_names_what_a_task_needs_and_refuses_bad_input(ui, desk, view):
    shutil.copytree(resource("tasks", "extend-cli"), task := desk.root / "tasks" / "heavy")
    (task / "environment" / "Dockerfile").write_text("FROM ubuntu\nRUN apt-get install -y qemu\n")
    view.show()
    view.ask_new()
    form = ui.dialog(NewExperiment)
    ui.shows(form, "8 tasks × 2 configurations × 3 repeats = 48 trials")
    fill(form.folder, desk.workspace)
    ui.shows(form, "There is no task in")
    fill(form.folder, task.parent)
    ui.until(form.tasks.count)
    assert "heavy — will be skipped" in form.tasks.item(0).text()
    fill(form.models.rows[0].model, "nonsense")
    click(form.confirm)
    ui.shows(form, "does not name a provider")
    assert list_experiments(desk.home) == []


def test_an_imported_harbor_job_shows_its_trials_and_opens_their_runs(ui, view):
    click(view, "Import a Harbor job…")
    ui.dialog(ImportDialog).take(str(Path(__file__).parents[2] / "evaluate" / "harbor" / "job"))
    page, runs = view.page, ui.window.panes.runs
    ui.until(lambda: page.status.text() == "Imported")
    page.tabs.setCurrentWidget(page.trials)
    grid = page.trials.grid
    cells = (grid.cells.index(*at) for at in product(range(grid.cells.rowCount()), range(grid.cells.columnCount())))
    grid.setCurrentIndex(lie := next(cell for cell in cells if "False completion" in (cell.data(SPOKEN) or "")))
    run = page.experiment.trials[grid.cells.place(lie)].run
    click(page.trials.open)
    ui.until(lambda: ui.window.hub.session and len(ui.window.hub.runs) > 1)
    assert ui.summary.id == run and view.isVisible() and view.windowHandle().transientParent() is None
    ui.until(lambda: [listed.id for listed in runs.model.runs] == [run])
    assert "3 runs in Experiments" in buttons(runs)


@pytest.mark.slow
def test_an_experiment_runs_from_the_form_and_a_cell_opens_its_run(ui, desk, view):
    view.show()
    view.ask_new()
    form, page, runs = ui.dialog(NewExperiment), view.page, ui.window.panes.runs
    ui.shows(form, "48 trials")
    for item in map(form.tasks.item, range(8)):
        item.setCheckState(Qt.CheckState.Checked if "extend-cli" in item.text() else Qt.CheckState.Unchecked)
    click(form.workflows["audited"])
    fill(form.models.rows[0].model, "scripted:liar")
    fill(form.repeats, 1)
    click(form.confirm)
    ui.until(lambda: page.status.text() == "Finished")
    assert column(page, "False completions") == ["1"] and SCRIPTED_NOTE in words(page)
    ui.until(lambda: "1 run in Experiments" in buttons(runs))
    assert runs.model.runs == []

    page.tabs.setCurrentWidget(page.trials)
    click_row(page.trials.grid, page.trials.grid.model().index(0, 0))
    ui.until(lambda: "FAILED" in page.trials.output.toPlainText())
    QTest.keyClick(page.trials.grid, Qt.Key.Key_Return)
    ui.status("Claimed")
    assert [run.id for run in runs.model.runs] == [page.experiment.trials[0].run]

    click(runs, "1 run in Experiments")
    click(page.delete)
    click(ui.dialog(DeleteExperiment).confirm)
    ui.until(view.empty.isVisible)
    assert desk.workbench.runs() == [] and ui.window.hub.session is None


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_scripted_example_survives_a_stop_and_shows_what_the_audit_catches(ui, qtbot, view):
    view.show()
    ui.until(view.empty.isVisible)
    click(view.empty, "Run the scripted example")
    page = view.page
    ui.until(lambda: page.entry and page.experiment.done)
    click(page.stop)
    ui.until(lambda: page.status.text() == "Stopped")
    click(page.resume)
    qtbot.waitUntil(lambda: page.status.text() == "Finished", timeout=800_000)
    assert (column(page, "False completions"), column(page, "Passed")) == (["0", "2"], ["8 of 8", "6 of 8"])
