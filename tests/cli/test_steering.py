"""Steering a run from the command line, against a real service and worker."""

import json

from tests.support.runs import Round, Script, shell, write


def test_gates_rules_and_guidance(desk):
    steps = [write("a.txt"), shell("touch b"), shell("touch b"), shell("mkdir c"), shell("mkdir d")]
    run = desk.cli_json("run", "Go.", *desk.flags(Script(Round(steps))), "--autonomy", "ask", code=3)["id"]
    assert [waiting["gates"][0]["subject"] for waiting in desk.cli_json("inbox")] == ["a.txt"]
    assert "+x" in desk.cli("show", run).stdout
    wrong = desk.cli("approve", run, "--arguments", "{'path'")
    assert wrong.returncode == 2 and "not valid JSON" in wrong.stderr

    assert desk.cli_json("say", run, "Use tabs.")["guidance"] == {"s1": "Use tabs."}
    desk.cli_json("approve", run, "g1", "--arguments", json.dumps({"path": "a.txt", "content": "edited"}))
    assert desk.cli_json("wait", run, code=3)["gates"][0]["subject"] == "touch b"
    desk.cli_json("approve", run, "--always", "project")
    assert desk.cli_json("wait", run, code=3)["gates"][0]["subject"] == "mkdir c"
    (saved,) = desk.cli_json("rules", "list", "--run", run)["rules"]
    assert (saved["effect"], saved["scope"]) == ("allow", "project")
    desk.cli_json("deny", run, "--reason", "No folders.")
    desk.cli_json("wait", run, code=3)
    assert desk.cli_json("unsay", run)["guidance"] == {}
    desk.cli_json("set", run, "--autonomy", "full")

    assert desk.cli_json("wait", run)["status"] == "verified"
    assert sorted(path.name for path in desk.workspace.iterdir()) == ["a.txt", "b", "d"]
    assert (desk.workspace / "a.txt").read_text() == "edited"


def test_plan_edits_corrections_and_meters(desk):
    script = Script(Round([write("a.txt")], "test -f a.txt"), Round([write("bad.txt")], "false"))
    run = desk.cli_json("run", "Go.", *desk.flags(script), "--max-rounds", 2, "--price", "1,2", code=3)["id"]

    assert desk.cli_json("plan", "add", run, "Docs", "--criterion", "It exists", "--check", "ls")["node"] == "n3"
    desk.cli_json("plan", "move", run, "n3", "--before", "n1")
    assert desk.cli_json("plan", "reopen", run, "n1", "--dry-run")["stale"] == ["n1"]
    assert [(node["id"], node["status"], node["seen_by_manager"]) for node in desk.cli_json("plan", "show", run)] == [
        ("n3", "open", False),
        ("n1", "verified", True),
        ("n2", "failed", True),
    ]
    desk.cli_json("plan", "delete", run, "n3")
    desk.cli_json("plan", "undo", run)
    desk.cli_json("plan", "skip", run, "n3", "--reason", "Later.")
    assert desk.cli_json("rollback", run)["changes"] == [{"path": "bad.txt", "change": "deleted"}]
    desk.cli_json("overrule", run, "n2", "--reason", "Fine as it is.")
    assert "n2 (accepted by you)" in desk.cli("plan", "show", run).stdout
    desk.cli_json("retract", run, "f1")
    desk.cli_json("constrain", run, "No tabs.")
    meters = desk.cli_json("budget", run, "--daily-usd", "5")
    assert list(meters["by_node"]) == ["n1", "n2"] and meters["today"]["cap_usd"] == 5
    assert "publishes 19%–38%" in desk.cli("budget", run).stdout

    answer = desk.cli_json("resume", run, "--max-rounds", 3)["answer"]
    assert "Later." in answer and "Fine as it is." in answer and "Part 1 is in place" not in answer
