"""The Codex backend, against a scripted stand-in that sends what Codex 0.177 was seen to send."""

import json
import tomllib

import pytest

from tests.agents.installed import calls, home_files, processes, theirs
from tests.agents.stand_ins import Witness, converse, heard, install
from tests.support.runs import Round, Script
from workbench.agents import registry
from workbench.api.model import ModelError
from workbench.client import ModelSpec

HELLO = [("take", "initialize"), ("answer", {"userAgent": "horizon_workbench/0.177.3 (Debian 12.0.0; x86_64)"})]
LOGGED_IN = [*HELLO, ("take", "account/read"), ("answer", {"account": {"type": "apiKey"}, "requiresOpenaiAuth": True})]
LOGGED_OUT = [*HELLO, ("take", "account/read"), ("answer", {"account": None, "requiresOpenaiAuth": True})]
THREAD = {"thread": {"id": "t"}, "model": "gpt-5.5", "approvalPolicy": "untrusted"}
TURN = [("take", "turn/start"), ("answer", {"turn": {"id": "u", "status": "inProgress"}})]
START = [*LOGGED_IN, ("take", "thread/start"), ("answer", THREAD), *TURN]


def tell(method, **about):
    return "tell", method, {"threadId": "t", "turnId": "u", **about}


def end(status="completed", **error):
    return tell("turn/completed", turn={"id": "u", "status": status, "error": error or None})


def asked(item, request, *meanwhile, **outcome):
    about = {"threadId": "t", "turnId": "u", "itemId": item["id"], **request}
    return [
        tell("item/started", item=item | {"status": "inProgress"}),
        ("ask", f"item/{item['type']}/requestApproval", about),
        *meanwhile,
        tell("item/completed", item=item | {"status": "completed"} | outcome),
    ]


def command(key, words, cwd, *meanwhile, **outcome):
    request = {"command": words, "cwd": str(cwd)}
    return asked({"type": "commandExecution", "id": key, **request}, request, *meanwhile, **outcome)


def tokens(given, cached, written):
    return {"inputTokens": given, "cachedInputTokens": cached, "outputTokens": written}


async def test_its_words_calls_and_usage_are_translated_and_a_denial_reaches_it_with_the_reason(desk):
    here = desk.workspace
    changes = [
        {"path": f"{here}/a", "kind": {"type": "add"}, "diff": "hi\n"},
        {"path": f"{here}/old", "kind": {"type": "update", "move_path": "/etc/new"}, "diff": "@@ -1 +1 @@\n-1\n+2\n"},
    ]
    steps = [
        ("run", "echo A wrapper says hello"),
        *START,
        tell("item/completed", item={"type": "reasoning", "id": "r", "summary": ["Hmm"], "content": []}),
        tell("item/agentMessage/delta", itemId="m", delta="Hel"),
        tell("item/agentMessage/delta", itemId="m", delta="lo"),
        tell("item/completed", item={"type": "agentMessage", "id": "m", "text": "Hello"}),
        tell("rawResponse/completed", usage=tokens(100, 40, 10)),
        *command("1", "/bin/bash -lc 'cat old; exit 3'", "/usr", status="failed", exitCode=3, aggregatedOutput="1\n"),
        *command("2", "./bash -c forbidden", here, status="declined"),
        *asked({"type": "fileChange", "id": "3", "changes": changes}, {}),
        *asked({"type": "fileChange", "id": "4", "changes": changes[:1]}, {}),
        ("ask", "item/fileChange/requestApproval", {"threadId": "t", "turnId": "u", "itemId": "never-announced"}),
        ("ask", "item/permissions/requestApproval", {}),
        ("ask", "something/new", {}),
        tell("item/completed", item={"type": "imageView", "id": "5", "path": "shot.png"}),
        tell("item/completed", item={"type": "mcpToolCall", "id": "6", "server": "workbench", "tool": "report"}),
        end(),
        *TURN,
        tell("thread/tokenUsage/updated", tokenUsage={"total": tokens(300, 80, 30)}),
        end(),
    ]
    install(desk, "codex", steps)
    witness = await converse(desk, "codex", Witness("GO ON"))

    assert witness.said == {"text": "Hello", "thinking": "Hmm"}
    assert witness.totals == [(100, 40, 10, None), (300, 80, 30, None)]
    elsewhere, disguised, patch, write = witness.calls
    assert elsewhere.arguments == {"command": "cd /usr && (cat old; exit 3\n)"}
    assert (witness.results[0].exit_code, witness.results[0].text) == (3, "1\n[Exit code 3]")
    assert disguised.arguments == {"command": "./bash -c forbidden"}
    assert patch.writes == ("a", "old", "/etc/new") and "+++ b/a\n@@ -0,0 +1,1 @@\n+hi\n--- a/old" in patch.preview
    assert (write.name, write.arguments) == ("write_file", {"path": "a", "content": "hi\n"})
    assert witness.story[-1] == ("ok", "view_image")
    sent = heard(desk, "codex")
    answers = [each.get("result", "error") for each in sent if "method" not in each]
    decisions = [{"decision": word} for word in ("accept", "decline", "accept", "accept", "decline")]
    assert answers == [*decisions, {"permissions": {}, "scope": "turn"}, "error"]
    told = [each["params"]["input"][0]["text"] for each in sent if each.get("method", "").startswith("turn/")]
    assert told == ["BRIEF", "NOT THAT", "GO ON"]


