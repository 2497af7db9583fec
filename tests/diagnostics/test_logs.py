import logging
import os
import signal
import stat
import subprocess
import sys

import pytest

from tests.support.runs import KEY, Round, Script, shell, until
from workbench.cli.main import main
from workbench.diagnostics import logs, reports
from workbench.diagnostics.hiding import anonymous, without_secrets
from workbench.store.home import Home

log = logging.getLogger("workbench.test")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "home"))
    return Home.default()


def python(code, **streams):
    prelude = "from workbench.diagnostics import background, logs; home = logs.Home.default()\n"
    return subprocess.Popen([sys.executable, "-c", prelude + code], **streams)


def logged(home):
    return "\n".join(logs.recent(home, 10**6))


@pytest.mark.parametrize(
    "text",
    [
        "connect to https://ann:hunter22@example.com/v1 failed",
        "connect to https://hunter22@example.com/v1 failed",
        "GET https://example.com/v1?q=1&api_key=hunter22&x=2 failed",
        "headers {'x-api-key': 'hunter22'} failed",
        "headers {b'Authorization': b'Bearer hunter22abcdefghijklmn'} failed",
        'password = "hunter22" failed',
        "with sk-hunter22-0123456789abcdef failed",
        "with known-hunter22 failed",
        "with from-the-environment-hunter22 failed",
    ],
)
def test_a_secret_is_hidden_and_the_words_around_it_stay(text, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "from-the-environment-hunter22")
    hidden = without_secrets(text, ["known-hunter22"])
    assert "hunter22" not in hidden and hidden.endswith(" failed") and hidden.split()[0] == text.split()[0]


def test_an_ordinary_traceback_is_left_as_it_is():
    text = (
        "File \"/opt/app/store/keys.py\", line 3, in from_environment\nKeyError: 'workspace' at http://localhost:80/v1"
    )
    assert without_secrets(text) == text


@pytest.mark.parametrize("folder", ["/home/zoë b", "C:\\Users\\zoë b"])
def test_the_home_folder_and_the_users_name_are_hidden(folder, monkeypatch):
    monkeypatch.setattr(os.path, "expanduser", lambda _: folder)
    monkeypatch.setenv("LOGNAME", "ann")
    found = anonymous(f"{folder}/a {folder!r} /mnt/Ann/b pytest-of-ann cannot")
    assert found == "~/a '~' /mnt/[user]/b pytest-of-[user] cannot"


def test_processes_that_share_the_log_rotate_it_as_they_run_and_lose_no_line(home):
    code = """
logs.LARGEST = 6000
with logs.logging_to(home, "worker"):
    for number in range(100):
        background.log.info("line %d", number)
"""
    assert [process.wait() for process in [python(code) for _ in range(3)]] == [0, 0, 0]
    lines = logs.recent(home, 1000)
    assert len({line.split("[")[1] for line in lines}) == 300
    files = list(logs.folder(home).glob("workbench.log*"))
    assert len(files) > 1 and all(file.stat().st_size < 6100 for file in files)
    assert not any(stat.S_IMODE(each.stat().st_mode) & 0o077 for each in (home.root, *home.root.rglob("*")))


def test_the_log_is_bounded_and_holds_no_key_and_no_request_of_an_sdk(home, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST", 300)
    sdk = logging.getLogger("some_sdk")
    sdk.setLevel(logging.DEBUG)
    with logs.logging_to(home, "worker", lambda: ["a key from a pipe"]):
        for number in range(50):
            log.info("line %d with a key from a pipe", number)
        sdk.info("the whole transcript")
    assert len(list(logs.folder(home).glob("workbench.log*"))) == 1 + logs.OLDER_FILES
    assert logged(home).endswith("line 49 with [key hidden]") and "line 0 " not in logged(home)


def test_a_background_error_is_logged_and_is_the_last_line_of_an_output_that_was_trimmed(home, tmp_path):
    (output := tmp_path / "worker.log").write_bytes(b"chatter\n" * logs.LARGEST)
    code = "raise SystemExit(background.run_logged(home, 'worker 1a', lambda: int('a key from a pipe'), lambda: KEYS))"
    with output.open("ab") as file:
        assert python(f"KEYS = ['a key from a pipe']\n{code}", stderr=file).wait() == 70
    last = "ValueError: invalid literal for int() with base 10: '[key hidden]'"
    assert output.stat().st_size < 2000 and output.read_text().splitlines()[-1] == last
    assert "ERROR worker 1a" in logged(home) and logged(home).endswith(last)


def test_the_next_process_logs_a_hard_crash_once(home):
    assert python("import os; background.run_logged(home, 'worker 1a', os.abort)").wait() == -signal.SIGABRT
    for _ in range(2):
        assert python("background.run_logged(home, 'worker 1b', int)").wait() == 0
    assert logged(home).count("Fatal Python error: Aborted") == 1
    assert not list(logs.folder(home).glob(".*.fault"))


def test_the_log_tells_of_starts_and_restarts_and_nothing_of_the_run(desk):
    run = desk.start(Script(Round([shell("touch begun; sleep 600")])))
    until((desk.workspace / "begun").exists)
    os.kill(run.summary().worker_pid, signal.SIGKILL)
    until(lambda: logged(desk.home).count(f"INFO worker {run.id}") >= 2)
    desk.workbench.stop_service()
    text = logged(desk.home)
    assert f"The worker of {run.id} died. It is started again." in text and "INFO service" in text
    assert "sleep 600" not in text and "Make the parts" not in text and KEY not in text


def test_an_unexpected_error_of_a_command_exits_70_and_names_its_redacted_report(home, monkeypatch, capsys):
    def fail(_):
        raise RuntimeError(f"No use for {KEY} in {os.path.expanduser('~')}/notes")

    assert main(["logs", "--crash"]) == 2
    monkeypatch.setattr("workbench.cli.commands.reading.list_runs", fail)
    assert main(["list", "--json"]) == 70
    out, said = capsys.readouterr()
    [path] = reports.saved(home)
    assert out == "" and str(path) in said and "Traceback" not in said and KEY not in said
    assert main(["logs", "--crash"]) == 0
    report = capsys.readouterr().out
    assert report == path.read_text() and "Python 3." in report and "in fail" in report
    assert "RuntimeError: No use for [key hidden] in ~/notes" in report
    assert main(["logs", "-n", "1"]) == 0 and capsys.readouterr().out.strip().startswith("RuntimeError")


def test_a_report_that_cannot_be_saved_is_printed(home, monkeypatch, capsys):
    home.root.write_text("a file, not a folder")
    monkeypatch.setattr("workbench.cli.commands.reading.list_runs", lambda _: 1 / 0)
    assert main(["list"]) == 70
    assert "Traceback" in capsys.readouterr().err


def test_only_the_newest_reports_are_kept(home):
    logs.make_folder(home)
    for number in range(20):
        (logs.folder(home) / f"crash-2001-{number:02}.txt").touch()
    newest = reports.save(home, "text")
    assert len(reports.saved(home)) == reports.KEPT and reports.saved(home)[-1] == newest
