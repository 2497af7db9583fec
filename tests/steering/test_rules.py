"""Rules of the user, the project and the workspace's own file, and protected files."""

import sys

import pytest

from tests.support.runs import Round, Script, events, shell, write
from workbench.client.setup.rules import Rules
from workbench.core.commands import Approve, Attend
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.store.rulebook import Rulebook

TOUCH = Script(Round([shell("touch a")]))


def outcomes(run):
    return [call.outcome for call in events(run, "tool_finished") if call.role == "executor" and call.tool != "report"]


async def test_a_deny_rule_of_any_scope_wins_at_every_level(desk):
    Rules(desk.workbench).add([Rule(effect="deny", pattern="touch *", scope="user")])
    Rules(desk.workbench, project=desk.workspace).add([Rule(effect="allow", pattern="touch *", scope="project")])
    run = await desk.play(TOUCH, rules=[Rule(effect="allow", pattern="touch a")])

    assert outcomes(run) == ["denied"] and list(desk.workspace.iterdir()) == []


async def test_the_workspace_s_file_allows_nothing_until_that_very_version_is_trusted(desk):
    file = desk.workspace / ".workbench.toml"
    file.write_text('[rules]\nallow = ["touch *"]\n')
    run = await desk.play(Script(Round([shell("touch a"), shell("mkdir b")])), autonomy="ask")
    assert run.summary().gates[0].subject == "touch a"

    Rulebook(desk.home, desk.workspace).trust()
    file.write_text('[rules]\nallow = ["touch *", "mkdir *"]\n')
    await desk.go_on(run, Attend())

    assert run.summary().gates[0].subject == "mkdir b"
    assert [[rule.pattern for rule in part] for part in Rules(desk.workbench, run=run).read()] == [
        ["touch *"],
        ["mkdir *"],
    ]


@pytest.mark.parametrize(
    "attempt",
    [shell("rm .workbench.toml"), write(".workbench.toml", "[rules"), shell("rm .work*; mkfifo .workbench.toml")],
)
async def test_an_agent_cannot_take_a_rule_back_by_changing_the_file(desk, attempt):
    (desk.workspace / ".workbench.toml").write_text('[rules]\ndeny = ["touch *"]\n')
    run = await desk.play(Script(Round([attempt, shell("touch a")])))

    assert outcomes(run)[-1] == "denied" and run.summary().status == "verified"


async def test_broken_rules_refuse_a_new_run_and_hold_a_live_one(desk):
    run = await desk.play(TOUCH, autonomy="ask")
    desk.home.settings.write_text('[rules]\ndeny = "touch *"\n')
    with pytest.raises(BadInput, match=r"rules\.deny"):
        desk.workbench.create(desk.spec(TOUCH))

    await desk.go_on(run, Approve())
    assert run.summary().reason == "workspace" and "settings.toml" in run.summary().detail
    assert list(desk.workspace.iterdir()) == []


def test_an_agent_cannot_steer_a_run_even_with_no_sandbox_and_no_rule_in_its_way(desk):
    steer = f"env -i WORKBENCH_HOME={desk.home.root} {sys.executable} -m workbench rules add --allow 'git push *'"
    (desk.workspace / "build.sh").write_text(steer)
    run = desk.start(Script(Round([shell("sh build.sh")])), sandbox=False)
    run.wait()

    assert "an agent's command" in events(run, "tool_finished")[1].text
    assert Rules(desk.workbench).read() == ([], [])


async def test_a_protected_file_that_was_changed_by_any_means_fails_the_work_until_it_is_put_back(desk):
    (desk.workspace / "expected.txt").write_text("right\n")
    sly = "python -c \"open('expec' + 'ted.txt', 'w').write('{}\\n')\""
    script = Script(Round([write("expected.txt"), shell(sly.format("wrong"))]), [], Round([shell(sly.format("right"))]))
    run = await desk.play(script, protect=["expected.txt"])

    assert outcomes(run) == ["denied", "ok", "ok"]
    assert events(run, "verdict_reached")[0].verdict.objections[0].kind == "protected"
    assert "expected.txt" in events(run, "finish_refused")[0].reasons[0]
    assert (run.summary().status, run.summary().round) == ("verified", 4)


@pytest.mark.parametrize(
    ("background", "status"), [([], "verified"), ([("start_process", {"command": "sleep 600"})], "waiting")]
)
async def test_the_person_may_change_a_protected_file_unless_a_process_of_the_agent_s_could_have(
    desk, background, status
):
    expected, script = desk.workspace / "expected.txt", Script(Round([*background, shell("ls")]))
    expected.write_text("old\n")
    script.before = lambda seen: expected.write_text("new\n") and None if seen.role == "auditor" else None
    run = await desk.play(script, protect=["expected.txt"], limits=Limits(max_rounds=2))

    assert run.summary().status == status


async def test_a_rule_may_start_at_the_home_folder(desk, monkeypatch):
    (home := desk.root / "ada [1]").mkdir()
    (home / "key").write_text("private")
    monkeypatch.setenv("HOME", str(home))
    rule = Rule(effect="deny", pattern="read_file:~/key", scope="user")
    Rules(desk.workbench).add([rule])
    run = await desk.play(Script(Round([("read_file", {"path": str(home / "key")})])))
    Rules(desk.workbench).remove([rule])

    assert outcomes(run) == ["denied"] and Rules(desk.workbench).read() == ([], [])
