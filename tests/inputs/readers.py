"""Each reader of a person's file, with a small sample and what must come of it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.cli.inputs import text_or_file
from workbench.client.lasting.calendars import load_calendar
from workbench.client.lasting.memory_files import read_items
from workbench.core import clock
from workbench.evaluate.experiments.tasks import read_tasks
from workbench.evaluate.simulation.scenario import arrivals, load_scenario
from workbench.exchange.importing import formats
from workbench.exchange.importing.source import Source
from workbench.store.input_files import typed_path
from workbench.tools.mcp import sources
from workbench.tools.mcp.definitions import parse_server
from workbench.tools.skills import read_skill


class Reader(NamedTuple):
    name: str
    sample: str  # a ^ marks a keyword, which may be in any letter case
    read: Callable[[str], object]
    value: object

    def save(self, folder: Path, data: bytes) -> Path:
        folder.mkdir(exist_ok=True)
        (file := folder / self.name).write_bytes(data)
        return file


def _mcp(path):
    ((name, entry),) = sources.read_document(sources.absolute(path))["mcpServers"].items()
    server = parse_server(name, entry)
    return server.name, server.roles, server.start_seconds


def _skill(path):
    skill = read_skill(typed_path(path), "user", "")
    return skill.name, skill.description, skill.body


def _scenario(path):
    scenario = load_scenario(path)
    return scenario.goal, scenario.wakes_per_hour, [clock.when(each.at, "UTC") for each in arrivals(scenario)]


def _calendar(path):
    (item,) = load_calendar(path, "Asia/Tokyo", wakes=True)
    return item.title, clock.when(item.start, "UTC"), item.end - item.start, item.zone, item.repeat


def _memory(path):
    return [(item.kind, item.text) for item in read_items(typed_path(path), "user")]


def _task(path):
    folder = typed_path(path).parent
    (folder / "tests").mkdir(exist_ok=True)
    (folder / "tests/test.sh").touch()
    (folder / "instruction.md").write_text("\n<!-- canary -->\nGo.")
    (task,) = read_tasks(folder)
    return task.instruction, task.agent_seconds, task.network, task.variables


def _trajectory(path):
    name, transcript = formats.read(Source(typed_path(path)), None)
    return name, "Café “5 €”" in repr(transcript)


READERS = {
    "goal": Reader("goal.md", "Café “5 €”\n", lambda path: text_or_file(f"@{path}").strip(), "Café “5 €”"),
    "mcp": Reader(
        ".mcp.json",
        '{"mcpServers": {\n"café": {"type": "^stdio", "command": "x",\n"roles": ["^auditor"], "startSeconds": "^2m"}}}',
        _mcp,
        ("café", ("auditor",), 120),
    ),
    "skill": Reader(
        "SKILL.md",
        "---\n^name: cut\n^description: When: it's #1 café\n---\nTag it.\n",
        _skill,
        ("cut", "When: it's #1 café", "Tag it."),
    ),
    "scenario": Reader(
        "year.toml",
        'goal = "Café"\nstart = "4 ^Jan 2027"\ndays = 3\ntime_zone = "^Europe/Berlin"\nwakes_per_hour = "^2k"\n'
        '[[event]]\nat = "^day 2 9:00"\nevery = "^1h30m"\ntimes = 2\n',
        _scenario,
        ("Café", 2000, ["Tue 2027-01-05 08:00 UTC", "Tue 2027-01-05 09:30 UTC"]),
    ),
    "calendar": Reader(
        "in.ics",
        "^BEGIN:VCALENDAR\n^BEGIN:VEVENT\nSUMMARY:Ca\n fé\n^DTSTART;TZID=Europe/Berlin:20270301T090000\n"
        "^DURATION:PT1H\n^RRULE:FREQ=WEEKLY\n^END:VEVENT\n^END:VCALENDAR\n",
        _calendar,
        ("Café", "Mon 2027-03-01 08:00 UTC", 3600, "Europe/Berlin", "FREQ=WEEKLY"),
    ),
    "notes": Reader("notes.md", "# Notes\n- Café.\n- Tea.\n", _memory, [("lesson", "Café."), ("lesson", "Tea.")]),
    "memory": Reader(
        "memory.jsonl", '{"kind": "^fact", "text": "Café"}\n"Tea"\n', _memory, [("fact", "Café"), ("lesson", "Tea")]
    ),
    "task": Reader(
        "task.toml",
        '[agent]\ntimeout_sec = "^90m"\nnetwork_mode = "^public"\n[environment.env]\nA = "café"\n',
        _task,
        ("Go.", 5400, True, {"A": "café"}),
    ),
    "atif": Reader(
        "trajectory.json",
        '{"schema_version": "ATIF-v1.6", "session_id": "s", "agent": {"name": "a", "version": "1"},\n'
        '"steps": [{"step_id": 1, "source": "^user", "message": "Café “5 €”"}]}\n',
        _trajectory,
        ("atif", True),
    ),
    "claude": Reader(
        "session.jsonl",
        '{"type": "^user", "message": {"content": [{"type": "^text", "text": "Café “5 €”"}]}}\n',
        _trajectory,
        ("claude-code", True),
    ),
    "codex": Reader(
        "slurped.json",
        '[{"type": "^item.completed",\n"item": {"type": "^agent_message", "text": "Café “5 €”"}}]\n',
        _trajectory,
        ("codex", True),
    ),
}
