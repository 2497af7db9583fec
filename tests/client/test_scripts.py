import re
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.client.surface import PAGE
from tests.support.runs import KEY, Round, Script, ask, shell, write
from workbench.client import BadInput, ModelSpec, RunSpec, Workbench


def test_the_pages_examples_run_as_one_script(desk, monkeypatch, capsys):
    (desk.root / "user" / "project").mkdir()
    script = Script(Round([shell("touch litter"), write("NOTES.md")]), ask("Which way?"))
    for name, value in (desk.environ | {"ANTHROPIC_BASE_URL": desk.serve(script).base_url("anthropic")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("WORKBENCH_PRICE", "3,15")  # no price is known for a server of one's own
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)), names)

    *watched, held, ended, plan, forked, refused = capsys.readouterr().out.splitlines()
    assert [int(line.split()[0]) for line in watched] == list(range(1, len(watched) + 1))
    assert (held, forked, refused) == ("waiting gate", "gate", "No gate is open.")
    assert re.fullmatch(r"verified 0\.\d+ \['NOTES.md'\]", ended) and "('Add a glossary', 'open')" in plan
    run = names["run"]
    assert "+++ b/NOTES.md" in run.diff() and run.diff(path=Path("NOTES.md")).endswith("+x\n")
    assert run.diff(path=Path(run.summary().workspace, "NOTES.md")) == run.diff(path="NOTES.md")
    assert [event.seq for event in run.watch()] == list(range(len(watched) + 1, run.summary().last_seq + 1))
    assert names["bench"].run(names["fork"].id).state().config.limits.max_nano_usd == 10 * 10**9


def test_a_watcher_that_answers_as_it_goes_sees_the_run_to_its_end_and_a_time_out_stops_nothing(desk):
    run = desk.start(Script(Round([shell("until test -e go; do sleep 0.02; done"), write("a.txt")])), autonomy="ask")
    for _ in run.watch(kinds="Gate_Opened"):
        run.approve()
        break
    assert run.wait("50ms").going and list(run.watch(kinds="run_ended", timeout=0.05)) == []
    run.plan.add("More", criteria="It is tidy", checks=["true"])
    run.plan.edit(node := run.plan.nodes()[-1].id, title="Less", checks="false")
    run.plan.move(node, before="n1")
    first = run.plan.nodes()[0]
    assert (first.title, first.criteria, first.checks) == ("Less", ("It is tidy", "`false` passes"), ("false",))
    run.plan.delete(node)
    run.say("Be brief.")
    run.unsay()
    (desk.workspace / "go").touch()
    for event in run.watch(kinds=["gate_opened", "run_ended"]):
        if event.kind == "gate_opened":
            run.approve()
    assert event.data["status"] == "verified" and (desk.workspace / "a.txt").exists()
    assert not run.summary().guidance


def test_plain_values_are_read_as_the_flags_are(desk):
    bench = Workbench(str(desk.home.root), desk.environ)
    plain = {"max_usd": 1.125, "max_tokens": "200k", "max_time": "2h", "max_rounds": 3.0, "autonomy": "Ask"}
    model = ModelSpec("openai-chat:small", price="3,15")
    spec = RunSpec("Go.", desk.workspace, model, checks="make test", allow="git add *", auditor="openai:x", **plain)
    with pytest.raises(BadInput, match="price of openai:x"):
        bench.create(spec)
    config = bench.create(RunSpec(**vars(spec) | {"auditor": None})).state().config
    assert (config.checks, config.autonomy, config.rules[0].pattern) == (("make test",), "ask", "git add *")
    limits = config.limits
    assert (limits.max_nano_usd, limits.max_tokens, limits.max_seconds) == (1_125_000_000, 200_000, 7200)
    assert limits.max_rounds == 3 and config.models.executor.price.output == Decimal(15)


@pytest.mark.parametrize(
    "wrong",
    [
        {"max_usd": 0},
        {"max_usd": -1.5},
        {"max_usd": float("nan")},
        {"max_rounds": 2.5},
        {"max_tokens": True},
        {"max_time": "soon"},
        {"autonomy": "yolo"},
        {"reviews": ["all"]},
        {"network": "off"},
    ],
)
def test_a_wrong_value_is_named_and_makes_no_run(desk, wrong):
    with pytest.raises(BadInput, match=f"^{next(iter(wrong))}: "):
        desk.workbench.start(RunSpec("Go.", desk.workspace, "openai-chat:small", **wrong))
    assert desk.workbench.runs() == []


def test_wrong_words_for_a_run_are_refused(desk):
    run = desk.workbench.create(RunSpec("Go.", desk.workspace, "openai-chat:small"))
    for call, cause in (
        (lambda: run.events(kinds="tool"), "no kind of event"),
        (lambda: run.watch(timeout="soon"), "timeout"),
        (lambda: run.fork(prompts={"boss": "Lead."}), "no role 'boss'"),
        (lambda: run.plan.edit("n9", checks="true"), "n9"),
        (lambda: run.approve(always="forever"), "always: 'forever'"),
        (lambda: ModelSpec(effort="huge"), "effort"),
    ):
        with pytest.raises(BadInput, match=cause):
            call()


def test_steering_a_run_that_was_deleted_meanwhile_is_refused_rather_than_left_waiting(desk):
    run = Workbench(environ=desk.environ).create(RunSpec("Go.", desk.workspace, "openai-chat:small"))
    desk.workbench.delete(run.id)
    with pytest.raises(BadInput, match="has been deleted"):
        run.say("Too late.")


def test_a_script_gets_the_redacted_report(desk):
    try:
        raise RuntimeError(f"No use for {KEY}")
    except RuntimeError as error:
        report = desk.workbench.report(error)
    assert "RuntimeError: No use for [key hidden]" in report and sys.version.split()[0] in report
