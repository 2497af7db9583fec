import asyncio
from decimal import Decimal

import pytest

from tests.support.model_server import Fault, Say
from tests.support.runs import Round, Script, events, shell, until, write
from workbench.client import ModelSpec
from workbench.core.abilities import Abilities, Agent
from workbench.core.agenda import Standing, Triggers
from workbench.core.commands import Caps, Configure, Resume, SetAgenda
from workbench.core.config import Limits, ModelChoice, Models, RunConfig
from workbench.core.errors import BadInput
from workbench.core.forecast import forecast
from workbench.core.money import NANO, Price, Usage
from workbench.core.state import State
from workbench.core.steering.obeying import events_for

PRICE = Price(input=Decimal(1), output=Decimal(100), cached=Decimal(1))


def greedy(script):
    """Every reply is billed for all the output that it was allowed."""

    def answer(seen):
        said = script(seen)
        return Say(
            calls=said.calls, usage=Usage(input_tokens=len(seen.text) // 4, output_tokens=seen.max_output_tokens)
        )

    return answer


def billed(desk):
    return sum(PRICE.cost(usage) for server in desk.servers for usage in server.billed)


def many():
    return Script(Round([write(f"{number}.txt") for number in range(8)]))


async def test_the_output_limit_shrinks_to_what_is_left_and_a_top_up_goes_on(desk):
    model = ModelSpec(price=PRICE, max_output_tokens=4000)
    run = await desk.play(greedy(many()), model=model, limits=Limits(max_nano_usd=NANO))

    limits = [seen.max_output_tokens for seen in desk.server.requests]
    assert limits[:2] == [4000, 4000] and 1024 <= limits[2] < 2000 and len(limits) == 3
    assert run.summary().reason == "budget" and 0.98 * NANO < billed(desk) <= NANO
    assert "$1.00 of $1.00" in desk.seen("manager")[0].opening
    await desk.go_on(run, Resume(caps=Caps(max_nano_usd=50 * NANO)))
    assert run.summary().status == "verified" and run.state().spent.nano_usd == billed(desk)


async def test_the_token_cap_is_never_passed(desk):
    run = await desk.play(greedy(many()), limits=Limits(max_tokens=30_000))

    assert run.summary().reason == "budget" and 20_000 < sum(usage.total for usage in desk.server.billed) <= 30_000


async def test_working_time_is_a_limit_too(desk):
    run = await desk.play(Script(Round([shell("sleep 1"), write("late")])), limits=Limits(max_seconds=1))

    assert run.summary().reason == "budget" and "worked for" in run.summary().detail
    assert list(desk.workspace.iterdir()) == []


async def test_a_cut_stream_is_charged_its_reservation_and_a_refused_request_nothing(desk):
    script, faults = Script(), [Fault(429, retry_after=0.01), Fault(kind="cut")]
    script.before = lambda seen: faults.pop(0) if faults else None
    run = await desk.play(script, model=ModelSpec(price=PRICE))

    reserved = events(run, "model_requested")[1].reserved_nano_usd
    assert [(failed.nano_usd, failed.estimated) for failed in events(run, "model_failed")] == [
        (0, False),
        (reserved, True),
    ]
    assert run.state().spent.nano_usd == billed(desk) + reserved == desk.workbench.today().nano_usd


async def test_parallel_runs_share_the_daily_cap_and_wait_for_midnight(desk):
    desk.workbench.set_daily_cap(Decimal(1))
    folders = [desk.root / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
    model = ModelSpec(price=PRICE, max_output_tokens=2000)
    runs = await asyncio.gather(*(desk.play(greedy(many()), model=model, workspace=folder) for folder in folders))

    assert 0.85 * NANO < billed(desk) == desk.workbench.today().nano_usd <= NANO
    assert all(run.summary().reason == "budget" and run.summary().alarm > run.state().at for run in runs)
    with pytest.raises(BadInput, match=r"daily cap cannot be kept.*--price"):
        desk.workbench.create(desk.spec(many()))


async def test_spend_adds_up_by_round_and_node_and_the_forecast_brackets_the_end(desk):
    plan = ("update_plan", {"add": [{"title": "Two"}, {"title": "Three"}]})
    assign = ("assign", {"goal": "Make part 4", "criteria": ["x"], "node": "n2"})
    script = Script(Round(), [plan, assign], Round(node="n3"), Round())
    run = await desk.play(script, model=ModelSpec(price=PRICE), limits=Limits(max_rounds=2))
    ahead = forecast(run.state())
    await desk.go_on(run, Resume(caps=Caps(max_rounds=9)))

    state = run.state()
    assert sum(share.nano_usd for share in state.spend_by_round.values()) == state.spent.nano_usd == billed(desk)
    assert list(state.spend_by_node) == ["n1", "n2", "n3", "n4"]
    assert ahead.low <= state.spent.nano_usd <= ahead.high and not ahead.passes_cap


@pytest.mark.parametrize("job", [Round([shell("sleep 100")]), Round(check="sleep 100")], ids=["command", "check"])
async def test_what_runs_when_the_working_time_is_up_is_cut_short(desk, job):
    run = await desk.play(Script(job), limits=Limits(max_seconds=3))
    assert (run.summary().reason, "worked for" in run.summary().detail) == ("budget", True)
    assert 3 <= run.state().worked < 50
    assert run.debugger.replay().diverged_at is None


async def test_a_cap_on_working_time_that_is_set_during_a_command_cuts_it_short(desk):
    run = desk.workbench.create(desk.spec(Script(Round([shell("touch began; sleep 20")]))))
    working = asyncio.create_task(desk.go_on(run))
    await asyncio.to_thread(until, (desk.workspace / "began").exists)
    desk.workbench.link.control.send(run.id, Configure(caps=Caps(max_seconds=0.001)).model_dump_json())
    await working
    assert len(events(run, "work_cut_short")) == 1 and run.summary().reason == "budget"


def test_a_standing_run_on_an_agent_that_reports_its_cost_takes_a_new_budget_and_new_triggers():
    agent = Agent(name="claude", abilities=Abilities(gate="all", cost=True))
    model = ModelChoice(provider="agent", name="claude", agent=agent)
    models, standing = Models(manager=model, executor=model, auditor=model), Standing(max_nano_usd=NANO)
    state = State(RunConfig(goal="Watch.", workspace="/project", models=models, standing=standing), created_at=0)
    for command in (SetAgenda(standing=Standing(max_nano_usd=2 * NANO)), SetAgenda(triggers=Triggers(watch=("/a",)))):
        assert [event.kind for event in events_for(state, command)] == ["agenda_changed"]
