import asyncio

import pytest

from tests.support.model_server import Say
from tests.support.runs import Round, Script, write
from workbench.client import ModelSpec, Run
from workbench.client.forks import contests
from workbench.core import commands as c
from workbench.core.agenda import Standing
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price


def priced(name, price):
    return ModelSpec(f"openai-chat:{name}", price=parse_price(price))


@pytest.fixture
def no_service(desk, monkeypatch):
    """The tries are served side by side in this process."""
    monkeypatch.setattr(Run, "post", lambda run, command: None)
    return lambda tries: asyncio.gather(*(desk.go_on(run) for run in tries))


async def test_the_tries_are_ranked_by_checks_verdict_and_cost_and_the_best_goes_on(desk):
    script = Script(Round([write("a", "right")], check="grep -q right a"))
    sloppy = Say(calls=[write("a", "wrong")])
    script.before = lambda seen: sloppy if seen.body["model"] == "sloppy" and not seen.steps else None
    limits = Limits(max_nano_usd=50 * 10**9)
    parent = await desk.play(script, model=priced("", "1,1"), limits=limits, breakpoints=["role:executor"])
    models = [priced("sloppy", "0,0"), priced("dear", "50,50"), priced("cheap", "1,1")]
    tries = contests.start(desk.workbench, parent, 3, models=models)
    assert [run.wait().reason for run in tries] == ["breakpoint"] * 3
    ranked = contests.standings(desk.workbench, parent.id)
    assert [(s.model.split(":")[1], s.passed, s.failing_checks) for s in ranked] == [
        ("cheap", True, 0),
        ("dear", True, 0),
        ("sloppy", False, 1),
    ]
    best = tries[2]
    contests.keep(desk.workbench, best)
    others = sum(standing.spend.nano_usd for standing in ranked[1:])
    assert best.state().config.limits.max_nano_usd == limits.max_nano_usd - others
    best.resume()
    assert [run.wait().status for run in tries] == ["stopped", "stopped", "verified"]
    assert list(desk.workspace.iterdir()) == []


async def test_the_tries_together_never_pass_their_budget(desk, no_service):
    script = Script(Round([write(f"{number}") for number in range(30)]))
    parent = await desk.play(script, model=priced("", "10,10"), breakpoints=["role:executor"])
    with pytest.raises(BadInput, match="price of openai-chat:unpriced is unknown"):
        contests.start(
            desk.workbench, parent, 2, models=[ModelSpec(), ModelSpec("openai-chat:unpriced")], max_nano_usd=1
        )
    budget = 3 * 10**8
    tries = contests.start(desk.workbench, parent, 3, max_nano_usd=budget)
    await no_service(tries)
    assert len(desk.workbench.runs()) == 4
    assert all("share this budget" in run.summary().detail for run in tries)
    assert budget / 2 < sum(run.summary().usage.usd for run in tries) * 1e9 <= budget
    await desk.go_on(tries[0], c.Resume(caps=c.Caps(max_nano_usd=10**11)))
    assert tries[0].summary().reason == "breakpoint"


async def test_a_start_that_is_called_off_leaves_no_try_and_no_folder(desk):
    (desk.workspace / "mine").write_text("x")
    parent = await desk.play(Script(Round()), breakpoints=["role:executor"])

    def call_off_the_second(done, total):
        if len(desk.workbench.runs()) == 2:
            raise BadInput("Called off.")

    with pytest.raises(BadInput, match="Called off"):
        contests.start(desk.workbench, parent, 3, progress=call_off_the_second)
    assert [run.id for run in desk.workbench.runs()] == [parent.id]
    assert list(desk.root.glob("my project*")) == [desk.workspace]


async def test_the_tries_share_one_budget_also_when_the_run_has_a_money_cap_of_its_own(desk, no_service):
    limits = Limits(max_nano_usd=50 * 10**9)
    parent = await desk.play(Script(Round()), model=priced("", "1,1"), limits=limits, breakpoints=["role:auditor"])
    left = limits.max_nano_usd - parent.state().spent.nano_usd
    for given in (None, 10**8):
        tries = contests.start(desk.workbench, parent, 2, max_nano_usd=given)
        assert [run.state().pool and run.state().pool.nano_usd for run in tries] == [given or left] * 2


async def test_the_tries_of_a_standing_run_share_what_its_period_has_left(desk, no_service):
    standing = Standing(max_nano_usd=10**9)
    parent = await desk.play(Script(Round()), model=priced("", "1,1"), standing=standing, breakpoints=["role:executor"])
    pools = [run.state().pool for run in contests.start(desk.workbench, parent, 2)]
    assert [pool and pool.nano_usd for pool in pools] == [10**9 - parent.state().spent.nano_usd] * 2
