"""Caps on an agent that does not report all that it uses."""

from dataclasses import replace
from decimal import Decimal

import pytest

from tests.agents.toy import ABLE, REPORT
from workbench.api.agent import Abilities
from workbench.client import ModelSpec
from workbench.core.agenda import Standing
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.money import Price

PRICE = Price(input=Decimal(1), output=Decimal(1), cached=Decimal(1))


def test_an_agent_that_reports_no_tokens_is_refused_under_a_periods_or_the_days_cap(desk, toy):
    toy.abilities = Abilities(gate="none", tokens=False)
    spec = toy.spec(desk, model=ModelSpec("agent:toy", price=PRICE))
    with pytest.raises(BadInput, match="does not report its tokens"):
        desk.workbench.create(replace(spec, standing=Standing(max_nano_usd=10**9)))
    desk.workbench.set_daily_cap(Decimal(1))
    with pytest.raises(BadInput, match="the daily cap cannot be kept"):
        desk.workbench.create(spec)


async def test_an_agent_that_should_report_its_cost_and_does_not_is_not_free(desk, toy):
    toy.abilities = ABLE.model_copy(update={"tokens": False})
    toy.sessions = [[("ask", "touch a"), REPORT]]
    run = await desk.go_on(desk.workbench.create(toy.spec(desk, limits=Limits(max_nano_usd=10**9))))
    assert run.summary().usage.usd is None
