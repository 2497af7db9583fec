"""The `.mcp.json` format: its servers, their variables, and what in them is secret."""

import re
import shlex
from collections.abc import Callable, Iterator
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from pydantic import ValidationError

from workbench.api.tools import McpServer
from workbench.core.calling.schema import why
from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_json
from workbench.core.messages import Json
from workbench.core.text import REDACTED, one_line
from workbench.workspace.environment import is_secret

Lookup = Callable[[str], str | None]
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}")
_TYPES = ("", "stdio", "http", "streamablehttp")


def document(text: str, where: str) -> Json:
    found = parse_json(text, where, unique=True) if text.strip() else {"mcpServers": {}}
    if not isinstance(found, dict) or not isinstance(found.get("mcpServers"), dict):
        raise BadInput(f'{where} must hold an object "mcpServers", with a server under each name.')
    return found


def parse_server(name: str, entry: object) -> McpServer:
    """Keys that only other programs know are ignored. No message quotes a value, which may be a secret."""
    about = f"The MCP server {one_line(name, 60)!r}"
    if not name.strip() or not isinstance(entry, dict):
        raise BadInput(f"{about} needs a name, and an object with a command or a url.")
    if re.sub(r"[\s_-]", "", str(entry.get("type") or "")).lower() not in _TYPES:
        raise BadInput(f'{about} has a type that is not supported. Use "stdio", or "http" for streamable HTTP.')
    try:
        server = McpServer.model_validate({**{k: v for k, v in entry.items() if v is not None}, "name": name})
    except ValidationError as error:
        problems = (f"`{'.'.join(map(str, each['loc']))}`: {why(each)}" for each in error.errors()[:4])
        raise BadInput(f"{about}: {'; '.join(problems)}.") from None
    if bool(server.command) == bool(server.url):
        raise BadInput(f"{about} needs either a command or a url.")
    if server.url and not server.url.lower().startswith(("http://", "https://", "${")):
        raise BadInput(f"{about} needs a url that starts with http:// or https://.")
    return server


def expanded(server: McpServer, lookup: Lookup) -> McpServer:
    """With `${NAME}` and `${NAME:-default}` filled in."""

    def value(found: re.Match[str]) -> str:
        known = lookup(found[1])
        if known is None and found[2] is None:
            raise BadInput(f"it needs the variable {found[1]}. Set it where you start or resume the run.")
        return known or found[2] or ""

    def fill(text: str) -> str:
        return _VARIABLE.sub(value, text)

    filled: Json = {name: fill(getattr(server, name)) for name in ("command", "url", "cwd")}
    filled |= {name: {k: fill(v) for k, v in getattr(server, name).items()} for name in ("env", "headers")}
    return server.model_copy(update={**filled, "args": tuple(map(fill, server.args))})


def variables(server: McpServer) -> set[str]:
    return {found[1] for _, text in _labelled(server) for found in _VARIABLE.finditer(text)}


def shown(server: McpServer) -> str:
    """For a person who decides whether to trust it. Only one plain word is hidden, so no code passes for a secret."""
    settings = [f"{name}={value}" for name, value in server.env.items()]
    text = (
        " ".join([server.url, *(f"[{name}: {value}]" for name, value in server.headers.items())])
        if server.url
        else shlex.join([*settings, server.command, *server.args])
    )
    for secret in sorted(secrets_in(server), key=len, reverse=True):
        if re.fullmatch(r"[\w+/=%.-]+", secret) and secret != server.command:
            text = text.replace(secret, REDACTED)
    return f"{text} (in {server.cwd})" if server.cwd else text


def secret_variables(server: McpServer, lookup: Lookup) -> set[str]:
    """Those that look secret, and those that stand where a secret would."""
    return {
        found[1]
        for label, text in _labelled(server)
        for found in _VARIABLE.finditer(text)
        if (value := lookup(found[1]))
        and found[1] not in ("HOME", "workspaceFolder")
        and (is_secret(found[1], value) or is_secret(label, value) or text in server.headers.values())
    }


def secrets_in(server: McpServer) -> set[str]:
    """The values that look secret, and the token alone of one such as "Bearer TOKEN"."""
    found = set()
    for label, text in _labelled(server):
        for value in (text, *(default for _, default in _VARIABLE.findall(text))):
            if value.strip() and "${" not in value and is_secret(label, value):
                found |= {value, re.sub(r"(?i)^(bearer|basic|token)\s+", "", value)}
    return found


def _labelled(server: McpServer) -> Iterator[tuple[str, str]]:
    """Each piece of text, with the name that it goes by."""
    pairs = [*server.env.items(), *server.headers.items(), ("", server.command), ("", server.cwd), ("", server.url)]
    for before, word in pairwise(("", *server.args)):
        if named := re.fullmatch(r"(?s)([\w-]+)(?:=|: *(?!//))(.*)", word):
            pairs.append((named[1], named[2]))
        else:
            pairs.append((before if re.fullmatch(r"-[\w-]+", before) and word[:1] != "-" else "", word))
    for label, text in pairs:
        yield label, text
        if "://" in text:
            yield from parse_qsl(text.partition("?")[2])
            for password in re.findall(r"://[^/\s:@]*:([^/\s@]+)@", text):
                yield from (("PASSWORD", password), ("PASSWORD", unquote(password)))
