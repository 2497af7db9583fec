import pytest

from tests.support.rig import KEY, MACHINES, put, until


@pytest.mark.parametrize(("machine", "network"), [*((machine, True) for machine in MACHINES), ("overlays", False)])
async def test_every_role_and_check_reaches_a_background_server(rig, network):
    put(rig.workspace / "page.txt", "served")
    await rig.open(network=network)
    fetch = await rig.serve()
    assert await rig.says(fetch) == await rig.says(fetch, await rig.view()) == "served"
    assert (await rig.check(fetch)).output == "served\n"
    assert (await rig.call("stop_process", id="p1")).text.startswith("Process p1 was stopped.")
    assert (await rig.check(fetch)).outcome == "failed"


async def test_each_reader_gets_what_is_new_to_it(rig):
    await rig.says("mkfifo /tmp/go")
    text = (await rig.call("start_process", command=f"echo one; cat /tmp/go; {rig.nap}")).text
    if "one" not in text:
        text = (await rig.call("read_process", id="p1", wait=60)).text
    assert text == "Process p1 is running. New output:\none"
    assert (await rig.call("read_process", id=1)).text == "Process p1 is running. No new output."
    await rig.says("echo two > /tmp/go")
    assert (await rig.call("read_process", id="p1", wait=60)).text.endswith("output:\ntwo")
    assert (await rig.call("read_process", await rig.view(), id="p1")).text.endswith("output:\none\ntwo")


async def test_a_process_that_fails_says_how(rig):
    text = (await rig.call("start_process", command="echo no port; exit 4")).text
    await until(lambda: not rig.place.background())
    text += (await rig.call("read_process", id="p1")).text
    assert "ended with exit code 4" in text and text.count("no port") == 1


@pytest.mark.parametrize("machine", ["overlays", "sandbox off"])
async def test_a_daemon_runs_on_until_the_workplace_closes(rig):
    await rig.open()
    quiet = await rig.place.surroundings()
    await rig.call("start_process", command=f"echo up; setsid {rig.nap} & # {KEY}")
    await until(rig.nappers)
    line = f"p1 is running: echo up; setsid {rig.nap} & # [key hidden]"
    assert rig.place.background() == [line] == [(await rig.call("read_process")).text]
    assert await rig.place.surroundings() != quiet
    await rig.place.close()
    assert rig.nappers() == [] and rig.place.background() == []


async def test_after_a_restart_a_process_is_gone_and_its_id_is_not_reused(rig):
    await rig.call("start_process", command=f"echo up; {rig.nap}")
    await rig.open()
    assert "p1 is gone" in (await rig.call("read_process", id="p1")).text
    assert (await rig.call("read_process", id="p2")).outcome == "invalid"
    assert (await rig.call("start_process", command="true")).text.startswith("Process p2 ")


async def test_only_so_many_processes_run_at_once(rig, monkeypatch):
    monkeypatch.setattr("workbench.tools.background.MOST_RUNNING", 1)
    await rig.call("start_process", command=f"echo up; {rig.nap}")
    refused = await rig.call("start_process", command="true")
    assert refused.outcome == "error" and "p1 is running" in refused.text
