import asyncio

from PySide6.QtWidgets import QApplication

from tests.agents.conftest import toy  # noqa: F401
from tests.support.runs import Script
from tests.tools.equipment.helpers import mcp_file, sums
from tests.ui.driving import choose, click, fill, words
from tests.ui.test_new_run import MODEL, filled_form
from workbench.api.agent import Abilities
from workbench.client import Workbench


def test_an_agent_is_chosen_with_no_key_and_what_it_cannot_do_is_said(ui, desk, stand_in, monkeypatch):
    stand_in("able", "true")
    stand_in("loose", "true", Abilities(gate="none"))
    stand_in("elsewhere")
    monkeypatch.setattr(Workbench, "start", Workbench.create)  # the stand-ins cannot converse
    desk.workbench.link.keys.clear()
    window = ui.launch(desk.workbench)
    dialog = filled_form(ui, desk, Script())
    form = dialog.form
    ui.until(lambda: form.equipment.ticks)

    choose(form.agent.choice, "Elsewhere (not installed)")
    ui.shows(form.agents, "Run `get elsewhere`.")
    click(dialog.start)
    ui.until(lambda: "Elsewhere is not installed" in dialog.error.toPlainText())
    choose(form.agent.choice, "Workbench's own, on a model's API")
    assert form.model.text == MODEL

    choose(form.agent.choice, "Able")
    ui.shows(form.model, "It needs no key")
    click(form.folds["Models for each role"].header)
    form.roles.roles["executor"].model.write("agent:loose")
    ui.shows(dialog.refusal, "cannot keep the autonomy level guarded")
    assert {"as manager, auditor", "Gates every call", "as executor", "Gates no call"} <= set(words(form.agents))
    click(dialog.start)
    ui.shows(dialog, "The run was not started")
    assert desk.workbench.runs() == []

    choose(form.autonomy.choice, "Full")
    fill(form.cap, "5")
    click(ui.until(lambda: dialog.prices.asked.get("agent:loose")).free)
    ui.until(lambda: not dialog.prices.isVisible())
    assert form.cap.hint.toPlainText().startswith("Soft")
    click(form.folds["MCP servers and plugins"].header)
    click(form.equipment.ticks["git"])
    fill(form.equipment.files, file := desk.root / "servers.json")
    click(dialog.start)
    ui.until(form.equipment.files.error.isVisible)
    mcp_file(file, sums=sums(desk))
    click(dialog.start)

    config = ui.until(lambda: window.hub.session).state.config
    assert (config.models.manager.id, config.models.executor.id) == ("agent:able", "agent:loose")
    assert (config.plugins, [each.path for each in config.mcp_files]) == ({"git": True}, [str(file)])
    assert window.toolbar.gauges.spend.text().endswith("of $5.00 (soft)")
    levels = ui.page.header.autonomy.model()
    assert [levels.item(place).isEnabled() for place in range(3)] == [False, False, True]
    click(window.status.abilities)
    popup = QApplication.activePopupWidget()
    assert "Restarts on a step" in words(popup)
    popup.close()


def test_an_edit_that_the_agent_cannot_take_is_explained(ui, desk, qt_loop, toy):  # noqa: F811

    toy.abilities = Abilities(gate="all", step=True, mcp=False)
    toy.sessions = [[("ask", "touch a")]]
    run = desk.workbench.create(toy.spec(desk, autonomy="ask"))
    asyncio.events._set_running_loop(None)  # a worker needs the main thread, and a loop that is not Qt's
    asyncio.run(desk.go_on(run))
    asyncio.set_event_loop(qt_loop)
    asyncio.events._set_running_loop(qt_loop)
    ui.launch(desk.workbench, run)
    card = ui.gate(run.summary().gates[0].id)
    assert "cannot take an edited call" not in "".join(words(card))
    click(card, "Edit…")
    ui.shows(card, "toy cannot take an edited call")
