"""No sequence of calls, faults, crashes and parallel runs passes a cap.

The real engine, log and ledger run against a model that bills as much as a provider ever could.
"""

import asyncio
import json
import tempfile
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.runs import Desk
from workbench.api.model import ModelError
from workbench.client import ModelSpec, RunSpec
from workbench.core.commands import Attend
from workbench.core.commands import Say as Guide
from workbench.core.config import Limits
from workbench.core.messages import AssistantMessage, Reply, Text, ToolCall
from workbench.core.money import NANO, Price, Tier, Usage
from workbench.engine import model_calls
from workbench.service.host import WorkerHost

RATE = st.decimals(0, 60, places=2)
PRICES = st.builds(
    Price,
    input=RATE,
    output=st.decimals(1, 200, places=2),
    cached=RATE,
    cache_write=st.none() | RATE,
    tiers=st.lists(st.builds(Tier, above=st.integers(1000, 9000), input=RATE, output=RATE, cached=RATE), max_size=1),
)
MOVES = st.lists(
    st.tuples(st.sampled_from(["call", "call", "prose", "refused", "cut", "too long", "crash"]), st.floats(0, 1)),
    min_size=4,
    max_size=24,
)
RUNS = st.lists(st.tuples(PRICES, st.integers(1, 300), st.integers(5_000, 150_000), MOVES), min_size=1, max_size=3)


class Crash(Exception):
    """The worker dies with the call under way."""


class CostlyModel:
    """Scripted. Its tokenizer makes a token of every byte that the harness did not write itself."""

    def __init__(self, price, moves):
        self.price, self.moves, self.bills = price, list(moves), []

    async def reply(self, request, on_delta):
        await asyncio.sleep(0)
        move, share = self.moves.pop(0) if self.moves else ("spent", 0)
        if move in ("refused", "too long", "spent"):
            raise ModelError({"refused": "transient", "too long": "context", "spent": "quota"}[move], move)
        written = max(1, round(request.max_output_tokens * share))
        fixed = (len(request.system) + len(json.dumps([dict(tool) for tool in request.tools]))) // 3
        read = fixed + sum(len(m.text.encode()) for m in request.messages if not isinstance(m, AssistantMessage))
        cached = round(read * share) // 2
        usage = Usage(input_tokens=read, cached_tokens=cached, cache_write_tokens=cached, output_tokens=written)
        self.bills.append(usage)
        if move == "crash":
            raise Crash
        if move == "cut":
            raise ModelError("transient", "cut", billed=True)
        assign = ToolCall(id="a", name="assign", arguments={"goal": "é" * int(1 + 900 * share), "criteria": ["x"]})
        call = assign if request.role == "manager" else ToolCall(id="b", name="read_file", arguments={"path": "a"})
        return Reply(blocks=(call if move == "call" else Text(text="Hm."),), usage=usage)

    async def close(self):
        pass


async def drive(desk, run):
    command = Guide(text="ü" * 500)
    while True:
        try:
            return await desk.go_on(run, command)
        except Crash:
            command = Attend()


@settings(max_examples=25, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(runs=RUNS, daily_cents=st.integers(1, 400))
def test_no_sequence_of_calls_faults_and_parallel_runs_passes_a_cap(monkeypatch, runs, daily_cents):
    models = {f"m{number}": CostlyModel(price, moves) for number, (price, _, _, moves) in enumerate(runs)}
    monkeypatch.setattr(WorkerHost, "_open", lambda _, choice, key: models[choice.name])
    monkeypatch.setattr(model_calls, "backoff", lambda *_: 0)
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        desk, started = Desk(Path(root).resolve(), stack), []
        desk.workbench.set_daily_cap(Decimal(daily_cents) / 100)
        for name, (price, cents, tokens, _) in zip(models, runs, strict=True):
            (desk.root / name).mkdir()
            (desk.root / name / "a").write_text("日本語\n" * 300)
            limits = Limits(max_nano_usd=cents * NANO // 100, max_tokens=tokens)
            model = ModelSpec(f"openai-chat:{name}", "http://127.0.0.1:9/v1", price=price, max_output_tokens=3000)
            started.append(desk.workbench.create(RunSpec("Go.", desk.root / name, model, limits=limits)))

        async def together():
            await asyncio.gather(*(drive(desk, run) for run in started))

        asyncio.run(together())

        costs = [sum(map(model.price.cost, model.bills)) for model in models.values()]
        for run, model, cost in zip(started, models.values(), costs, strict=True):
            state = run.state()
            assert cost <= state.spent.nano_usd <= state.config.limits.max_nano_usd
            assert sum(bill.total for bill in model.bills) <= state.spent.usage.total <= state.config.limits.max_tokens
        assert sum(costs) <= desk.workbench.today().nano_usd <= daily_cents * NANO // 100
