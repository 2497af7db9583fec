"""Finds Claude Code and its login, and runs one conversation with it."""

import asyncio
import importlib.util
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from workbench.agents import installs
from workbench.agents.claude import client, launch
from workbench.agents.claude.translation import Translator
from workbench.api.agent import Abilities, Conversation, Needs, Overseer, Probe
from workbench.core.config import Provider
from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.system import children, itself
from workbench.system.shell import basic_environment, find_program, home_folder

_INSTALL = (
    "Install it so that `claude` is on the PATH."  # the stand-alone app has the SDK, but not its program
    if itself.STAND_ALONE
    else itself.how_to_add("claude", "claude-agent-sdk")
)


class ClaudeCode:
    title = "Claude Code"
    abilities = Abilities(gate="all", edit=True, step=True, cost=True, reasons=True, notes=True)
    key_provider: Provider | None = "anthropic"

    def needs(self, environment: Mapping[str, str]) -> Needs:
        program = _program(environment)
        if program is None:
            raise BadInput(f"Claude Code is not installed for Workbench. {_INSTALL}")
        return Needs((str(program),), (program,), {launch.LOGIN: _login(environment)})

    async def probe(self, environment: Mapping[str, str]) -> Probe:
        program = _program(environment)
        if program is None:
            return Probe(problem="Claude Code is not installed for Workbench.", mend=_INSTALL)
        try:
            version = await asyncio.to_thread(_version, program, environment)
        except (OSError, subprocess.SubprocessError) as error:
            return Probe(problem=f"Claude Code does not start: {one_line(str(error), 300)}", mend=_INSTALL)
        if _login(environment).is_file():
            return Probe(version)
        mend = "Log in by running `claude` in a terminal. With an Anthropic API key, no login is needed."
        return Probe(version, "Claude Code is not logged in.", mend, key_mends=True)

    async def converse(self, conversation: Conversation, overseer: Overseer) -> None:
        assert conversation.server
        child = await conversation.spawn(*launch.prepare(conversation))
        translator = Translator(overseer, conversation.server.name)
        try:
            await client.converse(child, conversation.message, translator, overseer)
        finally:
            translator.close()


def _program(environment: Mapping[str, str]) -> Path | None:
    """The one that the SDK bundles, which it was made for. Some of its builds have none."""
    sdk = importlib.util.find_spec("claude_agent_sdk")
    if sdk is None or sdk.origin is None:
        return None
    found = find_program("claude", [str(Path(sdk.origin).parent / "_bundled"), *os.get_exec_path(environment)])
    return Path(os.path.realpath(found)) if found else None


def _login(environment: Mapping[str, str]) -> Path:
    return installs.place(environment, "CLAUDE_CONFIG_DIR", ".claude") / launch.LOGIN


def _version(program: Path, environment: Mapping[str, str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        variables = basic_environment() | {"PATH": environment.get("PATH", os.defpath)}
        return subprocess.check_output(
            [program, "--version"],
            env=variables | home_folder(Path(scratch)) | launch.QUIET,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=30,
            **children.unseen(),
        ).strip()
