import json
import shlex

from tests.plugins.conftest import install  # noqa: F401
from tests.support.runs import Round, Script
from tests.tools.equipment.helpers import living, mcp_file, started, sums
from tests.ui.driving import buttons, choose, click, fill, words
from workbench.ui.settings.dialog import SettingsDialog
from workbench.ui.settings.mcp_forms import AddServer, RemoveServer, TrustFile
from workbench.ui.widgets.pictures import PictureViewer, Thumbnail

PANELS = """
def make():
    from PySide6.QtWidgets import QLabel
    return QLabel()

@hook
def workbench_panels():
    return [
        Panel("Unmade", lambda: None, print),
        Panel("Fragile", make, lambda label, summary: 1 / 0),
        Panel("Clock", make, lambda label, summary: label.setText(f"It is {summary.status}.")),
    ]
"""


def settings(ui, desk, name):
    ui.launch(desk.workbench).hub.preferences.folder = str(desk.workspace)
    click(ui.tool("settings"))
    dialog = ui.dialog(SettingsDialog)
    dialog.tabs.setCurrentWidget(page := getattr(dialog, name))
    return dialog, page


def press(ui, widget, label):
    click(ui.until(lambda: buttons(widget).get(label)))


def test_a_server_is_added_tested_and_removed_and_a_file_is_trusted_only_as_it_was_shown(ui, desk):
    file = mcp_file(desk.workspace / ".mcp.json", theirs=sums(desk, "first"))
    _, page = settings(ui, desk, "mcp")
    click(page.add)
    form, entry = ui.dialog(AddServer), sums(desk)
    fill(form.name, "sums")
    fill(form.target, shlex.join([entry["command"], *entry["args"]]))
    fill(form.pairs, "no sign")
    click(form.confirm)
    ui.shows(form, "Write each line as NAME=VALUE.")
    fill(form.pairs, "MODE=quick")
    click(form.confirm)
    ui.until(lambda: "sums" in page.cards)
    assert json.loads(desk.home.mcp_servers.read_text())["mcpServers"]["sums"] == entry | {"env": {"MODE": "quick"}}

    click(page.test)
    press(ui, page, "9 tools, 5 read-only")
    ui.until(lambda: words(page).count("Read-only") == 5)
    assert (len(started(desk)), living(started(desk))) == (1, [])
    assert "Not trusted" in words(page.cards["theirs"])

    press(ui, page, "Review and trust…")
    ui.shows(form := ui.dialog(TrustFile), "0 first")
    mcp_file(file, theirs=sums(desk, "second"))
    click(form.confirm)
    ui.shows(form, "has changed since you looked")
    click(form.cancel)
    ui.shows(page, "0 second")
    press(ui, page, "Review and trust…")
    click(ui.dialog(TrustFile).confirm)
    press(ui, page, "Stop trusting")
    ui.shows(page, "Not trusted")

    press(ui, page, "Remove…")
    click(ui.dialog(RemoveServer).confirm)
    ui.until(lambda: list(page.cards) == ["theirs"])


def test_plugins_hooks_skills_and_search_are_shown_and_set(ui, desk, install):  # noqa: F811
    install("cracked", "raise ImportError('<i>no wheel</i>')")
    desk.home.create()
    desk.home.settings.write_text('[[hooks]]\ncommand = "./guard.sh"\ntools = "shell"\n')
    for name, text in {"release": "---\nname: release\ndescription: Cuts a release.\n---\nDo.", "torn": "?"}.items():
        (folder := desk.workspace / ".agents/skills" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(text)
    dialog, page = settings(ui, desk, "plugins")
    ui.shows(page, "<i>no wheel</i>")
    ui.shows(page, "./guard.sh")
    click(page.ticks["git"])
    assert ui.until(lambda: desk.workbench.settings().plugins.get("git")).enabled

    dialog.tabs.setCurrentWidget(dialog.skills)
    ui.shows(dialog.skills, "Cuts a release.")
    ui.shows(dialog.skills, "torn")

    dialog.tabs.setCurrentWidget(page := dialog.search)
    ui.until(page.isEnabled)
    choose(page.choice, "SearXNG")
    click(dialog.done_button)
    ui.shows(page, "SearXNG needs the address")
    fill(page.url, "http://search.test")
    click(dialog.done_button)
    ui.until(lambda: desk.workbench.settings().search.url == "http://search.test")


def test_a_verdict_shows_its_screenshot_and_only_a_sound_panel_of_a_plugin_stays(ui, desk, install):  # noqa: F811
    install("clock", PANELS)
    file = mcp_file(desk.root / "servers.json", sums=sums(desk, roles=["auditor"]))
    run = desk.start(Script(Round(looks=[("mcp__sums__picture", {})])), mcp_files=[file])
    window = ui.launch(desk.workbench, run)
    ui.shows(window.panes.problem, "The panel Fragile of the plugin clock is skipped: ZeroDivisionError")
    ui.shows(window.panes.problem, "`make` must return a QWidget")
    tabs = ui.page.tabs
    titles = [tabs.tabText(place) for place in range(tabs.count())]
    assert {"Clock", "Fragile", "Unmade"} & set(titles) == {"Clock"}
    tabs.setCurrentIndex(titles.index("Clock"))
    ui.shows(tabs.currentWidget(), "It is verified.")

    thumbnail = ui.until(lambda: window.panes.verdicts.findChild(Thumbnail))
    ui.until(lambda: thumbnail.isVisible() and not thumbnail.image.isNull())
    click(thumbnail)
    viewer = ui.dialog(PictureViewer)
    ui.until(lambda: viewer.picture.pixmap().size() == thumbnail.image.size())