async def test_it_gets_the_persons_login_and_model_and_none_of_their_servers_or_hooks(desk):
    install(desk, "codex", [*START, end()])
    settings = (
        'model = "a"\nprofile = "work"\nnotify = ["x"]\n[profiles.work]\nmodel = "b"\napproval_policy = "never"\n'
    )
    theirs(desk, ".codex/config.toml", f'{settings}[mcp_servers.mine]\ncommand = "x"\n[[hooks.Stop]]\n')
    theirs(desk, ".codex/hooks.json", "{}")
    login = theirs(desk, ".codex/auth.json", '{"tokens": {}}')
    before = home_files(desk)

    async def given(**more):
        witness = await converse(desk, "codex", **more)
        home = witness.private / "codex"
        assert witness.variables.pop("CODEX_HOME") == str(home)
        files = {path.name: path.read_text() for path in home.iterdir()}
        return tomllib.loads(files.pop("config.toml")), files, witness.variables

    config, lent, variables = await given(key="A KEY")
    assert (config["model"], list(config["mcp_servers"]), variables) == ("b", ["workbench"], {})
    assert lent == {"auth.json": '{"tokens": {}}'}
    assert not {"notify", "hooks", "approval_policy"} & set(config) and home_files(desk) == before
    assert config["projects"][str(desk.workspace)] == {"trust_level": "untrusted"}

    config, lent, variables = await given(key="A KEY", model="c", effort="low", base_url="http://127.0.0.1:1/v1")
    assert (config["model"], config["model_reasoning_effort"], variables) == ("c", "low", {"OPENAI_API_KEY": "A KEY"})
    assert config["model_providers"][config["model_provider"]]["base_url"] == "http://127.0.0.1:1/v1" and not lent

    login.unlink()
    assert json.loads((await given(key="A KEY"))[1]["auth.json"]) == {"OPENAI_API_KEY": "A KEY"}
    theirs(desk, ".codex/config.toml", "model = ")
    with pytest.raises(ModelError, match=r"config\.toml cannot be read.*Mend that file"):
        await converse(desk, "codex")


def failed(message, code):
    return [*START, end("failed", message=message, codexErrorInfo=code)]


@pytest.mark.parametrize(
    ("steps", "problem", "words"),
    [
        ([("exit", "no such subcommand")], "rejected", "did not start.*no such subcommand.*npm install"),
        (LOGGED_OUT, "auth", "not logged in.*codex login"),
        ([*LOGGED_IN, ("take", "thread/start"), ("refuse", -32600, "BAD FIELD")], "rejected", "BAD FIELD.*npm install"),
        ([*START[:-3], ("answer", THREAD | {"approvalPolicy": "never"})], "rejected", "would not ask"),
        ([*START, tell("item/completed")], "rejected", "cannot read.*npm install"),
        (failed("NO", {"httpConnectionFailed": {"httpStatusCode": 401}}), "auth", "NO.*codex login"),
        (failed("At http://host:401/", {"httpConnectionFailed": {"httpStatusCode": None}}), "transient", "At http"),
        (failed("Try again at 5 PM", "usageLimitExceeded"), "quota", "5 PM"),
        (failed("Missing environment variable: `MY_KEY`.", "other"), "auth", r"MY_KEY.*\.env"),
    ],
)
async def test_a_failure_is_named_with_its_mend(desk, steps, problem, words):
    install(desk, "codex", steps)
    with pytest.raises(ModelError, match=words) as caught:
        await converse(desk, "codex")
    assert caught.value.problem == problem


async def test_a_start_that_hangs_is_named(desk, monkeypatch):
    monkeypatch.setattr("workbench.agents.codex.backend.START_SECONDS", 0.01)
    install(desk, "codex", [("take", "something that never comes")])
    with pytest.raises(ModelError, match="did not start: it never answered"):
        await converse(desk, "codex")


async def test_a_crash_in_a_turn_tells_its_last_words(desk):
    install(desk, "codex", [*START, ("exit", "OUT OF CHEESE")])
    with pytest.raises(ConnectionError, match=r"exit code 1.*OUT OF CHEESE"):
        await converse(desk, "codex")


async def test_a_probe_tells_a_missing_program_from_a_missing_login_and_from_health(desk):
    probe = registry.backend("codex").probe
    missing = await probe(desk.environ | {"PATH": str(desk.root)})
    assert "not installed" in missing.problem and "npm install" in missing.mend
    install(desk, "codex", LOGGED_OUT)
    assert "codex login" in (await probe(desk.environ)).mend
    install(desk, "codex", LOGGED_IN)
    healthy = await probe(desk.environ)
    assert (healthy.version, healthy.problem, home_files(desk)) == ("0.177.3", "", {})


async def test_it_executes_a_guarded_round_in_the_sandbox_and_leaves_no_process(desk):
    work = "touch a; sleep 600 >/dev/null 2>&1 &"
    report = "serve", "$CODEX_HOME/config.toml", "report", {"summary": "CLAIM: done."}
    usage = tell("thread/tokenUsage/updated", tokenUsage={"total": tokens(7_000_000, 0, 0)})
    steps = command("1", "/bin/bash -c 'touch a'", desk.workspace, ("run", work), exitCode=0)
    install(desk, "codex", [*START, *steps, report, usage, end()])
    spec = desk.spec(Script(Round(check="test -f a")), executor=ModelSpec("agent:codex"), autonomy="guarded")
    run = await desk.go_on(desk.workbench.create(spec))

    assert run.summary().status == "verified" and run.summary().usage.input_tokens > 7_000_000
    assert [change.path for change in calls(run)[0].changes] == ["a"] and not processes(desk, run)
