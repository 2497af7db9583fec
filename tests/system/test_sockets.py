import asyncio
import os
import socket
import sys

import pytest

from workbench.store import doorbell
from workbench.system import loopback, sockets


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(sockets, "listen", loopback.listen)
    monkeypatch.setattr(sockets, "connect", loopback.connect)


async def echoing(path, heard):
    async def answer(reader, writer):
        heard.append(await reader.readline())
        writer.write(heard[-1])
        writer.close()

    return await doorbell.serve(doorbell.listen(path), answer)


async def test_a_port_answers_only_those_who_can_read_its_file(as_on_windows, tmp_path):
    path, heard = tmp_path / "door.sock", []
    async with await echoing(path, heard) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b"0" * 32)
        assert await reader.read() == b""
        writer.close()
        assert await asyncio.to_thread(doorbell.ask, path, {"run": "a"}) == {"run": "a"}
    assert len(heard) == 1
    assert not doorbell.ring(path, {"run": "a"})


async def test_another_program_on_a_dead_listeners_port_is_given_no_keys(as_on_windows, tmp_path):
    path = tmp_path / "door.sock"
    with doorbell.listen(path) as dead:
        address = dead.getsockname()
    with socket.create_server(address) as other:
        asking = asyncio.create_task(asyncio.to_thread(doorbell.ask, path, {"keys": {"openai": "a key"}}))
        with (await asyncio.to_thread(other.accept))[0] as caller, caller.makefile("rb") as said:
            caller.sendall(b"0" * 32)
            assert await asking == {}
            assert said.read() == dead.knock


@pytest.mark.skipif(sys.platform == "win32", reason="it has no Unix sockets")
async def test_a_long_path_is_reached_through_a_short_link_where_there_is_no_proc(tmp_path, monkeypatch):
    monkeypatch.setattr(sockets, "sys", type("sys", (), {"platform": "darwin"}))
    (folder := tmp_path / ("long " * 30 + "home")).mkdir()
    async with await echoing(folder / "door.sock", []) as server:
        assert await asyncio.to_thread(doorbell.ring, folder / "door.sock", {"run": "a"})
        assert not os.path.lexists(os.path.dirname(server.sockets[0].getsockname()))
    assert (folder / "door.sock").is_socket()
