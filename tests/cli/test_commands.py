"""The command line, as a real process against a real service."""

import json
import os
import pty
import subprocess
import sys
import threading

from tests.support.runs import Round, Script, ask, shell, until, write

PART = Round([write("part.txt")], check="test -f part.txt")


def test_a_run_can_be_started_listed_shown_read_followed_up_and_deleted(desk):
    (desk.root / "task.md").write_text("Make the parts.\r\n", encoding="utf-16")
    script = Script(Round([write("part.txt"), shell("seq 9000")]), [], Round([write("more.txt")]))
    run = desk.cli_json("run", "@task.md", *desk.flags(script), "--price", "1,2,0.1", "--max-usd", "$5")
    assert (run["status"], run["title"], run["worker_pid"]) == ("verified", "Make the parts.", None)
    assert run["usage"]["usd"] > 0 and run["workspace"] == str(desk.workspace)

    assert [listed["id"] for listed in desk.cli_json("list")] == [run["id"]]
    shown = desk.cli_json("show", run["id"][:4])
    assert (shown["plan"][0]["status"], shown["facts"][0]["text"]) == ("verified", "Part 1 is in place")
    assert "n1 (verified) Make part 1" in desk.cli("show", run["id"]).stdout
    events = [json.loads(line) for line in desk.cli("events", run["id"], "--json").stdout.splitlines()]
    assert [event["seq"] for event in events] == list(range(1, run["last_seq"] + 1))
    (long,) = [event for event in events if event.get("output_ref")]
    assert "left out" in long["text"] and "full" in long
    assert desk.cli("output", run["id"], long["seq"]).stdout.split() == [str(n) for n in range(1, 9001)]
    assert "+x" in desk.cli("diff", run["id"]).stdout

    assert desk.cli("follow-up", run["id"], "One more.").returncode == 0
    assert desk.cli_json("wait", run["id"])["round"] == 4
    assert desk.cli_json("delete", run["id"])["freed_bytes"] > 0
    assert desk.cli_json("list") == [] and (desk.workspace / "more.txt").exists()


def test_exit_codes_tell_waiting_from_ended_unverified(desk):
    script = Script(ask("Which?"))
    script.closing = Round(met=False)
    script.rounds.append([("give_up", {"reason": "It cannot be done."})])
    run = desk.cli_json("run", "Go.", *desk.flags(script), "--max-rounds", 1, code=3)
    assert (run["reason"], run["detail"]) == ("question", "Which?")

    assert desk.cli("answer", run["id"], "That one.").returncode == 0
    assert desk.cli_json("wait", run["id"], code=3)["reason"] == "budget"
    rejected = desk.cli("answer", run["id"], "Again.")
    assert rejected.returncode == 2 and "no question" in rejected.stderr
    assert desk.cli_json("resume", run["id"], "--max-rounds", 2, code=1)["status"] == "failed"
    assert desk.cli_json("resume", run["id"], code=1)["status"] == "failed"


def test_pause_holds_the_next_action_and_stop_ends_the_run(desk):
    script, go = Script(PART), threading.Event()
    script.before = lambda seen: go.wait(60) and None if seen.role == "executor" else None
    run = desk.cli_json("run", "Go.", *desk.flags(script), "--detach")
    assert run["status"] == "running"
    until(lambda: desk.seen("executor"))

    assert desk.cli("pause", run["id"]).returncode == 0
    go.set()
    assert desk.cli_json("wait", run["id"], code=3)["reason"] == "paused"
    assert not (desk.workspace / "part.txt").exists()
    assert desk.cli_json("stop", run["id"])["status"] == "stopped"
    assert desk.cli_json("wait", run["id"], code=1)["worker_pid"] is None
    assert desk.cli_json("service", "stop") == {"ended": 1}


def test_a_foreground_run_needs_no_service_and_its_progress_carries_no_escape(desk):
    report = ("report", {"summary": "Done \x1b]0;owned\x07[bold]really[/bold]"})
    done = desk.cli("run", "Go.", *desk.flags(Script(Round([report]))), "--foreground")

    assert done.returncode == 0 and not desk.home.service_lock.exists()
    assert "Done [bold]really[/bold]" in done.stderr and "\x1b" not in done.stderr + done.stdout
    assert "Verified: the goal passed" in done.stdout


def test_on_a_terminal_a_question_is_asked_in_place(desk):
    ours, theirs = pty.openpty()
    words = ["run", "Go.", *map(str, desk.flags(Script(ask("Which colour?", ["red", "blue"]))))]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, "-m", "workbench", *words], env=desk.environ, **streams) as process:
        screen = b""
        for awaited, typed in ((b"Your answer", b"2\n"), (b"closing audit.", b"")):
            while awaited not in screen:
                screen += os.read(ours, 4096)
            os.write(ours, typed)
    os.close(ours)
    os.close(theirs)

    assert process.returncode == 0
    assert "A: blue" in desk.seen("manager")[-1].opening


def test_the_demo_catches_a_false_claim_and_a_regression_and_ends_verified(desk):
    del desk.environ["OPENAI_API_KEY"], desk.environ["ANTHROPIC_API_KEY"]
    summary = desk.cli_json("demo", "--headless")

    assert (summary["status"], summary["scripted"], summary["round"]) == ("verified", True, 6)
    log = list(desk.workbench.run(summary["id"]).log.records(kinds=["verdict_reached", "fact_broken"]))
    assert [(r.round, r.event.kind) for r in log if r.event.kind == "fact_broken" or not r.event.verdict.passed] == [
        (2, "verdict_reached"),
        (4, "fact_broken"),
    ]
    assert subprocess.run([sys.executable, "-m", "unittest"], cwd=summary["workspace"], check=False).returncode == 0
    assert "scripted" in desk.cli("list").stdout
