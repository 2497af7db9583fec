"""The lines of Codex's rollout files and of its `exec --json` output, as far as they are read."""

from typing import Any

from workbench.core.money import Usage
from workbench.exchange.importing.source import Count, Keyword, Shape, Time


class Counts(Shape):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0

    @property
    def usage(self) -> Usage:
        return Usage(
            input_tokens=self.input_tokens,
            cached_tokens=self.cached_input_tokens,
            cache_write_tokens=self.cache_write_input_tokens,
            output_tokens=self.output_tokens,
        )


class Part(Shape):
    type: Keyword = ""
    text: str | None = None
    image_url: str | None = None


class Meta(Shape):
    id: str = ""
    cwd: str = ""
    cli_version: str = ""
    agent_nickname: str | None = None
    base_instructions: Part | str | None = None


class Item(Shape):
    type: Keyword
    role: Keyword = ""
    content: list[Part] | str | None = None
    summary: list[Part] | None = None
    name: str = ""
    call_id: str | None = None
    arguments: Any = None
    input: str | None = None
    action: Any = None
    output: Any = None


class Info(Shape):
    total_token_usage: Counts
    last_token_usage: Counts


class Counted(Shape):
    info: Info | None = None


class Stamped(Shape):
    type: Keyword
    timestamp: Time | None = None


class MetaLine(Stamped):
    payload: Meta


class ItemLine(Stamped):
    payload: Item


class CountLine(Stamped):
    payload: Counted


class Step(Shape):
    """An item of `exec --json`."""

    id: str = ""
    type: Keyword
    text: str = ""
    message: str = ""
    command: str = ""
    aggregated_output: str | None = None
    exit_code: int | None = None
    status: Keyword = ""
    server: str = ""
    tool: str = ""


class StepLine(Shape):
    item: Step


class TurnLine(Shape):
    usage: Counts | None = None
