"""The provider's own search, which is a model call and is paid for as one, and fetched pages as lines."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError

from workbench.core.actions import Action, CallModel, RunTool, emit
from workbench.core.calling.calls import finished
from workbench.core.calling.schema import explain
from workbench.core.config import SEARCHING_PROVIDERS, RunConfig
from workbench.core.events import ToolFinished
from workbench.core.messages import Reply, Text
from workbench.core.money import Usage
from workbench.core.results import Page
from workbench.core.state import State
from workbench.core.text import UNTRUSTED, excerpt, printable

SEARCH = "web_search"
# The provider adds its results to the input, and takes no limit on their length.
_SEARCH_RESERVE = Usage(input_tokens=60_000, output_tokens=4000, searches=1)


class Query(BaseModel):
    query: str = Field(min_length=1, max_length=1000)


def can_search(config: RunConfig) -> bool:
    if config.search is None or not config.sandbox.network:
        return False
    return config.search.service != "provider" or config.models.executor.provider in SEARCHING_PROVIDERS


def by_provider(state: State, action: Action) -> Action:
    search = state.config.search
    if not (isinstance(action, RunTool) and action.pending.call.name == SEARCH and search):
        return action
    if search.service != "provider" or action.pending.call.agent:  # an agent searches by itself
        return action
    try:
        Query.model_validate(action.pending.call.arguments)
    except ValidationError as error:
        return emit(finished(action.role, action.pending, "invalid", f"Nothing ran: {explain(error)}."))
    return CallModel(action.role, "search", state.config.models.executor, _SEARCH_RESERVE)


def search_result(state: State, answer: Reply | str) -> ToolFinished:
    """From the provider's reply, or from why there is none."""
    assert state.turn
    call = state.turn.role, state.turn.queue[0]
    if isinstance(answer, str):
        return finished(*call, "error", f"The provider's search failed: {answer}")
    if answer.usage and not answer.usage.searches:  # then whatever it says is from memory
        return finished(*call, "error", "The provider made no search.")
    text = printable("".join(block.text for block in answer.blocks if isinstance(block, Text))).strip()
    return finished(*call, "ok", f"{UNTRUSTED}\n{excerpt(text, 12_000)}" if text else "Nothing was found.")


def page_line(page: Page) -> str:
    when = datetime.fromtimestamp(page.at, UTC).strftime("%Y-%m-%d %H:%M UTC")
    return f"{page.url} (fetched {when}) {page.title}".strip()


def page_lines(state: State, room: int) -> str:
    """The newest first."""
    lines: list[str] = []
    for line in map(page_line, reversed(state.pages.values())):
        if (room := room - len(line)) < 0:
            return "\n".join([*lines, f"…and {len(state.pages) - len(lines)} earlier ones."])
        lines.append(line)
    return "\n".join(lines)
