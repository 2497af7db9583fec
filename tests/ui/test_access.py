from PySide6.QtWidgets import QApplication, QStackedWidget

from tests.support.runs import Round, Script, ask, write
from tests.ui.walking import controls, faults
from workbench.client.setup.rules import Rules
from workbench.core.policy.rules import Rule

WINDOWS = (
    *("new_run", "settings", "doctor", "controls", "fork", "best_of", "memory", "agenda", "needs_you"),
    *("simulate", "import", "export", "dataset", "experiments"),
)


def shown():
    return {window for window in QApplication.topLevelWidgets() if window.isVisible()}


def test_in_every_window_each_control_has_a_name_and_tab_reaches_it_in_reading_order(ui, desk, stand_in):
    run = desk.start(Script(Round([write("a")], check="test -f a"), ask("Go on?", ["Yes", "No"])))
    run.wait()
    Rules(desk.workbench).add([Rule(effect="deny", pattern="git push *", scope="user")])
    main, found = ui.launch(desk.workbench, run), {}
    ui.until(lambda: ui.page.away.isVisible() and main.hub.runs)
    for name in WINDOWS:
        before = shown()
        main.book[name].trigger()
        (window,) = ui.until(lambda before=before: shown() - before)
        if name == "new_run":
            ui.until(lambda window=window: window.form.equipment.ticks)
            for fold in window.form.folds.values():
                fold.set_open(True)
        stack = getattr(window, "tabs", QStackedWidget())
        for place in range(max(1, stack.count())):
            stack.setCurrentIndex(place)
            if name == "settings" and stack.currentWidget() is window.plugins:
                ui.until(lambda window=window: set(window.plugins.ticks.values()) & set(controls(window)))
            for _ in range(3):  # layouts within layouts settle one at a time
                QApplication.processEvents()
            assert controls(window), name
            found[name, place] = faults(window)
        window.close()
    assert {key: value for key, value in found.items() if value} == {}
