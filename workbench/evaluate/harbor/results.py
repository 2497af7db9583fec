"""Reads what Harbor leaves of a job and its trials. It needs no Harbor, and changes nothing."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AliasPath, Field

from workbench.core.errors import BadInput
from workbench.core.summary import UsageSummary
from workbench.core.text import one_line
from workbench.evaluate.experiments.model import Trial, reward_of, status_of, total_usd
from workbench.evaluate.harbor.trial import BUNDLE, NAME, TRAJECTORY
from workbench.exchange.importing.source import Count, Dollars, Shape, Shaped, Source, Time, checked

CONFIG, RESULT = "config.json", "result.json"
_SCHEMA = 1
_OUR_AGENT = "workbench.evaluate.harbor_agent"
_UNTOLD = UsageSummary(input_tokens=0, cached_tokens=0, output_tokens=0, usd=None, estimated=False)


class JobResult(Shape):
    id: str
    started_at: Time | None = None
    n_total_trials: Count = 0


class _Task(Shape):
    name: str | None = None
    path: str | None = None


class _Agent(Shape):
    name: str | None = None
    import_path: str | None = None
    model_name: str | None = None
    options: dict[str, Any] = Field(default_factory=dict, validation_alias=AliasPath("kwargs"))


class _Config(Shape):
    trial_name: str = ""
    job_id: str | None = None
    task: _Task
    agent: _Agent = _Agent()


class _Usage(Shape):
    input_tokens: Count
    cached_tokens: Count
    output_tokens: Count
    usd: Dollars | None
    estimated: bool


class _Ours(Shape):
    status: str
    reason: str | None = None
    said_done: bool
    usage_by_role: dict[str, _Usage] = Field(default_factory=dict)


class _Metadata(Shape):
    ours: _Ours | None = Field(None, alias=NAME)


class _Context(Shape):
    n_input_tokens: Count | None = None
    n_cache_tokens: Count | None = None
    n_output_tokens: Count | None = None
    cost_usd: Dollars | None = None
    metadata: _Metadata | None = None


class _Verdict(Shape):
    rewards: dict[str, Annotated[float, Field(allow_inf_nan=False)]] | None = None


class _Failure(Shape):
    exception_type: str
    exception_message: str = ""


class _Span(Shape):
    started_at: Time | None = None
    finished_at: Time | None = None


class _Step(Shape):
    step_name: str = ""
    agent_result: _Context | None = None
    exception_info: _Failure | None = None
    agent_execution: _Span | None = None


class _Result(_Step):
    id: str
    config: _Config
    started_at: Time | None = None
    verifier_result: _Verdict | None = None
    reward_valid: bool = True  # older versions do not say
    step_results: list[_Step] | None = None


@dataclass(frozen=True)
class Found:
    name: str
    trial: Trial
    job_id: str | None
    attempt: str = ""  # a retry has the name of the trial that it replaces; empty while it is unfinished
    started_at: float | None = None
    record: Path | None = None  # a bundle, or ATIF
    verifier_output: Path | None = None


def read(shape: type[Shaped], file: Path) -> Shaped:
    value = Source(file).document(file)
    if isinstance(value, dict) and isinstance(version := value.get("schema_version"), int) and version > _SCHEMA:
        raise BadInput(f"{file} has schema version {version}, from a newer Harbor. Upgrade Workbench to read it.")
    return checked(shape, value, str(file))


def read_trial(folder: Path) -> Found:
    if not (folder / RESULT).exists():
        config = read(_Config, folder / CONFIG)
        return Found(config.trial_name or folder.name, _blank(config, folder), config.job_id)
    result = read(_Result, folder / RESULT)
    steps = result.step_results or [result]
    failure = next((step.exception_info for step in (result, *steps) if step.exception_info), None)
    reward, error = _reward(result, failure)
    ours = _ours(steps[-1])
    worked = result.config.agent.model_name and reward is not None and not ours
    ending = (ours.reason or ours.status) if ours else failure.exception_type if failure else ""
    trial = _blank(result.config, folder).model_copy(
        update={
            "status": status_of(reward),
            "reward": reward,
            "said_done": ours.said_done if ours else None,
            "ending": "time" if ending in ("cut", "AgentTimeoutError") else one_line(ending, 60),
            "usage": _usage(steps) or ({"executor": _UNTOLD} if worked else {}),
            "seconds": sum(_seconds(step.agent_execution) for step in steps),
            "error": error,
        }
    )
    # An agent can write in its logs, so a link there is not followed out of the trial.
    source, logs = Source(folder), folder / "steps" / steps[-1].step_name if result.step_results else folder
    record = source.inside(logs / "agent" / BUNDLE) or source.inside(logs / "agent" / TRAJECTORY)
    output = source.inside(logs / "verifier" / "test-stdout.txt")
    name = result.config.trial_name or folder.name
    return Found(name, trial, result.config.job_id, result.id, result.started_at, record, output)


def _blank(config: _Config, folder: Path) -> Trial:
    """Named from the configuration alone, so that unfinished trials fall into the same rows as finished ones."""
    agent = config.agent.import_path or config.agent.name or "oracle"
    workflow = str(config.agent.options.get("workflow", "audited")) if agent.startswith(_OUR_AGENT) else agent
    task = config.task.name or PurePosixPath((config.task.path or "").replace("\\", "/")).name or folder.name
    model = config.agent.model_name or "no model"
    return Trial(task=one_line(task, 200), workflow=one_line(workflow, 200), model=one_line(model, 200))


def _reward(result: _Result, failure: _Failure | None) -> tuple[float | None, str]:
    """Or else why there is none."""
    rewards = (result.verifier_result and result.verifier_result.rewards) or {}
    if not rewards or not result.reward_valid:
        why = f"{failure.exception_type}: {failure.exception_message}" if failure else "The verifier left no reward."
        return None, why
    return reward_of(rewards), ""


def _ours(step: _Step) -> _Ours | None:
    return step.agent_result.metadata.ours if step.agent_result and step.agent_result.metadata else None


def _usage(steps: list[_Step] | list[_Result]) -> dict[str, UsageSummary]:
    parts: dict[str, list[_Usage]] = {}
    for step in steps:
        ours, told = _ours(step), step.agent_result
        if ours and ours.usage_by_role:
            for role, used in ours.usage_by_role.items():
                parts.setdefault(one_line(role, 40), []).append(used)
        elif told and (told.n_input_tokens or told.n_output_tokens or told.cost_usd):
            whole = _Usage(
                input_tokens=told.n_input_tokens or 0,
                cached_tokens=told.n_cache_tokens or 0,
                output_tokens=told.n_output_tokens or 0,
                usd=told.cost_usd,
                estimated=False,
            )
            parts.setdefault("executor", []).append(whole)
    return {role: _total(used) for role, used in parts.items()}


def _total(parts: list[_Usage]) -> UsageSummary:
    return UsageSummary(
        input_tokens=sum(part.input_tokens for part in parts),
        cached_tokens=sum(part.cached_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        usd=total_usd(part.usd for part in parts),
        estimated=any(part.estimated for part in parts),
    )


def _seconds(span: _Span | None) -> float:
    return max(0.0, span.finished_at - span.started_at) if span and span.started_at and span.finished_at else 0.0
