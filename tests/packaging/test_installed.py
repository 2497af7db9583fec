"""What must work however Workbench was installed. None of it has a display."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.model_server import PROVIDERS
from tests.support.runs import Round, Script, shell, until, write
from tests.tools.equipment.helpers import site
from tests.tools.equipment.test_research import PDF

pytestmark = [pytest.mark.installed, pytest.mark.timeout(600)]
TESTS = Path(__file__).parents[1]
SCENARIO = """
goal = "Préviens-moi dès qu'une gelée est annoncée."
start = 2027-01-04T06:00:00
days = 2
time_zone = "Europe/Paris"
event = [{ at = "day 1 21:00", text = "Frost tonight." }]
expect = [{ name = "Gelée annoncée", at = "day 1 21:00", within = "30m", message = "Frost" }]
script = [{ when = "Frost", calls = [{ tool = "messages", action = "send", text = "Frost!" }] }]
"""


def test_the_demo_ends_verified_and_is_exported_in_every_format(installed):
    run = installed.json("demo", "--headless")
    assert run["status"] == "verified"
    for name in ("run.html", "run.json", "run.workbench"):
        installed("export", run["id"], "--output", name)
    assert "parse_amount" in (installed.root / "run.html").read_text()
    assert installed.json("import", "run.workbench")["status"] == "imported"
    installed("replay", run["id"])


def test_the_bundled_plugins_load(installed):
    listed = installed("plugins")
    assert all(name in listed for name in ("browser", "git", "secrets", "webhook")) and "not load" not in listed


def test_the_bundled_tasks_are_solved_by_their_solutions(installed):
    assert len(re.findall(r"(?m) 1 +0 +yes$", installed("eval", "--bundled", "--validate"))) == 8


def test_an_experiment_runs_its_trials(installed):
    chosen = ("--task", "prune-backups", "--task", "extend-cli", "--workflow", "audited")
    report = installed("eval", "--bundled", "--model", "scripted:liar", *chosen, "--csv", "-", "--rows", "trials")
    assert report.count(",passed,1.0,") == 2
    assert not list(installed.root.glob("home-trials/**/words.*.pyc"))  # pip compiles the tasks' files too


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_providers_sdk_works(installed, provider):
    installed.play(Script(Round([write("a.txt")], check="test -f a.txt")), provider=provider)


@pytest.mark.parametrize("own", [{}, {"LD_LIBRARY_PATH": "/opt/mine", "VIRTUAL_ENV": "/opt/venv"}])
def test_commands_get_the_persons_variables_and_none_of_the_apps(installed, own):
    installed.environ |= own
    run, _ = installed.play(Script(Round([shell("env > variables")])))
    seen = (installed.workspace / "variables").read_text()
    assert dict(re.findall(r"(?m)^(LD_\w+|_PYI\w+|QT_\w+|QML\w+|VIRTUAL_ENV)=(.*)", seen)) == own
    assert "_internal" not in seen + installed("events", run, "--json")


def test_mcp_servers_and_web_pages_are_read(installed):
    server = shutil.copy(TESTS / "tools" / "equipment" / "sums_server.py", installed.root)
    python = Path(installed.command).resolve().with_name("python3")
    sums = {"command": str(python), "args": [server, str(installed.root / "pids"), "0"]}
    (installed.root / "mcp.json").write_text(json.dumps({"mcpServers": {"sums": sums}}))
    pages = {"/page": (200, {"Content-Type": "text/html"}, b"<h1>Prices</h1>"), "/paper": (200, {}, PDF)}
    with site(pages) as (base, _):
        steps = [("mcp__sums__add", {"a": 40, "b": 2}), *(("web_fetch", {"url": base + page}) for page in pages)]
        _, seen = installed.play(Script(Round(steps)), "--mcp-config", "mcp.json")
    assert "SUM-42" in seen and "# Prices" in seen and "Rain fell on Tuesday." in seen


def test_a_simulation_meets_its_expectation(installed):
    (installed.root / "frost.toml").write_text(SCENARIO, encoding="cp1252")  # whose reader has data files of its own
    report = installed.json("simulate", "frost.toml")
    assert report["passed"] and report["commitments"] == 1 and "une gelée" in installed("show", report["run"])


def test_the_doctor_and_completion_answer(installed):
    findings = installed.json("doctor", code=None)["findings"]
    assert len(findings) > 5 and "packaging/" not in str(findings)
    assert "workbench" in installed("completion", "bash") and re.search(r"\d+\.\d+", installed("--version"))


def test_the_login_entry_starts_a_service_that_loads_no_qt(installed):
    installed("service", "login", "on")
    (entry,) = installed.root.glob("user/.config/autostart/*.desktop")
    installed.start("sh", "-c", re.search(r"(?m)^Exec=(.*)", entry.read_text())[1])
    service = psutil.Process(until(lambda: installed.json("service", "status", code=None)["pid"]))
    assert not [each.path for each in service.memory_maps() if "Qt6" in each.path]


@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs gnome-keyring")
def test_a_key_is_kept_in_the_keyring(installed):
    for name in ("PYTHON_KEYRING_BACKEND", "OPENAI_API_KEY"):
        del installed.environ[name]
    bus = installed.start("dbus-daemon", "--session", "--print-address", f"--address=unix:path={installed.root}/bus")
    installed.environ["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
    keyring = installed.start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
    keyring.stdin.write("a password")
    keyring.stdin.close()
    names = ("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
    until(lambda: "secrets" in installed.start(*names, stderr=subprocess.STDOUT).communicate()[0])
    assert "keyring" not in installed("provider", "list")
    installed("provider", "set", "openai", "--key", stdin="sk-test-kept-0123456789\n")
    assert "keyring" in installed("provider", "list")
