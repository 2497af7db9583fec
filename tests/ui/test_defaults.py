from PySide6.QtGui import QDesktopServices

from tests.support.runs import Script
from tests.ui.driving import choose, click, fill
from workbench.ui.new_run.dialog import NewRunDialog
from workbench.ui.settings.dialog import SettingsDialog


def opened(ui, desk, text):
    desk.home.create()
    desk.home.settings.write_bytes(text.encode())
    ui.launch(desk.workbench)
    click(ui.tool("settings"))
    return ui.dialog(SettingsDialog)


def test_the_window_edits_both_files_and_loses_no_comment_and_no_other_edit(ui, desk, qtbot):
    desk.workbench.link.environ["WORKBENCH_MAX_ROUNDS"] = "9"
    (file := desk.workspace / ".workbench.toml").write_text('# theirs\nchecks = ["a"]\n')
    dialog = opened(ui, desk, "# mine\r\nmax_usd = 5  # enough\r\n")
    dialog.tabs.setCurrentWidget(page := dialog.defaults)
    ui.shows(page, "WORKBENCH_MAX_ROUNDS overrides it, with 9.")
    fill(page.fields["max_usd"], "$7")
    desk.home.settings.write_bytes(b"# mine\r\nmax_usd = 6  # enough\r\nmax_workers = 2\r\n")

    dialog.tabs.setCurrentWidget(theirs := dialog.project)
    fill(theirs.folder, desk.workspace)
    ui.shows(theirs.trust, 'checks = ["a"]')
    click(theirs.folds["Oversight"].header)
    theirs.fields["checks"].write("a\nb")
    choose(theirs.fields["autonomy"].editor, "Ask")
    click(dialog.done_button)
    ui.shows(page, "meanwhile, so nothing was saved")
    with qtbot.waitSignal(dialog.accepted):
        click(dialog.done_button)

    assert desk.home.settings.read_bytes().startswith(b'# mine\r\nmax_usd = "$7"  # enough\r\nmax_workers = 2\r\n')
    assert file.read_text() == '# theirs\nchecks = ["a", "b"]\nautonomy = "ask"\n'
    assert desk.workbench.effective(desk.workspace).settings.checks == ("b",)


def test_a_broken_file_is_named_and_left_alone_until_it_is_mended(ui, desk):
    dialog = opened(ui, desk, "\nmax_round = 3\n")
    dialog.tabs.setCurrentWidget(page := dialog.defaults)
    ui.shows(dialog.file.problem, "line 2: `max_round` is not a setting")
    assert not page.fields["max_rounds"].isEnabled()

    desk.home.settings.write_text("max_rounds = 3\n")
    dialog.look_again()
    ui.until(lambda: page.fields["max_rounds"].text == "3" and not dialog.file.problem.isVisible())


def test_the_new_run_form_starts_from_the_defaults_and_keeps_what_was_typed(ui, desk):
    url = desk.serve(Script()).base_url("openai-chat")
    desk.home.create()
    desk.home.settings.write_text(text := f'model = "openai-chat:other"\nbase_url = "{url}"\nmax_usd = "none"\n')
    theirs = 'model = "openai-chat:test-model"\nmax_rounds = 7\nmax_time = "1h"\nchecks = ["true &&\\ntrue"]\n'
    (desk.workspace / ".workbench.toml").write_text(theirs)
    ui.launch(desk.workbench)
    click(ui.tool("new_run"))
    form = (dialog := ui.dialog(NewRunDialog)).form
    ui.until(lambda: form.model.text == "openai-chat:other")
    form.limits.working_time.write("2h")
    form.rules.checks.write("ls")
    fill(form.goal, "Make the parts.")
    fill(form.folder, desk.workspace)
    ui.shows(dialog.trust, "would run a command")
    click(dialog.trust.button)
    ui.until(lambda: not dialog.trust.isVisible())

    config, _ = desk.workbench.check(form.spec(desk.home))
    assert (config.models.manager.name, config.models.manager.base_url) == ("test-model", url)
    assert (config.limits.max_rounds, config.limits.max_seconds, config.limits.max_nano_usd) == (7, 7200, None)
    assert config.checks == ("true &&\ntrue", "ls") and desk.home.settings.read_text().startswith(text)


def test_the_buttons_open_each_file_and_write_a_missing_one_first(ui, desk, monkeypatch):
    shown = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: shown.append(url.toLocalFile()) or len(shown) == 1)
    dialog = opened(ui, desk, "# mine\n")
    click(dialog.file.open_button)
    ui.until(lambda: shown)
    dialog.tabs.setCurrentWidget(page := dialog.project)
    fill(page.folder, f'"{desk.workspace}"')
    ui.until(lambda: page.fields["max_usd"].isEnabled())
    click(page, "Open its file")
    ui.shows(page, "No program was found to open")

    assert shown == [str(desk.home.settings), str(file := desk.workspace / ".workbench.toml")]
    assert desk.home.settings.read_text() == "# mine\n" and "# max_usd" in file.read_text()


def test_a_daily_cap_that_was_changed_in_an_editor_is_not_saved_over(ui, desk, qtbot):
    dialog = opened(ui, desk, "daily_usd = 5\n")
    ui.until(lambda: dialog.daily.cap.text == "5.00")
    desk.home.settings.write_text("daily_usd = $9\n")
    dialog.look_again()
    ui.until(dialog.file.problem.isVisible)
    desk.home.settings.write_text(text := 'daily_usd = "$9"  # for now\n')
    dialog.look_again()
    ui.until(lambda: dialog.daily.cap.text == "9.00")
    with qtbot.waitSignal(dialog.accepted):
        click(dialog.done_button)
    assert desk.home.settings.read_text() == text
