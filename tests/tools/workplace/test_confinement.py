import os
import platform
import socket
import sys
from pathlib import Path

import pytest

from tests.support.rig import CONFINED, VIEWED, put
from workbench.api.workplace import WorkplaceError
from workbench.store.home import Home

confined = pytest.mark.parametrize("machine", CONFINED)
PRIVATE = (".ssh/id_dummy", ".aws/credentials", ".netrc", ".config/gh/hosts.yml", ".cargo/credentials.toml")


def connecting(address):
    return f'{sys.executable} -c "import socket; socket.socket(socket.AF_UNIX).connect({address!r})"'


@pytest.mark.parametrize("machine", VIEWED)
async def test_no_path_or_link_lets_a_write_out(rig):
    kept = put(rig.user / "kept.txt", "kept\n")
    (rig.workspace / "out").symlink_to(rig.user)
    (rig.workspace / "dangling").symlink_to(rig.user / "new.txt")
    for path in ("../new.txt", "~/kept.txt", "out/kept.txt", "dangling", "out/../new.txt", str(kept)):
        assert (await rig.call("write_file", path=path, content="changed")).outcome == "denied", path
        if rig.machine in CONFINED:
            assert "Read-only file system" in (await rig.shell(f"echo changed > {path}")).text, path
    assert kept.read_text() == "kept\n" and list(rig.root.glob("**/new.txt")) == []


@pytest.mark.parametrize("machine", VIEWED)
async def test_credentials_and_the_workbench_home_are_hidden(rig):
    rig.home = Home(rig.user / "data")
    files = [put(rig.user / name, "DUMMY\n") for name in (*PRIVATE, "data/settings.toml")]
    put(rig.user / "notes.txt", "DUMMY notes\n")
    (rig.workspace / "keys").symlink_to("../user/.ssh")
    for view in (None, await rig.view()):
        for path in (*map(str, files), "~/.ssh/absent", "/proc/self/environ"):
            assert (await rig.call("read_file", view, path=path)).outcome == "denied", path
        found = (await rig.call("search", view, pattern="DUMMY", path="~")).text
        assert found.count("DUMMY") == 1 and "notes" in found
        if rig.machine in CONFINED:
            assert await rig.says("grep -rh DUMMY ~ keys/", view) == "DUMMY notes"
    assert (await rig.call("read_file", path="keys/id_dummy")).outcome == "denied"


@confined
async def test_a_workbench_home_inside_the_workspace_stays_hidden(rig):
    rig.home = Home(rig.workspace / "deep/data")
    put(rig.home.settings, "DUMMY\n")
    await rig.shell("mv deep moved; echo changed > deep/data/settings.toml")
    for view in (None, await rig.view()):
        assert (await rig.shell("grep -rh DUMMY .", view)).exit_code == 1
        assert (await rig.call("read_file", view, path="deep/data/settings.toml")).outcome == "denied"
    assert rig.home.settings.read_text() == "DUMMY\n"


async def test_settings_that_tools_need_are_shown_without_their_keys(rig):
    put(rig.user / ".npmrc", "registry=http://127.0.0.1/\n//127.0.0.1/:_authToken=dummy-token\n")
    shown = "registry=http://127.0.0.1/\n//127.0.0.1/:_authToken="
    assert await rig.says("cat ~/.npmrc") == shown
    assert (await rig.call("read_file", path="~/.npmrc")).text.strip() == shown


@confined
async def test_tmp_is_the_runs_own_and_lasts_and_the_file_tools_share_it(rig):
    name = f"/tmp/rig-{rig.root.stat().st_ino}"
    put(rig.root / "neighbour.txt")
    await rig.says(f"echo shell > {name}.a; ln -s {name}.a link; test ! -e ../neighbour.txt")
    await rig.call("write_file", path=f"{name}.b", content="tool\n")
    await rig.place.close()
    await rig.open()
    assert await rig.says(f"cat {name}.a {name}.b") == "shell\ntool"
    assert (await rig.call("read_file", path="link")).text.strip() == "shell"
    assert (await rig.call("read_file", path="../neighbour.txt")).outcome == "error"
    assert not os.path.exists(f"{name}.a") and not os.path.exists(f"{name}.b")


