"""Runs the real engine through a scenario, on a virtual clock."""

import asyncio
import math
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from workbench.client import ModelSpec, Run, RunSpec, Workbench
from workbench.client.starting.founding import by_the_person, known_keys, new_run, write_log
from workbench.client.starting.models import resolve_model
from workbench.client.starting.spec import build_config
from workbench.core import commands as c
from workbench.core.agenda import Standing
from workbench.core.config import Limits, ModelChoice, Models, RunConfig
from workbench.core.errors import BadInput
from workbench.core.events import RunCreated
from workbench.core.money import Price
from workbench.core.state import State
from workbench.engine.engine import Engine
from workbench.evaluate.simulation import puppet
from workbench.evaluate.simulation.judging import judge
from workbench.evaluate.simulation.report import Missed, Report, measure
from workbench.evaluate.simulation.scenario import Scenario
from workbench.evaluate.simulation.stage import Outside, UnlistedJournal, VirtualHost, write_files
from workbench.service.switchboard import Switchboard
from workbench.store.locks import own
from workbench.store.objects import ObjectStore
from workbench.tools.workplace import LocalWorkplace

_NOBODY = "Nobody is there to answer. Decide for yourself."
_FREE = Price(input=Decimal(0), output=Decimal(0), cached=Decimal(0))
OnDay = Callable[[int], None]  # it may raise to call the simulation off


def simulate(
    workbench: Workbench,
    scenario: Scenario,
    model: ModelSpec | None = None,
    *,
    caps: c.Caps | None = None,
    judge_model: ModelSpec | None = None,
    on_day: OnDay | None = None,
) -> Report:
    """It blocks. With no model, the scenario's script plays. The run stays in the home, to be opened like any other."""
    workbench.link.refuse_agents()
    if model is None and not scenario.script:
        raise BadInput("This scenario has no script, so it needs a model.")
    if judge_model and not scenario.rubric:
        raise BadInput("This scenario has no rubric for a judge.")
    referee = resolve_model(judge_model, workbench.settings(), workbench.link.environ) if judge_model else None
    folder, link = Path(tempfile.mkdtemp(prefix="workbench-simulation-")).resolve(), workbench.link
    try:
        write_files(folder, scenario.files)
        config = _config(workbench, scenario, folder, model, caps or c.Caps())
        if any(choice.agent for choice in (*config.models.all(), *filter(None, [referee]))):
            raise BadInput("An agent program keeps the real time, so a simulation needs a model.")
        hidden = known_keys(link, config.models.model_copy(update={"fallback": referee}))
        with new_run(link) as run_id:
            first = by_the_person(None, [RunCreated(config=config)], hidden)[0]
            write_log(link, run_id, [replace(first, at=scenario.begins)], listed=False)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    with closing(Run(run_id, link)) as run:
        return asyncio.run(_play(run, scenario, referee, on_day))


def _config(workbench: Workbench, scenario: Scenario, folder: Path, model: ModelSpec | None, caps: c.Caps) -> RunConfig:
    spec = RunSpec(
        scenario.goal,
        folder,
        model or ModelSpec(f"plugin:{puppet.NAME}", price=_FREE),
        constraints=scenario.constraints,
        standing=Standing(wakes_per_hour=scenario.wakes_per_hour, max_rounds=24 * scenario.wakes_per_hour + 100),
        schedules=scenario.schedules,
        time_zone=scenario.time_zone,
        limits=caps.over(Limits()),
    )
    config = build_config(spec, workbench.home, workbench.settings(), workbench.link.environ)
    scripted = ModelChoice(provider="scripted", name=puppet.NAME, price=_FREE)
    models = config.models if model else Models(manager=scripted, executor=scripted, auditor=scripted)
    return config.model_copy(update={"models": models, "simulated": True})


async def _play(run: Run, scenario: Scenario, referee: ModelChoice | None, on_day: OnDay | None) -> Report:
    home, config, began = run.link.home, run.state().config, time.monotonic()
    async with AsyncExitStack() as stack:
        stack.enter_context(own(home.worker_lock(run.id)))
        board, objects = Switchboard(dict(run.link.keys)), ObjectStore(home.objects)
        stack.callback(objects.leases.release)
        journal = stack.enter_context(closing(UnlistedJournal(home, run.id, board, durable=False)))
        watched = config.model_copy(update={"models": config.models.model_copy(update={"fallback": referee})})
        host = VirtualHost(home, run.id, watched, objects, board, scenario)
        stack.push_async_callback(host.close)
        stack.callback(host.release_folder)
        await host.find_keys()
        await host.plugins.load(run.state().plugins)
        workplace = LocalWorkplace(config, home, run.id, objects, host.secrets)
        stack.push_async_callback(workplace.close)
        outside = Outside(host, Path(config.workspace))
        engine = Engine(run.state(), journal, objects, workplace, outside, host)
        try:
            failed = await _live(engine, host, outside, workplace, on_day)
            early = engine.state.ended.answer.headline if engine.state.ended else _blocked(engine.state)
        finally:
            outside.ahead.clear()
            outside.commands.append(c.Stop())
            await engine.run()
        report = measure(run, scenario, failed, early, time.monotonic() - began)
        return await judge(report, engine.state, scenario, referee, host) if referee else report


async def _live(
    engine: Engine, host: VirtualHost, outside: Outside, workplace: LocalWorkplace, on_day: OnDay | None
) -> list[Missed]:
    """Returns the expectations whose check failed, or was never reached."""
    scenario, failed, ends = host.scenario, list[Missed](), host.scenario.ends
    checked = [(at, each) for each in scenario.expect if each.check for at in scenario.moments(each)]
    due = deque(sorted(checked, key=lambda pair: pair[0] + pair[1].within))
    host.on_tick = lambda: outside.commands.append(c.Pause()) if host.clock > ends else None  # it may never sleep
    while True:
        await engine.run()
        state = engine.state
        if state.question or state.open_gates:
            answer = (
                c.AnswerQuestion(text=_NOBODY)
                if state.question
                else c.Deny(gate=state.open_gates[0].id, reason=_NOBODY)
            )
            outside.commands.append(answer)
            continue
        if state.ended or _blocked(state):
            break
        wake = min(state.alarm or math.inf, outside.ahead[0].at if outside.ahead else math.inf)
        while due and min(due[0][0] + due[0][1].within, ends) <= min(wake, ends):
            at, expected = due.popleft()
            if not (await workplace.run_check(expected.check or "", (await workplace.snapshot()).tree)).passed:
                failed.append(Missed(name=expected.name, at=at))
        if wake >= ends:
            break
        host.clock = max(host.clock, wake)
        if on_day:
            on_day(scenario.day_of(host.clock))
    return [*failed, *(Missed(name=expected.name, at=at) for at, expected in due)]


def _blocked(state: State) -> str:
    """Why it cannot go on without a person. The real day's cap does not lift on a virtual clock."""
    return state.hold.detail if state.hold and state.hold.limit != "period" and state.hold.reason != "paused" else ""
