import json
from argparse import _SubParsersAction

import pytest

from workbench.cli import inputs
from workbench.cli.main import main
from workbench.cli.parser import build, parse
from workbench.client import RunSpec
from workbench.core.errors import BadInput
from workbench.core.inputs.command_lines import split_command
from workbench.tools.mcp import sources
from workbench.tools.mcp.servers import Ground, Servers


def choosing(parser):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                yield from choosing(command)
        elif action.choices:
            yield parser.prog, action


def test_every_choice_of_every_command_may_be_typed_in_capitals():
    found = list(choosing(build()))
    strict = [
        (command, action.dest)
        for command, action in found
        if any((action.type or str)(choice.upper()) != choice for choice in action.choices)
    ]
    assert len(found) > 30 and not strict


def test_a_folder_under_a_tilde_is_trusted_and_a_tilde_in_arguments_leads_home(desk, monkeypatch):
    monkeypatch.setenv("HOME", str(desk.root))
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    (project := desk.root / "mes tâches").mkdir()
    servers = {"a": {"command": "x", "args": ["~/mes tâches", "~/elsewhere"]}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}), encoding="utf-16")
    assert main(["mcp", "trust", "~/mes tâches"]) == 0
    ((source, server),) = sources.in_force(sources.sources(desk.home, project))
    prepared = Servers(Ground(desk.home, str(project), {}, {}.get, "m"), tuple).prepared(source, server)
    assert prepared.args == (str(project), "~/elsewhere")


def checked(desk, **given):
    return desk.workbench.check(RunSpec("Go.", desk.workspace, "scripted:liar", **given))[0]


def test_a_script_s_values_mean_what_the_flags_mean(desk, monkeypatch):
    monkeypatch.setenv("HOME", str(desk.workspace.parent))
    desk.home.create()
    desk.home.settings.write_text('max_usd = 5\nreviews = ["plan"]\n')
    protect = f"~/{desk.workspace.name}/tests/a.py"
    config = checked(desk, max_usd="None", reviews="none", away_seconds="90m", rebuildable="build", protect=protect)
    assert (config.limits.max_nano_usd, config.reviews, config.away_seconds) == (None, (), 5400)
    assert (config.rebuildable, config.protect) == (("build",), ("tests/a.py",))
    assert "target" not in checked(desk, capture=["target/"]).rebuildable
    assert checked(desk, watch=desk.workspace / "a", checks=None).triggers.watch == (str(desk.workspace / "a"),)
    with pytest.raises(BadInput, match="on or off"):
        checked(desk, plugins=["git"])


def test_none_turns_off_what_off_does(desk, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    assert inputs.away_seconds(parse(["set", "RUN", "--away", "None"])) == 0
    assert main(["budget", "--daily-usd", "$5"]) == main(["budget", "--daily-usd", "none"]) == 0
    assert desk.workbench.settings().daily_usd is None


@pytest.mark.parametrize("left", ["", "0", "bash.50"])
def test_what_a_shell_leaves_of_an_unquoted_amount_is_refused_with_the_cause(left):
    with pytest.raises(BadInput, match="A shell takes"):
        inputs.caps(parse(["resume", "RUN", "--max-usd", left]))


def test_ids_and_kinds_may_be_typed_in_capitals():
    moved = parse(["plan", "move", "RUN", "N3", "--parent", "N1", "--before", "N2"])
    assert (moved.node, moved.parent, moved.before) == ("n3", "n1", "n2")
    assert (parse(["deny", "RUN", "G1"]).gate, parse(["retract", "RUN", "F2"]).fact) == ("g1", "f2")
    assert parse(["events", "RUN", "--kind", "RUN_ENDED"]).kind == ["run_ended"]


def test_a_pasted_path_of_a_bundle_is_not_taken_for_a_run_s_id(desk, monkeypatch, capsys):
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    assert main([f'"{desk.root}/no such.workbench"']) == 2 and "There is no run" not in capsys.readouterr().err


def test_a_windows_command_keeps_its_backslashes():
    typed = r'"C:\Program Files\server.exe" --root D:\data #1'
    assert split_command(typed, backslashes=True) == [r"C:\Program Files\server.exe", "--root", r"D:\data", "#1"]
    assert split_command(r"my\ server 'a b'", backslashes=False) == ["my server", "a b"]
