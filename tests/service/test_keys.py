import psutil

from tests.support.model_server import Say
from tests.support.runs import KEY, Round, Script, events, shell, until
from tests.support.stored import stored_bytes
from tests.survival.processes import family, service, worker
from workbench.client import Workbench
from workbench.core.commands import Attend

MENDED = "sk-mended-0123456789abcdefghij"


def with_the_mended_key(desk, run):
    return Workbench(desk.home, {**desk.environ, "OPENAI_API_KEY": MENDED}).run(run.id)


def test_a_lingering_worker_goes_on_with_a_mended_key(desk):
    spec = desk.spec(Script())
    desk.server.key = MENDED
    run = desk.workbench.start(spec)
    summary = run.wait()
    assert summary.reason == "provider" and "refused the key" in summary.detail and KEY not in summary.detail

    with_the_mended_key(desk, run).resume()

    assert run.wait().status == "verified"
    assert (len(events(run, "model_failed")), len(events(run, "worker_started"))) == (1, 1)


def test_a_key_that_is_handed_over_while_the_worker_starts_is_the_one_that_it_uses(desk):
    desk.cold()
    spec = desk.spec(Script())
    desk.server.key = MENDED
    run = desk.workbench.start(spec)
    [starting] = until(psutil.Process(service(desk)).children)
    starting.suspend()
    try:
        with_the_mended_key(desk, run).post(Attend())
    finally:
        starting.resume()

    assert (run.wait().status, events(run, "model_failed")) == ("verified", [])


def test_no_file_of_the_home_and_no_background_process_holds_the_key(desk):
    desk.cold()
    leaked = desk.root / "user" / "leaked"
    leaked.write_text(KEY)
    steps = [Say(f"The key is {KEY}.", calls=[shell(f"env; cat {leaked}; seq 100000; cat {leaked}")])]
    steps.append(("start_process", {"command": f"cat {leaked}; exec sleep 600"}))
    script = Script(Round(steps), [("ask_user", {"question": "Which key?"})])
    run = desk.start(script, goal=f"Use {KEY}.", sandbox=False)
    assert run.wait().reason == "question"
    assert "[key hidden]" in desk.seen("executor")[-1].results[0]

    processes = [psutil.Process(pid) for pid in family(service(desk))]
    assert worker(run) in [process.pid for process in processes] and len(processes) == 5  # with a spare keeper
    assert [process for process in processes if KEY in repr((process.environ(), process.cmdline()))] == []
    run.answer(f"Take {KEY}.")
    assert run.wait().reason == "question"
    files = [path for path in desk.home.root.rglob("*") if path.is_file()]
    assert desk.home.log(run.id) in files
    assert [path for path in files if KEY.encode() in stored_bytes(path)] == []
