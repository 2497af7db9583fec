import json

from tests.support.runs import Round, Script, shell, write


def test_a_script_debugs_a_run_from_the_command_line(desk):
    script = Script(Round([write("a", "good"), shell("echo bad > a"), write("b")]))
    run = desk.cli_json("run", "Go.", *desk.flags(script), "--break", "tool:shell", code=3)["id"]
    assert desk.cli_json("next", run)["arguments"] == {"command": "echo bad > a"}
    assert desk.cli_json("break", "add", run, "TOOL: write_file") == [
        {"spec": "tool:shell", "enabled": True},
        {"spec": "tool:write_file", "enabled": True},
    ]
    desk.cli_json("next", run, "--arguments", json.dumps({"command": "echo worse > a"}))
    assert desk.cli_json("step", run, code=3)["reason"] == "paused"
    desk.cli_json("replace", run, "It went well.")
    assert "Pending: the executor's write_file" in desk.cli("resume", run).stdout
    desk.cli_json("next", run, "--skip")
    assert desk.cli_json("break", "remove", run) == []
    assert desk.cli_json("resume", run)["status"] == "verified"
    assert desk.cli_json("replay", run)["diverged_at"] is None

    culprit = desk.cli_json("bisect", run, "--check", "grep -q good a")
    assert culprit["subject"] == "echo worse > a"
    fork = desk.cli_json("fork", run, "--at", culprit["seq"] - 1, "--into", "fork", "--say", "Careful.")
    assert (fork["reason"], fork["breakpoints"], (desk.root / "fork/a").read_text()) == ("paused", [], "good")
    compared = desk.cli("compare", fork["id"], "--diff", "--transcript").stdout
    assert f"They part after event {culprit['seq'] - 1}." in compared and "+good" in compared
    assert desk.cli_json("apply", fork["id"])["changes"] == [{"path": "a", "change": "modified"}]
    assert (desk.workspace / "a").read_text() == "good"
    assert "+worse" in desk.cli("undo", fork["id"], "--dry-run").stdout
    assert desk.cli_json("rewind", run, "--at", 3, "--dry-run")["done"] is False

    best = desk.cli_json("best-of", run, 2)
    assert best["kept"] == best["tries"][0]["id"] and best["tries"][1]["status"] == "stopped"
