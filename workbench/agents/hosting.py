"""A session's life: its sandbox, login and tool server are set up, the backend converses, and all of it is removed."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from workbench.agents import installs, telling
from workbench.agents.logins import Logins, lent_keys
from workbench.agents.overseer import Listener
from workbench.api.agent import Backend, Child, Conversation
from workbench.api.model import ModelError
from workbench.api.workplace import WorkplaceError
from workbench.core.config import ModelChoice, RunConfig
from workbench.core.errors import BadInput
from workbench.core.messages import Request
from workbench.core.text import one_line
from workbench.workspace.sandboxing.berth import Berth
from workbench.workspace.site import Site

_LOGIN_SECONDS = 0.5


@dataclass(frozen=True)
class Premises:
    """What all sessions of a run share."""

    config: RunConfig
    site: Callable[[], Awaitable[Site]]
    load: Callable[[str], bytes]  # a stored object
    store: Callable[[bytes], str]  # durably; blocks
    secrets: set[str]  # the logins' tokens are added


class Crashed(Exception):
    """The program or its backend failed in a way that it could not name."""


async def live(
    premises: Premises, backend: Backend, choice: ModelChoice, key: str | None, request: Request, listener: Listener
) -> None:
    assert choice.agent and request.seat
    config, abilities = premises.config, choice.agent.abilities
    try:
        needs = await asyncio.to_thread(installs.as_installed, backend, config.environment, config.workspace)
    except BadInput as problem:
        raise ModelError("rejected", str(problem)) from problem
    berth = Berth(await premises.site(), None if request.role == "executor" else request.seat.tree, needs.readable)
    logins = Logins(berth.private, needs.logins)

    def sync() -> None:
        logins.sync()
        premises.secrets.update(logins.secrets)

    async def keep_in_sync() -> None:
        while True:
            await asyncio.sleep(_LOGIN_SECONDS)
            sync()

    async def spawn(argv: Sequence[str], environment: Mapping[str, str] | None = None) -> Child:
        variables = {**needs.environment, **(environment or {})}
        premises.secrets.update(await asyncio.to_thread(lent_keys, berth.private, variables))
        return await berth.spawn(argv, variables)

    try:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(_whole, berth.stop, sync, berth.discard)
            folder = await berth.open()
            sync()
            stack.callback(asyncio.create_task(keep_in_sync()).cancel)
            server = None
            if abilities.mcp:
                from workbench.agents.serving import serving

                tools = serving(telling.served(request, abilities), listener.serve, premises.load, berth.private)
                server = await stack.enter_async_context(tools)
            conversation = Conversation(
                role=request.role,
                system=telling.system_prompt(request, abilities),
                message=telling.first_message(request.messages),
                folder=folder,
                private=berth.private,
                spawn=spawn,
                server=server,
                needs=needs,
                environment=config.environment,
                model=choice.agent.model,
                effort=choice.effort,
                base_url=choice.base_url,
                key=key,
                command_seconds=config.limits.command_seconds,
                nano_usd_left=None if choice.price else request.seat.nano_usd,
            )
            await _converse(backend, conversation, listener, berth)
    except (ModelError, WorkplaceError):
        raise
    except Exception as error:  # a backend may be a plugin's, and must not take the worker with it
        cause = " ".join(filter(None, (one_line(str(error) or repr(error), 500), berth.errors()[-1000:])))
        raise Crashed(f"{backend.title} failed: {cause}") from error


async def _converse(backend: Backend, conversation: Conversation, listener: Listener, berth: Berth) -> None:
    """When cancelled, the processes end first: a backend that tidies up slowly must not let its agent work on."""
    talk = asyncio.create_task(backend.converse(conversation, listener))
    try:
        await asyncio.wait([talk])
    except asyncio.CancelledError:
        talk.cancel()
        talk.add_done_callback(lambda _: talk.cancelled() or talk.exception())
        await berth.stop()
        await asyncio.wait([talk], timeout=2)
        raise
    if talk.cancelled():
        raise ConnectionError("its conversation broke off")
    talk.result()


async def _whole(
    stop: Callable[[], Awaitable[None]], sync: Callable[[], None], discard: Callable[[], Awaitable[None]]
) -> None:
    """Even if the session is closed just as it ends by itself."""

    async def clear() -> None:
        await stop()
        sync()
        await discard()

    clearing = asyncio.create_task(clear())
    try:
        await asyncio.shield(clearing)
    finally:
        await asyncio.wait([clearing])
