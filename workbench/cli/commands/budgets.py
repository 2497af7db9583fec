"""The meters at the command line."""

from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.describe import forecast_words
from workbench.core.forecast import PUBLISHED_SHARES, cache_hit_rate, forecast, role_shares
from workbench.core.inputs.amounts import parse_usd
from workbench.core.messages import Json
from workbench.core.money import NANO, format_usd
from workbench.core.state import Share, Spend, State
from workbench.core.text import duration, one_line
from workbench.store.settings.values import is_nothing


def budget(arguments: Namespace) -> int:
    workbench = Workbench()
    state = workbench.run(arguments.run).state() if arguments.run else None
    if arguments.daily_usd is not None:
        workbench.set_daily_cap(None if is_nothing(arguments.daily_usd) else parse_usd(arguments.daily_usd))
    day = workbench.today()
    if arguments.json:
        today = {"usd": day.nano_usd / NANO, "cap_usd": day.cap and day.cap / NANO}
        print_json({"today": today} | (_as_json(state) if state else {}))
        return 0
    cap = f" of {format_usd(day.cap)}" if day.cap is not None else ", with no daily cap"
    say("\n".join([*(_in_words(state) if state else []), f"All runs today: {format_usd(day.nano_usd)}{cap}"]))
    return 0


def _as_json(state: State) -> Json:
    def share(part: Share) -> Json:
        return {"tokens": part.tokens, "usd": None if state.spent.unpriced else part.nano_usd / NANO}

    ahead = forecast(state)
    return {
        "limits": state.config.limits.model_dump(),
        "worked_seconds": state.worked,
        "cache_hit_rate": cache_hit_rate(state),
        "role_shares": role_shares(state),
        "by_round": {number: share(part) for number, part in state.spend_by_round.items()},
        "by_node": {node: share(part) for node, part in state.spend_by_node.items()},
        "forecast": ahead and asdict(ahead) | {"passes_cap": ahead.passes_cap},
    }


def _in_words(state: State) -> list[str]:
    def amount(part: Share) -> str:
        return f"{part.tokens:,} tokens" + ("" if state.spent.unpriced else f", {format_usd(part.nano_usd)}")

    hits = cache_hit_rate(state)
    lines = [f"Limits: {state.config.limits.in_words()}", f"Worked: {duration(state.worked)}"]
    lines += [f"Cache hits: {hits:.0%} of input"] if hits is not None else []
    lines += [f"Forecast: {words}"] if (words := forecast_words(state)) else []
    for role, part in role_shares(state).items():
        spend, published = state.spend.get(role, Spend()), PUBLISHED_SHARES.get(role)
        peer = f" (LongHorizon-Harness publishes {published[0]:.0%}–{published[1]:.0%})" if published else ""
        lines.append(f"  {role}: {format_usd(spend.nano_usd)}, {part:.0%} of tokens{peer}")
    lines += [f"  round {number}: {amount(part)}" for number, part in state.spend_by_round.items()]
    for key, spent in state.spend_by_node.items():
        title = one_line(state.plan.nodes[key].title, 50) if key in state.plan.nodes else "(deleted)"
        lines.append(f"  {key} {title}: {amount(spent)}")
    return lines
