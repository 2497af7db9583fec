"""What differs when an outside agent program holds a role: which runs it can serve, and how its calls are judged."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.core.budget import left_this_period
from workbench.core.config import RunConfig
from workbench.core.messages import Role, Seat, ToolCall
from workbench.core.policy.judge import Ruling, Setting, judge_call
from workbench.core.policy.rules import Rule
from workbench.core.state import State, Turn
from workbench.core.text import one_line

_LEAST_SECONDS = 60.0  # for an agent that is told to answer now, and may have to start again for that
_STRICTNESS = ("allow", "ask", "deny")


def refusal(config: RunConfig, outside_rules: Sequence[Rule] = ()) -> str | None:
    """Why the run's agents cannot give what it asks for."""
    models = config.models
    for model in models.all():
        if not model.agent:
            continue
        name, abilities = one_line(model.agent.name, 60), model.agent.abilities
        if not config.sandbox.network:
            return f"The agent {name} runs in the sandbox and must reach its model, so the network cannot be off."
        by_tokens = config.limits.max_nano_usd is not None and (model.price is not None or not abilities.cost)
        if not abilities.tokens and (by_tokens or config.limits.max_tokens is not None):
            return (
                f"The agent {name} does not report its tokens, so a cap on them, or on their price, cannot be kept. "
                "Limit the rounds or the time instead, or choose another agent."
            )
        if abilities.holds_changes:
            continue
        asks = "makes its calls without asking" if abilities.gate == "none" else "asks for only some of its calls"
        executes = model in (models.executor, models.stronger, models.fallback)
        if executes and config.autonomy != "full":
            return (
                f"The agent {name} {asks}, so it cannot keep the autonomy level {config.autonomy}. "
                "Choose the level full, or another executor."
            )
        for rule in (*config.rules, *outside_rules):
            if rule.effect == "deny" or (rule.effect == "ask" and executes):
                return (
                    f"The agent {name} {asks}, so it cannot keep the {rule.effect} rule {rule.pattern!r}. "
                    "Remove the rule, or choose another agent."
                )
    return None


def unsafe(state: State) -> str | None:
    """As `refusal`, for what only the worker can know: this machine's sandbox, and the guards that have loaded."""
    models = state.config.models
    # The scanner is on for everyone, and so counts only where the person asked for it.
    guards = [name for name in state.plugins.guards if name != "secrets" or state.config.plugins.get(name)]
    for model in models.all():
        if not model.agent:
            continue
        name = one_line(model.agent.name, 60)
        unconfined = state.protection is not None and state.protection.level == "copy"
        if unconfined and model in (models.manager, models.auditor, models.fallback):
            mend = "Install bubblewrap and resume, or, where there is none, use the agent only as the executor."
            return f"With no sandbox, the agent {name} could change your files. {mend}"
        if guards and not model.agent.abilities.holds_changes:
            return f"The agent {name} acts unasked, so the guard {guards[0]} cannot hold. Turn that off, and resume."
    return None


def judge(setting: Setting, role: Role, call: ToolCall, changes_files: bool, real_path: str | None) -> Ruling:
    """An agent's own call is judged by its name, and as a file tool's on each path that it touches."""
    if not call.agent:
        return judge_call(setting, role, call, changes_files, real_path)
    if call.is_made:
        return Ruling("allow")
    role = "executor" if role == "executor" else "auditor"  # an agent has tools as manager too, on a view
    touched = [("write_file", path) for path in call.agent.writes] + [("read_file", path) for path in call.agent.reads]
    rulings = [
        judge_call(setting, role, ToolCall(id="", name=tool, arguments={"path": path}), tool == "write_file")
        for tool, path in touched
    ]
    rulings.append(judge_call(setting, role, call, changes_files and not call.agent.writes, real_path))
    strictest = max(rulings, key=lambda ruling: _STRICTNESS.index(ruling.effect))
    if strictest.effect != "ask":
        return strictest
    offers = [ruling.always for ruling in rulings if ruling.effect == "ask"]
    return replace(strictest, always=tuple(dict.fromkeys(sum(offers, ()))) if all(offers) else ())


def changes_unasked(state: State) -> bool:
    """Whether the open turn may change files at any moment, so that no change can be taken for the person's."""
    agent = state.model("executor").agent if state.turn and state.turn.role == "executor" else None
    return agent is not None and not agent.abilities.holds_changes


def seat(state: State, turn: Turn) -> Seat:
    assert state.tree
    limits, spent = state.config.limits, state.spent
    seconds = limits.turn_seconds(turn.role)
    money = None if limits.max_nano_usd is None else limits.max_nano_usd - spent.priced_nano_usd
    return Seat(
        tree=state.tree,
        seconds=max(seconds - turn.seconds, min(seconds, _LEAST_SECONDS)),
        tokens=None if limits.max_tokens is None else limits.max_tokens - spent.usage.total,
        nano_usd=min((left for left in (money, left_this_period(state)) if left is not None), default=None),
    )
