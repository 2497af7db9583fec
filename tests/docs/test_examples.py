import ast
import json
import runpy
import shlex
import subprocess

import pytest

from tests.docs.manual import ROOT, examples, file_example
from tests.docs.reader import Reader
from workbench.api.hooks import Subscription
from workbench.cli.parser import build
from workbench.core.summary import Summary, UsageSummary
from workbench.evaluate.simulation.scenario import load_scenario
from workbench.store.settings import Settings, load_settings
from workbench.tools.mcp.sources import read_source

# tests/store/settings/test_reference.py loads the example of a project's .workbench.toml.
PLUGIN_FILES = ("pyproject.toml", "workbench_words.py")  # test_plugin_example.py installs them


def _costly(example):
    long = ("eval", "simulate", "best-of")
    return example.given in long or any(f"workbench {command}" in example.text for command in long)


def _to_run(language):
    return [
        pytest.param(example, id=str(example), marks=[pytest.mark.slow] if _costly(example) else [])
        for example in examples(language)
        if not example.not_run and not example.file
    ]


def test_every_example_is_of_a_kind_that_a_test_covers():
    files = {
        "toml": ("settings.toml", ".workbench.toml", "shop.toml", *PLUGIN_FILES),
        "python": (None, "workbench_lines.py", *PLUGIN_FILES),
    }
    for example in examples():
        assert example.file in files.get(example.language, (None,)), f"No test reads the file at {example}"
        assert example.language in ("sh", "json", "text", *files), f"No test reads the language at {example}"
        if example.language == "python" and not (example.file or example.not_run):
            assert example.page.name == "python.md", f"No test runs {example}"  # tests/client/test_scripts.py does
        assert example.language != "text" or "workbench " not in example.text, f"{example} hides a command"


@pytest.mark.parametrize("example", _to_run("sh"))
def test_a_shell_example_works(desk, example):
    reader = Reader(desk)
    if example.given:
        reader.given(example.given)
    for line in example.commands:
        reader.type(line)


def test_every_shell_example_parses_and_names_real_commands_flags_and_scripts():
    parser = build()
    for example in examples("sh"):
        subprocess.run(["bash", "-n"], input=example.text, text=True, check=True)
        for line in example.commands:
            program, *words = shlex.split(line.partition(" > ")[0], comments=True)
            if program == "workbench" and words != ["--version"]:
                assert parser.parse_args(words).handler, example
            elif program.startswith(("packaging/", ".ci/")):
                assert (ROOT / program).is_file(), example


def test_every_python_example_parses():
    for example in examples("python"):
        assert ast.parse(example.text, str(example)).body


def test_the_examples_of_settings_load(desk):
    desk.home.create()
    for example in examples("toml"):
        if example.file == "settings.toml":
            desk.home.settings.write_text(example.text)
            assert load_settings(desk.home) != Settings(), example


def test_the_scenario_loads(tmp_path):
    (tmp_path / "shop.toml").write_text(file_example("shop.toml").text)
    assert load_scenario(str(tmp_path / "shop.toml")).goal


def test_a_json_example_is_a_list_of_servers_or_a_summary(tmp_path):
    for example in examples("json"):
        shown = json.loads(example.text)
        if "mcpServers" in shown:
            (tmp_path / "mcp.json").write_text(example.text)
            source = read_source("user", tmp_path / "mcp.json")
            assert not source.problems and [server.name for server in source.servers] == list(shown["mcpServers"])
        else:
            assert shown.keys() <= Summary.model_fields.keys(), example
            assert shown["usage"].keys() <= UsageSummary.model_fields.keys(), example


def test_the_wake_source_goes_on_from_its_cursor(tmp_path):
    (tmp_path / "source.py").write_text(file_example("workbench_lines.py").text)
    (tmp_path / "log").write_text("one\ntwo\n")
    source = runpy.run_path(str(tmp_path / "source.py"))["workbench_wake_sources"]()["lines"]
    events = source(Subscription("run", str(tmp_path / "log"), "1"))
    assert [(event.text, event.cursor) for event in events] == [("New line: two", "2")]
