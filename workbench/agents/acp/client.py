"""One ACP session, from the greeting to the last reply."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

import acp
from acp.client import ClientSideConnection
from acp.schema import Implementation, InitializeResponse, McpServerStdio, TextContentBlock
from pydantic import ValidationError

from workbench.agents.acp.listening import Listening, plain
from workbench.agents.acp.program import Program, Started
from workbench.agents.failures import START_SECONDS, failure, last_words
from workbench.api.agent import Conversation, Overseer, Probe
from workbench.api.model import ModelError
from workbench.core.messages import Json
from workbench.core.text import one_line

_WE = Implementation(name="horizon-workbench", title="Horizon Workbench", version="1")
_NEEDS_LOGIN = -32000
_MISUNDERSTOOD = (-32700, -32600, -32601, -32602)
_CLOSING_SECONDS = 10.0


async def greet(program: Program, started: Started, conversation: Conversation) -> Probe:
    version = ""
    try:
        async with _connected(program, started, object()) as (agent, hello):
            version = hello.agent_info.version if hello.agent_info else ""
            if program.configured:  # any other has been cut off from its login
                await _open(agent, program, conversation)
    except ModelError as error:
        if error.problem != "auth":
            raise
        return Probe(version, str(error).removesuffix(f" {program.login}"), program.login)
    return Probe(version)


async def converse(program: Program, started: Started, conversation: Conversation, overseer: Overseer) -> None:
    listening = Listening(program, conversation, overseer)

    async def talk() -> None:
        async with _connected(program, started, listening) as (agent, _):
            session = await _open(agent, program, conversation)
            cutting = asyncio.create_task(_cut_short(agent, session, overseer))
            try:
                message: str | None = f"{conversation.system}\n\n{conversation.message}"
                while message is not None:
                    started.log.clear()
                    listening.last_words = ""
                    response = plain(
                        await agent.prompt(
                            session_id=session, prompt=[TextContentBlock(type="text", text=_no_command(message))]
                        )
                    )
                    if "usage" in response:
                        listening.count(response["usage"])
                    listening.ledger.reply_ended()
                    if cause := await program.hidden_failure(started, response, listening.last_words):
                        raise failure(program.title, cause, program.login)
                    message = await overseer.idle()
            finally:
                cutting.cancel()

    # A session that will not wait any longer is ended. Its call stays at the gate, and a new session goes on from it.
    talking, impatient = asyncio.create_task(talk()), asyncio.create_task(listening.impatient.wait())
    try:
        await asyncio.wait([talking, impatient], return_when=asyncio.FIRST_COMPLETED)
        if talking.done():
            talking.result()
    finally:
        listening.ledger.close()
        talking.cancel()
        impatient.cancel()
        await asyncio.gather(talking, impatient, return_exceptions=True)


@asynccontextmanager
async def _connected(
    program: Program, started: Started, client: object
) -> AsyncIterator[tuple[ClientSideConnection, InitializeResponse]]:
    title, child, hello = program.title, started.child, None
    agent = acp.connect_to_agent(cast(acp.Client, client), child.stdin, child.stdout)
    try:
        async with asyncio.timeout(START_SECONDS):
            hello = await agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=_WE)
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            problem = f"{title} speaks version {hello.protocol_version} of the protocol, not {acp.PROTOCOL_VERSION}."
            raise ModelError("rejected", f"{problem} {program.install}")
        yield agent, hello
    except TimeoutError:
        raise ModelError("rejected", f"{title} never answered while starting. {program.install}") from None
    except ConnectionError as error:
        if hello:
            raise ConnectionError(await last_words(child)) from error
        raise ModelError("rejected", f"{title} did not start: {await last_words(child)}. {program.install}") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = one_line(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 200)
        raise ModelError("rejected", f"{title} broke the protocol ({cause}). {program.install}") from error
    except acp.RequestError as error:
        details = error.data.get("details") if isinstance(error.data, dict) else error.data
        message = f"{error}: {details}" if isinstance(details, str) else str(error)
        if error.code in _MISUNDERSTOOD:
            problem = f"{title} did not understand a request of the protocol ({one_line(message, 300)})."
            raise ModelError("rejected", f"{problem} {program.install}") from error
        hint = "401" if error.code == _NEEDS_LOGIN else str(error.code)
        raise failure(title, message, program.login, hint) from error
    finally:
        with suppress(ConnectionError):
            await agent.close()


async def _open(agent: ClientSideConnection, program: Program, conversation: Conversation) -> str:
    server = None if program.configured else conversation.server
    servers = [
        McpServerStdio(name=s.name, command=s.command[0], args=list(s.command[1:]), env=[]) for s in [server] if s
    ]
    async with asyncio.timeout(START_SECONDS):
        opened = await agent.new_session(cwd=str(conversation.folder), mcp_servers=[*servers])
    options = plain(opened).get("configOptions", [])
    wanted = {"model": None if program.configured else conversation.model, "thought_level": conversation.effort}
    for category, value in wanted.items():
        option: Json = next((option for option in options if option.get("category") == category), {})
        offered = [each["value"] for group in option.get("options", ()) for each in group.get("options", [group])]
        if value in offered:
            await agent.set_config_option(config_id=option["id"], session_id=opened.session_id, value=str(value))
        elif value and category == "model":
            choice = f"It offers: {one_line(', '.join(offered), 400)}." if offered else "Choose it in its own settings."
            raise ModelError("rejected", f"{program.title} does not offer the model {one_line(value)!r}. {choice}")
    return opened.session_id


async def _cut_short(agent: ClientSideConnection, session: str, overseer: Overseer) -> None:
    """Usage comes only at a reply's end, so one that goes on after the turn's answer is made to end."""
    await overseer.over()
    await asyncio.sleep(_CLOSING_SECONDS)
    with suppress(ConnectionError):
        await agent.cancel(session_id=session)


def _no_command(message: str) -> str:
    """A tool's result may start with a slash, and agents take that for a command to themselves."""
    return f"Result:\n{message}" if message.lstrip().startswith("/") else message
