"""Harbor's Agent Trajectory Interchange Format. It refuses unknown keys, so ours are under `extra.workbench`."""

import json
from pathlib import Path

from workbench.core.events import TurnStarted
from workbench.core.messages import Json
from workbench.exchange.exporting.atif.images import ImageFolder
from workbench.exchange.exporting.atif.steps import Steps
from workbench.exchange.exporting.source import PRODUCT, Source
from workbench.exchange.writing import replacing
from workbench.system.about import version

SCHEMA = "ATIF-v1.8"
FORMAT = 1  # of `extra.workbench`
_NOTES = (
    "Each turn is a fresh context: it begins at a step whose extra.workbench.kind is turn_started, under the latest "
    "system_prompt step of its role. A step with extra.workbench.event records what the harness or the person did."
)
_FORK_NOTES = " Steps marked is_copied_context are those of the run that this one was forked from, and are not counted."


def write_atif(source: Source, path: Path) -> list[str]:
    """Step by step, so that a run of any length fits in memory. Returns what the person should know."""
    images, total = ImageFolder(source, path), 0
    with images, replacing(path) as file:
        file.write(f'{_json(source.redactor.value(_head(source)))[:-1]},\n"steps": ['.encode())
        for total, step in enumerate(Steps(source, images), 1):
            file.write(f"{',' if total > 1 else ''}\n{_json({'step_id': total, **step})}".encode())
        file.write(f'\n],\n"final_metrics": {_json(_totals(source, total))}}}\n'.encode())
    return images.notes()


def _json(value: Json) -> str:
    return json.dumps(value)  # ASCII, since Harbor reads it in the locale's encoding


def _head(source: Source) -> Json:
    summary, config, ended = source.summary, source.state.config, source.state.ended
    model = config.models.executor.name if source.state.foreign_record else config.models.executor.id
    agent: Json = {"name": PRODUCT, "version": version(), "model_name": model}
    if tools := _tools(source):
        agent["tool_definitions"] = tools
    ours = {
        "format": FORMAT,
        "run": summary.id,
        "status": summary.status,
        "reason": summary.reason,
        "workflow": config.workflow,
        "goal": config.goal,
        "constraints": config.constraints,
        "checks": config.checks,
        "models": summary.models,
        "scripted": summary.scripted,
        "rounds": summary.round,
        "last_seq": summary.last_seq,
        "parent": summary.parent,
        "forked_at": summary.forked_at,
        "imported_from": summary.imported_from,
        "answer": ended.answer.model_dump() if ended else None,
    }
    return {
        "schema_version": SCHEMA,
        "session_id": summary.id,
        "trajectory_id": summary.id,
        "agent": agent,
        "notes": _NOTES + (_FORK_NOTES if summary.parent else ""),
        "extra": {"workbench": ours},
    }


def _tools(source: Source) -> list[Json]:
    """Those of all roles. A turn's first step names the ones that it had."""
    starts = (record.event for record in source.log.records(kinds=[TurnStarted.kind], through=source.state.seq))
    found: dict[str, Json] = {}
    for ref in dict.fromkeys(start.tools_ref for start in starts if isinstance(start, TurnStarted)):
        for spec in json.loads(source.stored(ref) or "[]"):
            function = {key: spec[key] for key in ("name", "description", "parameters")}
            found.setdefault(spec["name"], {"type": "function", "function": function})
    return list(found.values())


def _totals(source: Source, steps: int) -> Json:
    usage, inherited = source.summary.usage, source.summary.inherited_usage
    ours = {
        "estimated": usage.estimated,
        "by_role": {role: used.model_dump() for role, used in source.summary.usage_by_role.items()},
        "inherited": inherited.model_dump() if inherited else None,
    }
    return {
        "total_prompt_tokens": usage.input_tokens,
        "total_completion_tokens": usage.output_tokens,
        "total_cached_tokens": usage.cached_tokens,
        **({} if usage.usd is None else {"total_cost_usd": usage.usd}),
        "total_steps": steps,
        "extra": {"workbench": ours},
    }
