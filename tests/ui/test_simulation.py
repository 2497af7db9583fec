from tests.evaluate.test_simulation import SCENARIO
from tests.ui.driving import click, fill
from workbench.system import itself
from workbench.ui.simulation.dialog import SimulationDialog


def test_a_scenario_is_simulated_from_the_window_and_its_run_opens(ui, desk):
    (desk.root / "shop.toml").write_text(SCENARIO.replace("burst = 12", "burst = 1"))
    ui.launch(desk.workbench).book["simulate"].trigger()
    dialog = ui.dialog(SimulationDialog)
    fill(dialog.scenario, "nonesuch")
    click(dialog.start)
    ui.shows(dialog, "Cannot read nonesuch")
    fill(dialog.scenario, desk.root / "shop.toml")
    click(dialog.start)
    ui.shows(dialog, "Commitments: 2 of 4 kept")
    ui.shows(dialog, "a script, not a real model")
    run = dialog.report.run
    click(dialog.show_run)
    assert ui.until(lambda: ui.window.hub.session).run.id == run


def test_a_simulation_whose_program_is_gone_says_so_and_can_be_tried_again(ui, desk, monkeypatch):
    ui.launch(desk.workbench).book["simulate"].trigger()
    dialog = ui.dialog(SimulationDialog)
    monkeypatch.setattr(itself, "command", lambda *_: [str(desk.root / "uninstalled")])
    click(dialog.start)
    ui.shows(dialog, "uninstalled did not start")
    assert dialog.start.isEnabled()
