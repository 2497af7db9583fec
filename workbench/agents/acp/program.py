"""What all ACP programs have in common. A known program overrides what it does differently."""

import asyncio
import importlib
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from workbench.agents import installs
from workbench.agents.acp.calls import Sighting
from workbench.api.agent import Abilities, Child, Conversation, Needs, Overseer, Probe
from workbench.api.model import ModelError
from workbench.core.config import Provider
from workbench.core.errors import BadInput
from workbench.core.inputs.command_lines import split_command
from workbench.core.messages import Json
from workbench.core.money import Usage


@dataclass(frozen=True)
class Started:
    child: Child
    log: list[str] = field(default_factory=list)  # lines that a process beside it has written since the last prompt


class Program:
    title: str
    command: tuple[str, ...]
    abilities: Abilities
    install: str  # the mend for a program that is missing or misbehaves
    login: str  # the mend for a missing login
    key_provider: Provider | None = None  # it has logins of its own

    configured = True  # its settings, which we write, hold the model and our tools; else the protocol carries them
    arguments_come_late = False  # it may ask before it has told all of a call's arguments
    loses_results = False  # it may never say that a call has ended, other than a command
    patience: float | None = None  # the seconds after which it takes our silence for a refusal, and works on

    def needs(self, environment: Mapping[str, str]) -> Needs:
        program, places = installs.find(self.command[0], environment, self.title, self.install)
        return Needs((program, *self.command[1:]), places)

    async def probe(self, environment: Mapping[str, str]) -> Probe:
        from workbench.agents.probing import probe_by

        return await probe_by(self, environment, self.attempt, self.install)

    async def attempt(self, conversation: Conversation) -> Probe:
        async with self.started(conversation) as started:
            await _load_library()
            from workbench.agents.acp.client import greet

            return await greet(self, started, conversation)

    async def converse(self, conversation: Conversation, overseer: Overseer) -> None:
        async with self.started(conversation) as started:
            await _load_library()
            from workbench.agents.acp.client import converse

            await converse(self, started, conversation, overseer)

    @asynccontextmanager
    async def started(self, conversation: Conversation) -> AsyncIterator[Started]:
        variables = await asyncio.to_thread(self.prepare, conversation)
        yield Started(await conversation.spawn(conversation.needs.program, variables))

    def prepare(self, conversation: Conversation) -> dict[str, str]:
        """Writes its settings into the private folder, and returns the variables that lead it there."""
        return {}

    def tool_name(self, seen: Sighting) -> str:
        # A title may be the model's own words, and a command must never pass for one of our tools.
        return seen.first_title if seen.kind == "other" and seen.first_title else seen.kind

    def complete(self, seen: Sighting) -> None:
        """Fills in the arguments that it gives only in prose."""

    def goes_unasked(self, seen: Sighting) -> bool:
        """Whether an announced call that has not asked may be under way."""
        return not self.abilities.holds_changes and seen.status == "in_progress"

    def usage(self, before: Usage, counts: Json) -> Usage:
        """The session's total, from what a reply's end reports. The protocol says that this is the total."""
        output = counts["outputTokens"]
        rest = counts["totalTokens"] - output - counts.get("thoughtTokens", 0)  # some count cached tokens apart
        return Usage(
            input_tokens=max(counts["inputTokens"], rest),
            cached_tokens=counts.get("cachedReadTokens", 0),
            cache_write_tokens=counts.get("cachedWriteTokens", 0),
            output_tokens=output,
        )

    async def hidden_failure(self, started: Started, response: Json, last_words: str) -> str | None:
        """The cause, if a reply that ended as usual has really failed."""
        return None


class Named(Program):
    """Any command that the person names. Nothing is known of it, so nothing is promised."""

    abilities = Abilities(gate="some")
    install = "Name a command that speaks the Agent Client Protocol on its standard input and output."
    login = "Log in to it in a terminal. Its login must be a file that the sandbox does not hide."
    configured = False

    def __init__(self, command: str) -> None:
        self.command = tuple(split_command(command, backslashes=os.sep == "\\"))
        if not self.command:
            raise BadInput("Put a command after `acp:`, such as `acp:my-agent --stdio`.")
        self.title = f"The ACP agent `{self.command[0].rpartition('/')[2]}`"

    def prepare(self, conversation: Conversation) -> dict[str, str]:
        if conversation.base_url:
            raise ModelError(
                "rejected", f"{self.title} cannot be given a base URL. Put it in the agent's own settings."
            )
        return {}


def model_at_base_url(conversation: Conversation, title: str) -> str:
    if not conversation.model:
        raise ModelError("rejected", f"With a base URL, {title} also needs the name of a model on that server.")
    return conversation.model


async def _load_library() -> None:
    """It takes seconds to load, and Stop must not wait for that."""
    await asyncio.to_thread(importlib.import_module, "acp")
