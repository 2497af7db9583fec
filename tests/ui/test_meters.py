"""The meters, against the figures that a scripted model reported."""

from dataclasses import replace
from decimal import Decimal

import pytest

from tests.support.runs import Round, Script
from tests.ui.driving import click, words
from workbench.client import ModelSpec
from workbench.core.commands import Caps, Configure
from workbench.core.config import Limits
from workbench.core.money import NANO, Price, Usage

USAGE = Usage(input_tokens=10_000, cached_tokens=5_000, output_tokens=1_000)
TEN_CENTS_A_CALL = ModelSpec(price=Price(input=Decimal(9), output=Decimal(50), cached=Decimal(1)))


def metered(**change):
    """Two rounds of four calls each, and then a question with three nodes still open."""
    later = [("update_plan", {"add": [{"title": title} for title in "ABC"]}), ("ask_user", {"question": "Well?"})]
    script = Script(Round(), Round(), later)
    return lambda seen: replace(script(seen), **change)


def test_the_meters_add_up_and_warn_once_the_forecast_passes_a_cap(ui, desk):
    desk.home.create()
    desk.workbench.set_daily_cap(Decimal(50))
    run = desk.start(metered(usage=USAGE), model=TEN_CENTS_A_CALL, limits=Limits(max_nano_usd=9 * NANO))
    window = ui.launch(desk.workbench, run)
    budget, meters = window.panes.budget, window.panes.meters
    ui.until(lambda: ui.summary.reason == "question")
    assert budget.forecast.text() == "$2.40–$3.40" and window.height() == 720
    assert [cell.text() for cell in budget.cells["manager"]] == ["44k", "50%", "$0.40"]
    assert [meter.value.text() for meter in (budget.money, budget.tokens)] == ["$1.00 of $9.00", "110k, no cap"]
    assert budget.money.bar.shares[0] == (pytest.approx(0.4 / 9), "manager")
    click(window.panes.docks["budget"], "Meters")

    assert meters.isVisible() and not meters.warning.isVisible()
    assert (meters.to_finish.text(), meters.cache.text()) == ("$1.40–$2.40", "50% of input")
    assert [(x, y / NANO) for x, y in meters.burn.plot.line] == [(0, 0), (1, 0.4), (2, 0.8), (3, 1.0)]
    assert meters.rounds.accessibleDescription() == "Round 1: $0.40; Round 2: $0.40; Round 3: $0.20"
    assert words(meters.roles["auditor"]) == ["Auditor", "40%", "published 19–38%", "$0.40 · 44k tokens · 4 calls"]
    assert [words(line) for line in meters.nodes.rows] == [
        ["n1 Make part 1", "$0.30"],
        ["n2 Make part 2", "$0.30"],
        ["Managing and closing audits", "$0.40"],
    ]
    ui.shows(meters.today, "$1.00 of $50.00")

    run.send(Configure(caps=Caps(max_tokens=200_000)))
    ui.shows(meters.warning, "The forecast passes the cap of 200k tokens.")
    run.send(Configure(caps=Caps(max_nano_usd=3 * NANO, max_seconds=3600)))
    ui.shows(meters.warning, "The forecast may pass the cap of $3.00.")
    assert meters.burn.plot.limit == 3 * NANO and meters.time.value.text().endswith(" of 60 min")
    assert budget.forecast.property("tone") == "attention"

    session = window.hub.session
    session.close()
    session.live, session.state = False, run.log.state(1)
    session.changed.emit()
    assert meters.burn.plot.line == ((0, 0),) and not meters.warning.isVisible()
    meters.scroller.widget().grab()  # an error in painting a chart with no data would fail the test


def test_with_no_price_the_meters_count_tokens_and_mark_estimates(ui, desk):
    meters = ui.launch(desk.workbench, desk.start(metered(reports_usage=False))).panes.meters
    ui.until(lambda: ui.summary.reason == "question")
    assert ui.window.toolbar.gauges.spend.text() == "Cost unknown"
    assert ui.window.panes.budget.tokens.value.text().startswith("≈ ")
    ui.press("Ctrl+6")
    assert meters.roles["manager"].detail.text().startswith("cost unknown · ≈ ")
    assert meters.to_finish.text().endswith(" tokens") and meters.used.money.value.text() == "unknown, no cap"
    assert all(line.amount.text().startswith("≈ ") and "$" not in line.amount.text() for line in meters.nodes.rows)
    ui.shows(meters, "Today's sum leaves out calls whose price is unknown.")
