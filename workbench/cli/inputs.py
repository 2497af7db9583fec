"""From the flags' text to values."""

import re
from argparse import Namespace
from collections.abc import Callable
from typing import Literal, TypeVar

from workbench.cli.flags.running import MODEL_SLOTS
from workbench.client import ModelSpec, RunSpec
from workbench.client.starting.defaults import LIMIT_KEYS
from workbench.core.agenda import Standing
from workbench.core.commands import LONGEST_MESSAGE, Caps
from workbench.core.config import REBUILDABLE, Limits, Review
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_seconds, parse_usd
from workbench.core.inputs.model_names import parse_price
from workbench.core.money import to_nano
from workbench.core.policy.rules import Rule
from workbench.store.input_files import read_text
from workbench.store.settings.values import is_nothing

Value = TypeVar("Value")
_LEFT_BY_A_SHELL = r"[0.]*|\S*sh\.\d+"  # of $5, $10 or $0.50
_LARGEST_FILE = LONGEST_MESSAGE * 4


def flag(arguments: Namespace, name: str, read: Callable[[str], Value]) -> Value | None:
    text = getattr(arguments, name)
    try:
        return None if text is None else read(text)
    except BadInput as problem:
        raise BadInput(f"--{name.replace('_', '-')}: {problem}") from problem


def read_count(text: str) -> int:
    return _above_zero(parse_count(text), text)


def read_seconds(text: str) -> float:
    return _above_zero(parse_seconds(text), text)


def read_nano_usd(text: str) -> int:
    try:
        return _above_zero(to_nano(parse_usd(text)), text)
    except BadInput as problem:
        if re.fullmatch(_LEFT_BY_A_SHELL, text):
            raise BadInput(f"{problem} A shell takes $5 for a variable, so write 5 or '$5'.") from None
        raise


def _above_zero(value: Value, text: str) -> Value:
    if not value:
        raise BadInput(f"{text!r} is not above zero.")
    return value


def text_or_file(given: str) -> str:
    if not given.startswith("@"):
        return given
    if not (text := read_text(given[1:], _LARGEST_FILE, pipe=True)).strip():
        raise BadInput(f"{given[1:]} is empty.")
    return text


def caps(arguments: Namespace) -> Caps:
    return Caps(
        max_rounds=flag(arguments, "max_rounds", read_count),
        max_tokens=flag(arguments, "max_tokens", read_count),
        max_nano_usd=flag(arguments, "max_usd", read_nano_usd),
        max_seconds=flag(arguments, "max_time", read_seconds),
    )


def rules(arguments: Namespace, scope: Literal["run", "project", "user"] = "run") -> list[Rule]:
    effects: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")
    return [Rule(effect=effect, pattern=text, scope=scope) for effect in effects for text in getattr(arguments, effect)]


def reviews(arguments: Namespace) -> tuple[Review, ...] | None:
    return None if arguments.review is None else tuple(review for review in arguments.review if review != "none")


def away_seconds(arguments: Namespace) -> float | None:
    """0 for "off" or "none"."""
    return flag(arguments, "away", lambda text: 0 if is_nothing(text) else read_seconds(text))


def standing(arguments: Namespace, old: Standing | None) -> Standing | None:
    given = {
        "period": arguments.period,
        "max_rounds": flag(arguments, "period_rounds", read_count),
        "max_nano_usd": flag(arguments, "period_usd", read_nano_usd),
        "wakes_per_hour": flag(arguments, "wakes_per_hour", read_count),
        "fresh_seconds": flag(arguments, "fresh_for", read_seconds),
    }
    if old is None and any(given.values()):
        raise BadInput("Only a run that was started with --standing has budgets for each period.")
    return old and old.model_copy(update={name: value for name, value in given.items() if value})


def _limits(arguments: Namespace) -> Limits:
    """Only those that flags have set. "none" lifts a cap of the settings."""
    kinds = ("manager", "executor", "auditor", "command", "check")
    times = {f"{kind}_seconds": flag(arguments, f"{kind}_time", read_seconds) for kind in kinds}
    lifted = [
        name
        for name in ("max_nano_usd", "max_tokens", "max_seconds")
        if is_nothing(getattr(arguments, LIMIT_KEYS[name]))
    ]
    given = caps(Namespace(**vars(arguments) | {LIMIT_KEYS[name]: None for name in lifted}))
    return given.over(
        Limits.model_validate({name: time for name, time in times.items() if time} | dict.fromkeys(lifted))
    )


def run_spec(arguments: Namespace) -> RunSpec:
    manager, executor, auditor, fallback, stronger = (model(arguments, f"{slot}_") for slot in MODEL_SLOTS)
    return RunSpec(
        goal=text_or_file(arguments.task),
        workspace=arguments.workspace,
        model=model(arguments, ""),
        manager=manager,
        executor=executor,
        auditor=auditor,
        fallback=fallback,
        constraints=arguments.constraint,
        checks=arguments.check,
        stronger=stronger,
        workflow=arguments.workflow,
        autonomy=arguments.autonomy,
        reviews=reviews(arguments),
        away_seconds=away_seconds(arguments),
        rules=rules(arguments),
        protect=arguments.protect,
        mcp_files=arguments.mcp_config,
        breakpoints=arguments.breakpoints,
        plugins=dict.fromkeys(arguments.plugin, True) | dict.fromkeys(arguments.no_plugin, False),
        standing=standing(arguments, Standing() if arguments.standing else None),
        schedules=arguments.schedule,
        watch=arguments.watch,
        after_runs=arguments.after_run,
        time_zone=arguments.time_zone,
        copy=arguments.copy_into or arguments.copy,
        limits=_limits(arguments),
        sandbox=arguments.sandbox and arguments.sandbox == "on",
        network=arguments.network and arguments.network == "on",
        writable=arguments.writable,
        rebuildable=(*REBUILDABLE, *arguments.rebuildable),
        capture=arguments.capture,
        defaults=not arguments.no_defaults,
    )


def model(arguments: Namespace, prefix: str) -> ModelSpec:
    return ModelSpec(
        name=_name(arguments, prefix),
        base_url=getattr(arguments, f"{prefix}base_url"),
        effort=getattr(arguments, f"{prefix}effort"),
        price=flag(arguments, f"{prefix}price", parse_price),
        context_window=flag(arguments, f"{prefix}context_window", parse_count),
        max_output_tokens=flag(arguments, f"{prefix}max_output_tokens", parse_count),
    )


def _name(arguments: Namespace, prefix: str) -> str | None:
    name: str | None = getattr(arguments, f"{prefix}model")
    agent, flags = getattr(arguments, f"{prefix}agent"), f"--{prefix.replace('_', '-')}"
    if agent is None:
        return name
    if not agent.strip():
        raise BadInput(f"{flags}agent: name an agent. `workbench agents` lists them.")
    if name:
        raise BadInput(
            f"Give {flags}model or {flags}agent, not both. An agent's model goes after its name: NAME:MODEL."
        )
    return f"agent:{agent}"
