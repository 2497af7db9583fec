"""ATIF v1.0 to v1.8, as far as it is read. Each version only added to the last."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from workbench.core.events import Voice
from workbench.core.inputs.typed import ANY_CASE
from workbench.core.messages import Json, Role
from workbench.core.results import Outcome
from workbench.exchange.importing.source import Amount, Count, Dollars, Shape, Time


class Media(Shape):
    path: str


class Part(Shape):
    type: Annotated[Literal["text", "image", "audio"], ANY_CASE]
    text: str | None = None
    source: Media | None = None


class Ours(Shape):
    """What our own exports keep under `extra.workbench`."""

    kind: str = ""
    role: Role | None = None
    round: Count = 0
    voice: Voice | None = None
    title: str = ""
    tools: list[str] = Field(default_factory=list)
    event: Json = Field(default_factory=dict)
    seconds: Amount | None = None
    outcome: Outcome | None = None
    exit_code: int | None = None
    timestamp: Time | None = None
    broken: str | None = None


class OurRun(Shape):
    status: str = ""
    goal: str = ""


class Extra(Shape):
    workbench: Ours | None = None
    # ATIF has no field for a failed call. Harbor's converters use these.
    is_error: object = None
    tool_result_is_error: object = None


class ToolCall(Shape):
    tool_call_id: str
    function_name: str
    arguments: Json
    extra: Extra | None = None


class Reference(Shape):
    trajectory_id: str | None = None
    session_id: str | None = None
    trajectory_path: str | None = None


class Observed(Shape):
    source_call_id: str | None = None
    content: str | list[Part] | None = None
    subagent_trajectory_ref: list[Reference] | None = None
    extra: Extra | None = None


class Observation(Shape):
    results: list[Observed]


class Metrics(Shape):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    cached_tokens: Count | None = None
    cost_usd: Dollars | None = None


class Totals(Shape):
    total_prompt_tokens: Count | None = None
    total_completion_tokens: Count | None = None
    total_cached_tokens: Count | None = None
    total_cost_usd: Dollars | None = None


def _known(time: object) -> object:
    """Go's and Unix's zero times stand for none."""
    return None if isinstance(time, str) and time.startswith(("0001-01-01", "1970-01-01T00:00:00")) else time


class Step(Shape):
    step_id: int
    timestamp: Annotated[Time | None, BeforeValidator(_known)] = None
    source: Annotated[Literal["system", "user", "agent"], ANY_CASE]
    model_name: str | None = None
    message: str | list[Part]
    reasoning_content: str | None = None
    tool_calls: list[ToolCall] | None = None
    observation: Observation | None = None
    metrics: Metrics | None = None
    is_copied_context: bool | None = None
    extra: Extra | None = None


class Agent(Shape):
    name: str
    version: str = ""
    model_name: str | None = None
    tool_definitions: list[Json] | None = None


class Trajectory(Shape):
    session_id: str | None = None
    trajectory_id: str | None = None
    agent: Agent
    steps: list[Step] = Field(min_length=1)
    notes: str | None = None
    final_metrics: Totals | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: list["Trajectory"] | None = None
    extra: Json | None = None
