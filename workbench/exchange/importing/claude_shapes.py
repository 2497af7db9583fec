"""The lines of Claude Code's session files and of its `stream-json` output, as far as they are read."""

from typing import Any

from pydantic import Field

from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.exchange.importing.source import Count, Dollars, Keyword, Shape, Time


class Data(Shape):
    data: str = ""


class Block(Shape):
    type: Keyword
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: "str | list[Block] | Json | None" = Field(None, union_mode="left_to_right")
    is_error: bool | None = None
    source: Data | str | None = None


class Counts(Shape):
    """Its input count leaves the cache out."""

    input_tokens: Count | None = Field(None, validation_alias="inputTokens")
    cache_read_input_tokens: Count | None = Field(None, validation_alias="cacheReadInputTokens")
    cache_creation_input_tokens: Count | None = Field(None, validation_alias="cacheCreationInputTokens")
    output_tokens: Count | None = Field(None, validation_alias="outputTokens")

    model_config = Shape.model_config | {"populate_by_name": True}

    @property
    def usage(self) -> Usage:
        read, written = self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0
        return Usage(
            input_tokens=(self.input_tokens or 0) + read + written,
            cached_tokens=read,
            cache_write_tokens=written,
            output_tokens=self.output_tokens or 0,
        )


class Message(Shape):
    id: str | None = None
    model: str | None = None
    content: str | list[Block]
    usage: Counts | None = None


class Line(Shape):
    type: Keyword
    subtype: str | None = None
    uuid: str | None = None
    timestamp: Time | None = None
    cwd: str | None = None
    version: str | None = None
    claude_code_version: str | None = None
    sidechain: bool | None = Field(None, alias="isSidechain")
    agent: str | None = Field(None, alias="agentId")
    parent_tool_use_id: str | None = None


class Spoken(Line):
    message: Message
    meta: bool | None = Field(None, alias="isMeta")
    summary: bool | None = Field(None, alias="isCompactSummary")
    failed: bool | None = Field(None, alias="isApiErrorMessage")
    outcome: Any = Field(None, alias="toolUseResult")


class Attachment(Shape):
    type: Keyword
    system: list[str] | str | None = Field(None, alias="systemPrompt")
    prompt: str | list[Block] | None = None
    tools: list[Json] | None = None


class Attached(Line):
    attachment: Attachment


class Total(Shape):
    """A `result` line of the output, or a `cost-state` line of a session. Each counts from its process's start."""

    total_cost_usd: Dollars | None = Field(None, validation_alias="totalCostUSD")
    by_model: dict[str, Counts] | None = Field(None, alias="modelUsage")
    usage: Counts | None = None
    started: float | None = Field(None, alias="startTime")
    session_id: str | None = None
    result: str | None = None
    is_error: bool | None = None

    model_config = Shape.model_config | {"populate_by_name": True}

    @property
    def counts(self) -> list[Counts]:
        """`usage` leaves sub-agents out."""
        return [*self.by_model.values()] if self.by_model else [self.usage] if self.usage else []
