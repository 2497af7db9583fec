"""Codex as a backend: starts its app server, checks its login, and names its failures."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from workbench.agents import installs
from workbench.agents.codex import settings
from workbench.agents.codex.thread import Thread
from workbench.agents.codex.wire import Refusal, Wire
from workbench.agents.failures import START_SECONDS, failure
from workbench.api.agent import Abilities, Conversation, Needs, Overseer, Probe
from workbench.api.model import ModelError
from workbench.core.config import Provider
from workbench.core.messages import Json
from workbench.core.text import one_line

_INSTALL = "Install or update it with `npm install -g @openai/codex`."
_LOGIN = (
    "Run `codex login`; with an OpenAI API key, no login is needed. A login in the system's keyring cannot be "
    'lent to the sandbox: set cli_auth_credentials_store = "file" in its config.toml first.'
)
_HELLO = {
    "clientInfo": {"name": "horizon_workbench", "title": "Horizon Workbench", "version": "1"},
    "capabilities": {
        "experimentalApi": True,
        "optOutNotificationMethods": ["rawResponseItem/completed", "item/commandExecution/outputDelta"],
    },
}


class Codex:
    title = "Codex"
    # It asks for every command and patch, but not before it looks at an image.
    abilities = Abilities(gate="some", asks_to_change=True, step=True, reasons=True)
    key_provider: Provider | None = "openai"

    def needs(self, environment: Mapping[str, str]) -> Needs:
        program, places = installs.find("codex", environment, self.title, _INSTALL)
        home = settings.their_home(environment)
        logins = {f"{settings.HOME}/{name}": home / name for name in ("auth.json", ".env")}
        return Needs((program, "app-server"), (*places, *installs.existing(home / "packages")), logins)

    async def probe(self, environment: Mapping[str, str]) -> Probe:
        from workbench.agents.probing import probe_by

        async def attempt(conversation: Conversation) -> Probe:
            async with _server(conversation) as (wire, version):
                if await _logged_in(wire):
                    return Probe(version)
                return Probe(version, "Codex is not logged in.", _LOGIN, key_mends=True)

        return await probe_by(self, environment, attempt, _INSTALL)

    async def converse(self, conversation: Conversation, overseer: Overseer) -> None:
        async with _server(conversation) as (wire, _):
            if not await _logged_in(wire):
                raise ModelError("auth", f"Codex is not logged in. {_LOGIN}")
            thread = Thread(wire, conversation, overseer)
            await thread.start()
            message: str | None = conversation.message
            while message is not None:
                turn = await thread.turn(message)
                if turn["status"] == "failed":
                    raise _failure(turn.get("error") or {})
                message = await overseer.idle()


@asynccontextmanager
async def _server(conversation: Conversation) -> AsyncIterator[tuple[Wire, str]]:
    """With its version."""
    wire = Wire(await conversation.spawn(conversation.needs.program, settings.prepare(conversation)))
    try:
        try:
            hello = await asyncio.wait_for(wire.request("initialize", _HELLO), START_SECONDS)
        except (ConnectionError, TimeoutError) as error:
            cause = str(error) or "it never answered"
            raise ModelError("rejected", f"Codex did not start: {cause}. {_INSTALL}") from error
        wire.send(method="initialized")
        version = re.search(r"/(\S+)", hello.get("userAgent", ""))
        yield wire, version[1] if version else ""
    except Refusal as refusal:
        raise ModelError("rejected", f"Codex refused {one_line(str(refusal), 500)}. {_INSTALL}") from refusal
    except (KeyError, TypeError, AttributeError) as error:
        problem = f"Codex sent a message that this version of Workbench cannot read ({error!r})."
        raise ModelError("rejected", f"{problem} {_INSTALL}") from error
    finally:
        wire.close()


async def _logged_in(wire: Wire) -> bool:
    answer = await wire.request("account/read", {})
    return bool(answer.get("account")) or not answer.get("requiresOpenaiAuth")


def _failure(error: Json) -> ModelError:
    message, code = error.get("message") or "it gave no reason", error.get("codexErrorInfo")
    if "Missing environment variable" in message:
        mend = "Keys in your environment do not reach the sandbox: put this one in the file .env in Codex's folder."
        return ModelError("auth", f"Codex failed: {one_line(message, 300)} {mend}")
    status = re.search(r'"httpStatusCode": (\d+)', hint := json.dumps(code))
    return failure("Codex", message, _LOGIN, status[1] if status else hint)
