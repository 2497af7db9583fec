"""What an outside agent program lets us do. A run records it, so that the core can decide from it."""

from typing import Literal

from workbench.core.frozen import Frozen

# Agents' own tools that neither change nor look at anything.
NOTE_TAKING = ("todo", "todowrite", "write_todos", "update_topic", "skill", "think", "switch_mode")


class Abilities(Frozen):
    gate: Literal["all", "some", "none"]  # which of its calls wait for our word
    edit: bool = False  # it takes other arguments for a call
    step: bool = False  # it stands still between calls for as long as we like
    cost: bool = False  # it reports money, not only tokens
    fork: bool = False  # a fork inside a turn keeps its own context; else the turn is retold to it
    mcp: bool = True  # it takes our tools from an MCP server; else it answers in JSON
    reasons: bool = False  # the text of a denial reaches it
    notes: bool = False  # further text reaches it along with a call's result
    asks_ahead: bool = False  # it asks for all calls of a reply before it makes the first
    asks_to_change: bool = False  # with the gate "some": the calls that it makes unasked only look
    tokens: bool = True  # it reports the tokens that it uses
    borrows: tuple[str, ...] = ()  # our tools, such as `shell`, that it is served in place of its own

    @property
    def holds_changes(self) -> bool:
        return self.gate == "all" or self.asks_to_change


class Agent(Frozen):
    name: str  # in the registry, such as "claude" or "acp:my-agent --stdio"
    model: str | None = None  # None: the program's own choice
    abilities: Abilities
