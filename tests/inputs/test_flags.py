import json
from argparse import _SubParsersAction

from workbench.cli.main import main
from workbench.cli.parser import build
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
