"""From the flags' text to values."""

import os
from argparse import Namespace
from collections.abc import Callable
from typing import Literal, TypeVar

from workbench.cli.run_flags import MODEL_SLOTS
from workbench.client import ModelSpec, RunSpec
from workbench.client.amounts import parse_count, parse_price, parse_seconds, parse_usd
from workbench.core.agenda import Standing
from workbench.core.commands import LONGEST_MESSAGE, Caps
from workbench.core.config import REBUILDABLE, Limits, Review
from workbench.core.encoding import decode
from workbench.core.errors import BadInput
from workbench.core.messages import ROLES
from workbench.core.money import to_nano
from workbench.core.policy.rules import Rule

Value = TypeVar("Value")
_LARGEST_FILE = LONGEST_MESSAGE * 4


def flag(arguments: Namespace, name: str, read: Callable[[str], Value]) -> Value | None:
    text = getattr(arguments, name)
    try:
        return None if text is None else read(text)
    except BadInput as problem:
        raise BadInput(f"--{name.replace('_', '-')}: {problem}") from problem


def text_or_file(given: str) -> str:
    if not given.startswith("@"):
        return given
    path = given[1:]
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > _LARGEST_FILE:
        raise BadInput(
            f"{path} is too long: {LONGEST_MESSAGE:,} characters is the limit. Put the rest in the workspace."
        )
    text = decode(data)
    if text is None or not text.strip():
        raise BadInput(f"{path} is {'not a text file' if text is None else 'empty'}.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def caps(arguments: Namespace) -> Caps:
    return Caps(
        max_rounds=flag(arguments, "max_rounds", above_zero(parse_count)),
        max_tokens=flag(arguments, "max_tokens", above_zero(parse_count)),
        max_nano_usd=flag(arguments, "max_usd", above_zero(lambda text: to_nano(parse_usd(text)))),
        max_seconds=flag(arguments, "max_time", above_zero(parse_seconds)),
    )


def rules(arguments: Namespace, scope: Literal["run", "project", "user"] = "run") -> list[Rule]:
    effects: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")
    return [Rule(effect=effect, pattern=text, scope=scope) for effect in effects for text in getattr(arguments, effect)]


def reviews(arguments: Namespace) -> tuple[Review, ...] | None:
    return None if arguments.review is None else tuple(review for review in arguments.review if review != "none")


def away_seconds(arguments: Namespace) -> float | None:
    """0 for "off"."""
    return flag(arguments, "away", lambda text: 0 if text.lower() == "off" else above_zero(parse_seconds)(text))


def standing(arguments: Namespace, old: Standing | None) -> Standing | None:
    given = {
        "period": arguments.period,
        "max_rounds": flag(arguments, "period_rounds", above_zero(parse_count)),
        "max_nano_usd": flag(arguments, "period_usd", above_zero(lambda text: to_nano(parse_usd(text)))),
        "wakes_per_hour": flag(arguments, "wakes_per_hour", above_zero(parse_count)),
        "fresh_seconds": flag(arguments, "fresh_for", above_zero(parse_seconds)),
    }
    if old is None and any(given.values()):
        raise BadInput("Only a run that was started with --standing has budgets for each period.")
    return old and old.model_copy(update={name: value for name, value in given.items() if value})


def run_spec(arguments: Namespace, default_model: str | None) -> RunSpec:
    if not _name(arguments, ""):
        each = [_name(arguments, f"{role}_") for role in ROLES]
        arguments.model = default_model or (each[0] if all(each) else None)
    if not _name(arguments, ""):
        raise BadInput(
            "Name a model with --model PROVIDER:NAME, such as openai-chat:qwen3 with --base-url, "
            "or an agent with --agent NAME."
        )
    kinds = ("manager", "executor", "auditor", "command", "check")
    times = {f"{kind}_seconds": flag(arguments, f"{kind}_time", above_zero(parse_seconds)) for kind in kinds}
    limits = Limits.model_validate({name: seconds for name, seconds in times.items() if seconds})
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
        autonomy=arguments.autonomy or "guarded",
        reviews=reviews(arguments) or (),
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
        limits=caps(arguments).over(limits),
        sandbox=arguments.sandbox == "on",
        network=arguments.network == "on",
        writable=arguments.writable,
        rebuildable=[name for name in (*REBUILDABLE, *arguments.rebuildable) if name not in arguments.capture],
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


def above_zero(read: Callable[[str], Value]) -> Callable[[str], Value]:
    def checked(text: str) -> Value:
        if not (value := read(text)):
            raise BadInput(f"{text!r} is not above zero.")
        return value

    return checked
