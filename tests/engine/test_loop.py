"""The manage-execute-audit loop, on a real worker, sandbox and log, with a scripted model behind the real SDKs."""

import json
import socket
from decimal import Decimal
from itertools import pairwise

import pytest
from PIL import Image

from tests.support.model_server import PROVIDERS, Say
from tests.support.runs import KEY, Round, Script, ask, events, shell, write
from tests.support.stored import stored_bytes
from workbench.client import ModelSpec
from workbench.core.commands import AnswerQuestion, FollowUp
from workbench.core.config import Limits
from workbench.core.money import Price, Usage

PART = Round([write("part.txt")], check="test -f part.txt")


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_run_with_thinking_parallel_calls_and_an_image_ends_verified(desk, provider):
    Image.new("RGB", (8, 8), "red").save(desk.workspace / "logo.png")
    both = Say(thinking="Two files.", text="Writing.", calls=[write("a.txt", "é\n"), write("b.txt")])
    run = await desk.play(Script(Round([both, ("read_file", {"path": "logo.png"})], "grep -q é a.txt")), provider)

    summary = run.summary()
    assert (summary.status, summary.round, summary.nodes_verified) == ("verified", 2, 1)
    assert [change.path for change in run.changes()] == ["a.txt", "b.txt"]
    assert "iVBOR" in desk.seen("executor")[-1].text and "Two files." in desk.seen("executor")[-1].text
    assert summary.usage.output_tokens == sum(usage.output_tokens for usage in desk.server.billed)
    assert summary.usage.usd is None
    assert [record.seq for record in run.log.records()] == list(range(1, summary.last_seq + 1))


async def test_each_request_extends_the_last_and_each_role_keeps_its_prefix_all_run(desk):
    await desk.play(Script(Round([shell("echo 1"), shell("echo 2")]), PART))

    for role in ("manager", "executor", "auditor"):
        requests = desk.seen(role)
        assert len({(seen.system, str(seen.body["tools"])) for seen in requests}) == 1
        for earlier, later in pairwise(requests):
            if later.steps:
                assert later.body["messages"][: len(earlier.body["messages"])] == earlier.body["messages"]


async def test_raw_output_reaches_no_other_role_or_round(desk):
    await desk.play(Script(Round([Say(thinking="PRIVATE", calls=[shell("echo NOISE-$((40+2))")])]), PART))

    for secret in ("NOISE-42", "PRIVATE"):
        assert [seen for seen in desk.server.requests if secret in seen.text] == [desk.seen("executor")[1]]
    assert "shell: echo NOISE-$((40+2)) → ok" in desk.seen("auditor")[0].opening


async def test_the_next_executor_gets_facts_failure_evidence_and_unverified_notes(desk):
    report = ("report", {"summary": "Done.", "notes": "Tests live in t/."})
    failing = Round([report], check="echo missing piece; false")
    await desk.play(Script(PART, failing, Round(node="n2", check="true")))

    opening = desk.seen("executor")[-1].opening
    assert "Part 1 is in place" in opening and "missing piece" in opening
    assert "(unverified)" in opening and "Tests live in t/." in opening


async def test_the_final_answer_holds_verified_facts_and_no_claim(desk):
    script = Script(Round([write("part.txt")], "test -f part.txt", verdict={"facts": ["part.txt has one line"]}))
    script.closing = Round(verdict={"facts": ["The answer is 42."]})
    run = await desk.play(script)

    answer = run.state().ended.answer
    assert answer.verified == ("Part 1 is in place", "part.txt has one line")
    assert answer.conclusion[0] == "The answer is 42."
    assert "CLAIM" not in answer.text() and "All is done" not in answer.text()
    assert run.state().facts["f1"].evidence == "Seen with my own eyes."


async def test_the_plan_nests_and_a_node_waits_for_those_it_comes_after(desk):
    nodes = [{"title": "All"}, {"title": "A", "parent": "All"}, {"title": "B", "parent": "All", "after": ["A"]}]
    too_early = ("assign", {"goal": "Make part 3", "criteria": ["B is there"], "node": "n3"})
    first = ("assign", {"goal": "Make part 2", "criteria": ["A is there"], "node": "n2"})
    run = await desk.play(Script([("update_plan", {"add": nodes}), too_early, first], Round(node="n3"), Round()))

    assert "n3 comes after n2" in desk.seen("manager")[2].results[-1]
    plan = run.state().plan
    assert [(node.id, depth, plan.status(node.id)) for node, depth in plan.walk()][:3] == [
        ("n1", 0, "verified"),
        ("n2", 1, "verified"),
        ("n3", 1, "verified"),
    ]
    assert plan.progress() == (3, 3)


