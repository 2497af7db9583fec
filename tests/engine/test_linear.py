"""The linear workflow: one context, whose end is a claim unless the person's checks pass."""

import json

import pytest

from tests.support.model_server import Say
from tests.support.runs import shell, write
from workbench.client.describe import describe
from workbench.core.agenda import Standing
from workbench.core.errors import BadInput


def acting(*steps, **report):
    def script(seen):
        assert seen.role == "executor"
        step = steps[seen.steps] if seen.steps < len(steps) else ("report", {"summary": "It all works.", **report})
        return Say(calls=[step])

    return script


def kinds(run):
    return [record.event.kind for record in run.log.records()]


def test_with_no_check_it_ends_claimed_and_a_follow_up_goes_on(desk):
    url = desk.serve(acting(write("a.txt"), shell("cat a.txt"))).base_url("openai-chat")
    flags = ("--workspace", desk.workspace, "--model", "openai-chat:m", "--base-url", url, "--workflow", "Linear")
    ended = desk.cli("run", "Make a.txt.", *flags, "--json")
    summary = json.loads(ended.stdout)
    assert (ended.returncode, summary["status"], summary["nodes_verified"]) == (1, "claimed", 0)
    assert "It all works." in summary["answer"] and "Verified" not in summary["answer"]
    assert [summary["usage_by_role"][role]["input_tokens"] for role in ("manager", "auditor")] == [0, 0]
    run = desk.workbench.run(summary["id"])
    assert kinds(run).count("turn_started") == 1 and run.state().plan.status("n1") == "claimed"
    run.follow_up("Now once more.")
    assert (run.wait().status, run.state().round) == ("claimed", 2)
    assert "Now once more." in desk.server.requests[-1].opening and "It all works." in desk.server.requests[-1].opening
    assert run.debugger.replay().diverged_at is None


@pytest.mark.parametrize(
    ("made", "status", "said"),
    [("a.txt", "verified", "`test -f a.txt` passed"), ("b.txt", "claimed", "`test -f a.txt` failed")],
)
def test_only_the_persons_checks_verify_it(desk, made, status, said):
    run = desk.start(acting(write(made)), workflow="linear", checks=["test -f a.txt"])
    summary = run.wait()
    assert summary.status == status and said in summary.answer
    (verdict,) = run.log.records(kinds=["verdict_reached"])
    assert describe(verdict).title.startswith("Your checks")  # and not an audit, which it never had


def test_a_changed_protected_file_keeps_it_claimed_though_the_checks_pass(desk):
    (desk.workspace / "t.sh").write_text("exit 1")
    script = acting(shell("python3 -c \"open('t'+'.sh','w').write('exit 0')\""))
    summary = desk.start(script, workflow="linear", checks=["sh t.sh"], protect=["t.sh"]).wait()
    assert summary.status == "claimed" and "Protected files differ: t.sh" in summary.answer


@pytest.mark.parametrize("script", [acting(done=False), lambda seen: Say("Thinking it over.")])
def test_an_agent_that_does_not_say_done_has_claimed_nothing(desk, script):
    assert desk.start(script, workflow="linear", checks=["true"]).wait().status == "failed"


def test_a_denied_result_goes_back_to_the_agent_and_there_is_no_plan_to_edit(desk):
    run = desk.start(acting(), workflow="linear", reviews=["result"])
    assert run.wait().reason == "gate"
    assert "no plan to edit" in desk.cli("plan", "add", run.id, "More").stderr
    assert "no manager to wake" in desk.cli("wake", run.id, "Hello").stderr
    run.deny(reason="Look again.")
    assert run.wait().reason == "gate" and "Look again." in desk.server.requests[-1].opening
    run.approve()
    assert run.wait().status == "claimed"


@pytest.mark.parametrize("more", [{"standing": Standing()}, {"reviews": ["verdict"]}])
def test_what_needs_a_manager_or_an_auditor_is_refused(desk, more):
    with pytest.raises(BadInput, match="A linear run"):
        desk.start(acting(), workflow="linear", **more)
