"""Harbor's settings for an agent, as flags of `workbench run`."""

import shlex
from collections.abc import Callable
from typing import Annotated, Any, Literal

from harbor.agents.agent_auth_resolution import ModelConnectionSpec, ResolvedModelConnection
from harbor.agents.options import InstalledAgentOptions
from harbor.models.model_api_format import ApiFormatSource, ModelApiFormat
from pydantic import AfterValidator, Field

from workbench.core.config import Provider, Workflow
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_seconds, parse_usd
from workbench.core.inputs.model_names import parse_price

_WIRES: dict[ModelApiFormat, Provider] = {
    ModelApiFormat.ANTHROPIC_MESSAGES: "anthropic",
    ModelApiFormat.OPENAI_RESPONSES: "openai",
    ModelApiFormat.OPENAI_CHAT_COMPLETIONS: "openai-chat",
}
_AT_HOME = {("anthropic", "anthropic"), ("openai", "openai"), ("openai", "openai-chat"), ("openai-responses", "openai")}
CONNECTION = ModelConnectionSpec(
    supported_api_formats=list(_WIRES),
    default_api_format_by_provider={
        "anthropic": ModelApiFormat.ANTHROPIC_MESSAGES,
        "openai": ModelApiFormat.OPENAI_RESPONSES,
        "openai-responses": ModelApiFormat.OPENAI_RESPONSES,
        "default": ModelApiFormat.OPENAI_CHAT_COMPLETIONS,
    },
)


def _read_by(parse: Callable[[str], object]) -> AfterValidator:
    """A slip is refused before the job starts, rather than in each of its containers."""

    def check(text: str | None) -> str | None:
        try:
            if text is not None:
                parse(text)
        except BadInput as error:
            raise ValueError(str(error)) from None
        return text

    return AfterValidator(check)


Count = Annotated[str | None, _read_by(parse_count)]


class Options(InstalledAgentOptions):  # type: ignore[misc]
    workflow: Workflow = Field(default="audited", description="The audited loop, or one context as a baseline.")
    max_usd: Annotated[str | None, _read_by(parse_usd)] = Field(default=None, description="For one trial.")
    max_tokens: Count = Field(default=None, description="Input and output of one trial, such as 2m.")
    max_rounds: Count = Field(default=None, description="25 by default.")
    max_time: Annotated[str | None, _read_by(parse_seconds)] = Field(default=None, description="Such as 20m.")
    price: Annotated[str | None, _read_by(parse_price)] = Field(default=None, description="IN,OUT,CACHED per million.")
    context_window: Count = Field(default=None, description="In tokens.")
    max_output_tokens: Count = Field(default=None, description="For one reply.")
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    workspace: str | None = Field(default=None, description="The folder to snapshot; the working folder by default.")
    flags: Annotated[str | None, _read_by(shlex.split)] = Field(default=None, description="More flags of `run`.")

    def run_flags(self) -> list[str]:
        named = ("workflow", "max_usd", "max_tokens", "max_rounds", "max_time", "price", "context_window")
        values = {name: getattr(self, name) for name in (*named, "max_output_tokens")}
        values["effort"] = self.reasoning_effort
        given = [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value is not None]
        # The container is the sandbox: tasks change the whole machine, and nobody is there to answer a gate.
        return ["--sandbox=off", "--autonomy=full", *given, *shlex.split(self.flags or "")]


def model_flags(connection: ResolvedModelConnection) -> tuple[Provider, list[str]]:
    if not connection.model_id:
        raise ValueError("Workbench needs a model. Give --model PROVIDER/NAME.")
    wire, url = _WIRES[connection.model_api_format], connection.user_supplied_base_url
    if url and connection.provider == "openai" and connection.api_format_source != ApiFormatSource.CLI_FLAG_OVERRIDE:
        wire = "openai-chat"  # as everywhere in Harbor, openai/ with an address means any compatible server
    # Without an address the SDK would send this provider's key to its own maker.
    if not url and (connection.provider, wire) not in _AT_HOME and not (url := connection.candidate_base_url):
        raise ValueError(f"No server is known for the model {connection.model_id}. Give --base-url.")
    return wire, [f"--model={wire}:{connection.model_id}", *([f"--base-url={url}"] if url else [])]


def mcp_config(servers: list[Any]) -> dict[str, Any]:
    """A task's servers, in the format of .mcp.json."""
    return {
        server.name: {"command": server.command, "args": server.args}
        if server.transport == "stdio"
        else {"type": "sse" if server.transport == "sse" else "http", "url": server.url}
        for server in servers
    }