async def test_a_question_waits_and_its_answer_reaches_the_manager(desk):
    run = await desk.play(Script(ask("Which colour?", ["red", "blue"])))
    assert (run.summary().reason, run.summary().choices) == ("question", ("red", "blue"))

    await desk.go_on(run, AnswerQuestion(text="blue, please"))

    assert run.summary().status == "verified"
    assert "A: blue, please" in desk.seen("manager")[-1].opening


async def test_giving_up_ends_failed_and_says_what_is_unfinished(desk):
    run = await desk.play(Script(Round(check="false"), [("give_up", {"reason": "No compiler."})]))

    answer = run.state().ended.answer
    assert run.summary().status == "failed" and "No compiler." in answer.headline
    assert (answer.verified, answer.caveats) == ((), ("Failed its audit: Make part 1 (n1)",))


async def test_a_follow_up_goes_on_from_verified_state_and_is_audited_too(desk):
    run = await desk.play(Script(PART, [], Round([write("more.txt")])))
    await desk.go_on(run, FollowUp(text="Add more."))

    assert (run.summary().status, run.summary().round) == ("verified", 4)
    manager = desk.seen("manager")[2]
    assert "Add more." in manager.system and "Part 1 is in place" in manager.opening
    assert "[c2] The follow-up request is met: Add more." in desk.seen("auditor")[-1].opening


async def test_an_executor_out_of_time_is_told_to_report_and_is_audited_all_the_same(desk):
    steps = [write("part.txt"), *(shell(f"echo {number}") for number in range(9))]
    run = await desk.play(Script(Round(steps, "test -f part.txt")), limits=Limits(executor_seconds=1e-4))

    assert len(desk.seen("executor")) == 2 and "time is nearly up" in desk.seen("executor")[1].text
    assert "The executor made no report" in desk.seen("auditor")[0].opening
    assert run.summary().status == "verified"


async def test_each_role_has_its_own_model_effort_and_bill(desk):
    script = Script(PART)
    dear = Price(input=Decimal(10), output=Decimal(50), cached=Decimal(1))
    auditor = ModelSpec("anthropic:other-model", desk.serve(script).base_url("anthropic"), "high", dear)
    run = await desk.play(script, auditor=auditor)

    audits = desk.servers[0]
    assert {(seen.role, seen.body["output_config"]["effort"]) for seen in audits.requests} == {("auditor", "high")}
    used = sum(audits.billed, Usage())
    by_role = run.summary().usage_by_role
    assert by_role["auditor"].usd == pytest.approx((used.input_tokens * 10 + used.output_tokens * 50) / 1e6)
    assert (by_role["manager"].usd, run.summary().usage.usd) == (None, None)


async def test_a_background_server_can_be_probed_by_the_auditor_and_ends_with_the_run(desk):
    serve = "python -c \"import http.server as h; s = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler); "
    serve += "open('port', 'w').write(str(s.server_port)); s.serve_forever()\""
    fetch = "exec 3<>/dev/tcp/127.0.0.1/$(cat port); printf 'GET /a.txt HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
    steps = [write("a.txt", "SERVED"), ("start_process", {"command": serve}), shell("until [ -s port ]; do :; done")]
    run = await desk.play(Script(Round(steps, looks=[shell(fetch)])))

    assert "SERVED" in desk.seen("auditor")[1].results[0] and run.summary().status == "verified"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int((desk.workspace / "port").read_text())))


async def test_a_key_in_the_goal_or_in_a_command_s_output_reaches_no_prompt_or_log(desk):
    spell = f"echo {KEY[:9]}''{KEY[9:]}; env"
    run = await desk.play(Script(Round([shell(spell)])), goal=f"Use {KEY} wisely.")

    assert "[key hidden]" in events(run, "tool_finished")[1].text
    assert not any(KEY in seen.text for seen in desk.server.requests)
    assert not any(KEY.encode() in stored_bytes(path) for path in desk.home.root.rglob("*") if path.is_file())


async def test_text_that_utf8_cannot_hold_is_logged_as_text(desk):
    run = await desk.play(Script(Round([shell("touch $'\\xff'; printf 'a\\377b'")])), goal="Make \udcff parts.")

    assert run.state().config.goal == "Make \ufffd parts."
    assert "a\ufffdb" in events(run, "tool_finished")[1].text
    assert run.summary().status == "verified"


async def test_a_report_sent_along_with_a_call_that_failed_is_refused_until_the_failure_was_read(desk):
    hasty = Say(calls=[("report", {"summary": "Hasty."}), shell("false")])
    run = await desk.play(Script(Round([hasty])))

    assert "Not reported" in desk.seen("executor")[1].results[0]
    assert [event.summary for event in events(run, "work_reported")] == ["CLAIM: it all works."]


async def test_no_tool_schema_holds_a_length_limit_which_would_break_a_local_servers_grammar(desk):
    await desk.play(Script(Round([write("a")])))
    offered = json.dumps([seen.body["tools"] for seen in desk.server.requests])
    assert '"search"' in offered and "maxLength" not in offered and "maxItems" not in offered
