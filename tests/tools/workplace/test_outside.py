import asyncio
import subprocess

import pytest

from tests.support.rig import KEY, MACHINES, put, until
from workbench.core.messages import ToolCall


async def let_out(rig, tool="shell", role="executor", **arguments):
    if not rig.opened:
        await rig.open()
    return await rig.place.run_tool(role, ToolCall(id="c", name=tool, arguments=arguments), None, outside=True)


async def test_a_granted_push_reaches_the_remote_and_the_next_call_is_confined_again(rig):
    remote = rig.user / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    put(rig.user / ".git-credentials", "dummy-credential\n")
    put(remote / "hooks/pre-receive", "#!/bin/sh\ngrep -q dummy-credential ~/.git-credentials\n").chmod(0o755)
    await rig.says("git init -q && git -c user.name=A -c user.email=a@example.invalid commit -q --allow-empty -m one")
    push = f"git push -q {remote} HEAD:refs/heads/"
    assert (await rig.shell(f"{push}before")).outcome == "error"
    assert (await let_out(rig, command=f"{push}granted")).outcome == "ok"
    assert (await rig.shell(f"{push}after")).outcome == "error"
    assert {ref.name: ref.read_text().strip() for ref in (remote / "refs/heads").iterdir()} == {
        "granted": await rig.says("git rev-parse HEAD")
    }


@pytest.mark.parametrize("machine", MACHINES)
async def test_a_granted_call_has_the_home_and_the_ssh_agent_but_no_key(rig, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", str(rig.root / "agent"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    rig.environment["SMUGGLED"] = KEY
    command = 'echo "$HOME,$SSH_AUTH_SOCK,$ANTHROPIC_API_KEY,$SMUGGLED"'
    assert (await let_out(rig, command=command)).text == f"{rig.user},{rig.root / 'agent'},,"
    assert await rig.says(command) == f"{rig.user},,,"


async def test_a_granted_call_is_ended_by_its_timeout_and_by_stop(rig):
    command = f"(env -i setsid {rig.nap} &); {rig.nap}"
    assert (await let_out(rig, command=command, timeout=0.5)).outcome == "timeout"
    assert rig.nappers() == []
    call = asyncio.create_task(let_out(rig, command=command))
    await until(lambda: len(rig.nappers()) == 2)
    call.cancel()
    await asyncio.wait([call])
    assert rig.nappers() == []


async def test_a_granted_process_writes_outside_and_the_next_worker_ends_it(rig):
    await let_out(rig, "start_process", command=f"echo up | tee ~/mark; {rig.nap}")
    await until(rig.nappers)
    assert (rig.user / "mark").read_text() == "up\n"
    await rig.open()
    assert rig.nappers() == []


async def test_a_grant_means_nothing_to_the_auditor_or_a_file_tool(rig):
    assert (await let_out(rig, role="auditor", command="touch ~/mark")).outcome == "error"
    assert (await let_out(rig, "write_file", path="~/mark", content="")).outcome == "denied"
    assert not (rig.user / "mark").exists()


async def test_checks_are_not_reused_across_a_granted_call(rig):
    before = await (await rig.open()).surroundings()
    await let_out(rig, command="touch ~/installed")
    assert await rig.place.surroundings() != before