@confined
async def test_an_extra_folder_is_writable_for_the_executor_alone(rig):
    extra = put(rig.root / "extra/a.txt").parent
    await rig.open(writable=(str(extra),))
    before = await rig.place.surroundings()
    await rig.says(f"echo executor > {extra}/a.txt")
    assert await rig.place.surroundings() != before
    assert (await rig.call("write_file", path=f"{extra}/b.txt", content="")).outcome == "ok"
    assert (await rig.shell(f"echo auditor > {extra}/a.txt", await rig.view())).outcome == "error"
    assert (await rig.check(f"cat {extra}/a.txt; touch {extra}/c")).output.startswith("executor\n")
    assert sorted(path.name for path in extra.iterdir()) == ["a.txt", "b.txt"]


async def test_a_host_socket_cannot_be_reached_but_one_in_the_workspace_can(rig):
    with socket.socket(socket.AF_UNIX) as outer, socket.socket(socket.AF_UNIX) as inner:
        for server, path in ((outer, rig.user / "s"), (inner, rig.workspace / "s")):
            server.bind(str(path))
            server.listen()
        assert "ConnectionRefusedError" in (await rig.shell(connecting("../user/s"))).text
        await rig.says(connecting("s"))


@pytest.mark.skipif(tuple(map(int, platform.release().split(".")[:2])) < (6, 12), reason="needs Landlock's scopes")
async def test_an_abstract_host_socket_cannot_be_reached(rig):
    if b"landlock" not in Path("/proc/kallsyms").read_bytes():
        pytest.skip("needs Landlock")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(name := f"\0rig-{rig.root.stat().st_ino}")
        server.listen()
        assert "PermissionError" in (await rig.shell(connecting(name))).text


async def test_a_command_has_no_capability_and_sees_no_host_process(rig):
    assert await rig.says("grep CapEff /proc/self/status; test ! -w /proc/sys/kernel/hostname") == f"CapEff:\t{0:016}"
    assert await rig.says("echo /proc/[0-9]*") == "/proc/1 /proc/2"


async def test_the_resolvers_settings_are_the_hosts(rig):
    assert await rig.says("cat /etc/resolv.conf") == Path("/etc/resolv.conf").read_text().rstrip("\n")


@pytest.mark.parametrize("network", [True, False])
async def test_the_hosts_loopback_is_reached_only_with_the_network_on(rig, network):
    await rig.open(network=network)
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = f": < /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert ((await rig.shell(command)).outcome == "ok") == network
        assert (await rig.check(command)).passed == network


@pytest.mark.parametrize("machine", ["no bubblewrap", "sandbox off"])
async def test_network_off_is_refused_without_a_sandbox(rig):
    with pytest.raises(WorkplaceError, match="network off"):
        await rig.open(network=False)


async def test_a_bubblewrap_in_the_workspace_is_never_run(rig, monkeypatch):
    put(rig.workspace / "bin/bwrap", f"#!/bin/sh\n: > '{rig.root}/ran'\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{rig.workspace}/bin:{os.environ['PATH']}")
    assert await rig.says("echo fine") == "fine"
    assert not (rig.root / "ran").exists()


@pytest.mark.parametrize("machine", ["sandbox off"])
async def test_with_the_sandbox_off_every_role_works_on_the_live_machine(rig):
    view = await rig.view()
    await rig.call("write_file", path="~/live.txt", content="live\n")
    put(rig.workspace / "later.txt", "later\n")
    assert await rig.says("cat ~/live.txt later.txt", view) == "live\nlater"
    assert (await rig.place.run_check("test -f later.txt", view.tree)).passed
    assert (await rig.call("read_file", path=str(rig.home.settings))).outcome == "denied"


async def test_odd_paths_are_results_and_not_crashes(rig):
    (rig.workspace / "loop").symlink_to("loop")
    for path, outcome in (("loop", "error"), ("a\0b", "invalid"), ("x" * 5000, "error"), ("/run/absent", "error")):
        assert (await rig.call("read_file", path=path)).outcome == outcome, path


async def test_a_command_cannot_spoil_the_sandbox_for_the_next(rig):
    assert (await rig.shell(f"mv -T {rig.root} {rig.root}.moved")).outcome == "error"
    await rig.shell("chmod 0 /tmp")
    assert await rig.says("pwd -P; touch /tmp/a") == str(rig.workspace)
