"""Commands with no sandbox, started as this system does it. Linux plays macOS, whose way is plain POSIX."""

import asyncio
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.survival.processes import alive
from workbench.system import itself, pipes, shell
from workbench.workspace.running.commands import Commands
from workbench.workspace.sandboxing.sandbox import Sandbox
from workbench.workspace.sandboxing.world import World

PYTHON = f"{shlex.quote(Path(sys.executable).as_posix())} -IS"
# It shrugs off SIGTERM, and names itself once it does.
STUBBORN = (
    f"{PYTHON} -c 'import os, signal, time; signal.signal(15, signal.SIG_IGN);"
    ' open("part", "w").write(str(os.getpid())); os.rename("part", "pid"); time.sleep(600)\''
)
UNTIL_IT_RUNS = "until [ -e pid ]; do :; done"
AS_MACOS = "import sys; sys.platform = 'darwin'; del sys.argv[0]; exec(open(sys.argv[0]).read())"


@pytest.fixture(autouse=True)
def _as_macos_on_linux(monkeypatch):
    if sys.platform == "linux":
        from workbench.workspace.running import keeper

        bare = [sys.executable, "-IS", "-c", AS_MACOS, keeper.__file__]
        monkeypatch.setattr(itself, "bare_command", lambda _module, *words: [*bare, *words])
        monkeypatch.setattr(keeper, "ADOPTS_ORPHANS", False)


@pytest.fixture
def world(tmp_path):
    return World([], tmp_path, shell.basic_environment())


@pytest.fixture
async def commands(tmp_path):
    commands = Commands(Sandbox("copy"), tmp_path, True, tuple)
    yield commands
    await commands.close()


async def run(commands, world, command):
    return await commands.run(lambda: asyncio.sleep(0, world), command, 60)


async def stubborn(folder):
    while not (folder / "pid").exists():
        await asyncio.sleep(0.02)
    return int((folder / "pid").read_text())


async def test_a_command_arrives_as_written_and_gives_its_output_and_code(commands, world):
    finished = await run(commands, world, f"echo '\"é\\\\ * %PATH%'\n{PYTHON} -c 'print(1 + 1)' >&2; exit 3")
    assert (finished.code, finished.output.split("\n")[:2], finished.left_behind) == (3, ['"é\\\\ * %PATH%', "2"], 0)
    assert commands.parses("echo") and not commands.parses("echo (")


async def test_what_a_command_leaves_running_is_ended_and_counted(commands, world):
    finished = await run(commands, world, f"{STUBBORN} & {UNTIL_IT_RUNS}")
    assert finished.code == 0 and finished.left_behind
    assert not alive(await stubborn(world.folder))


async def test_a_background_process_lasts_with_its_descendants_until_it_is_stopped(commands, world):
    process = commands.start(world, f"{STUBBORN} &", lambda _: None, linger=True)
    pid = await stubborn(world.folder)
    assert await process.wait(0.6) is None and alive(pid)
    await process.stop()
    assert not alive(pid)


@pytest.mark.skipif(sys.platform == "win32", reason="nothing can leave a job")
async def test_a_child_that_leaves_the_process_group_is_ended_too(commands, world):
    await run(commands, world, f"{STUBBORN.replace('time;', 'time; os.setsid();', 1)} & {UNTIL_IT_RUNS}")
    assert not alive(await stubborn(world.folder))


async def test_a_command_can_talk_on_pipes_of_its_own(commands, world):
    loop, heard, errors = asyncio.get_running_loop(), asyncio.StreamReader(), bytearray()
    (inlet, given), (outlet, taken) = pipes.for_writing(), pipes.for_reading()
    reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(heard), outlet)
    writing, _ = await loop.connect_write_pipe(asyncio.Protocol, inlet)
    process = commands.start(
        world, 'read -r line; echo "<$line>"; echo aside >&2', errors.extend, streams=(given, taken)
    )
    os.close(given)
    os.close(taken)
    writing.write(b"a b\n")
    assert await heard.read() == b"<a b>\n"
    assert (await process.ended).code == 0 and errors == b"aside\n"
    reading.close()
    writing.close()


@pytest.mark.skipif(sys.platform == "win32", reason="MCP's SDK keeps the server")
async def test_a_server_ends_with_the_process_that_started_it(tmp_path):
    from workbench.workspace.running.starting import kept_server

    server = kept_server([shell.find_bash(), "-c", STUBBORN])
    starter = [sys.executable, "-IS", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *server]
    with subprocess.Popen(starter, cwd=tmp_path) as parent:
        pid = await stubborn(tmp_path)
        parent.kill()
    while alive(pid):
        await asyncio.sleep(0.05)
    assert not alive(pid)
