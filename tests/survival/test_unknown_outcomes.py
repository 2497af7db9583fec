import psutil

from tests.support.runs import Round, Script, events, shell, until
from tests.survival.processes import alive, die_at, family, kill, service, worker


def test_under_full_autonomy_orphans_end_first_and_the_model_is_told_with_the_diff(desk):
    endless = "echo half > a.txt; while :; do echo more >> ticks; sleep 0.01; done"
    run = desk.start(Script(Round([shell(endless)])), sandbox=False)
    until((desk.workspace / "ticks").exists)
    keeper = psutil.Process(worker(run)).children()[0]
    orphan = keeper.children()[0].pid
    try:
        kill(worker(run), keeper.pid)  # nothing is left that would end the command
        assert run.wait().status == "verified"
        assert not alive(orphan)
    finally:
        kill(*filter(alive, [orphan]))

    [call] = [event for event in events(run, "tool_finished") if event.outcome == "unknown"]
    assert [change.path for change in call.changes] == ["a.txt", "ticks"]
    assert call.tree == run.state().tree  # it wrote no more after its files were looked at
    [told] = desk.seen("executor")[-1].results
    assert "Outcome unknown: the worker died during this call." in told and "\n+half\n" in told
    assert [event.role for event in events(run, "turn_started")].count("executor") == 1


def test_otherwise_the_run_waits_for_a_person_and_then_goes_on_without_repeating_the_call(desk):
    die_at(desk, "ran")
    run = desk.start(Script(Round([shell("echo once >> a.txt")])), autonomy="guarded")

    summary = run.wait()
    assert (summary.status, summary.reason) == ("waiting", "unknown_effect")
    assert "echo once >> a.txt" in summary.detail
    assert "\n+once" in events(run, "tool_finished")[-1].text
    assert len(desk.seen("executor")) == 1

    run.resume()
    assert run.wait().status == "verified"
    assert (desk.workspace / "a.txt").read_text() == "once\n"


def test_a_call_that_only_reads_is_run_again_and_asks_nobody(desk):
    (desk.workspace / "a.txt").write_text("the content\n")
    deaths = die_at(desk, "ran")
    run = desk.start(Script(Round([("read_file", {"path": "a.txt"})])), autonomy="guarded")

    assert (run.wait().status, deaths.read_text()) == ("verified", "")
    [result] = desk.seen("executor")[-1].results
    assert "the content" in result


def test_stopping_a_crashed_run_ends_the_background_process_that_it_left(desk):
    start = ("start_process", {"command": "touch begun; exec sleep 600"})
    run = desk.start(Script(Round([start]), [("ask_user", {"question": "More?"})]), sandbox=False)
    assert run.wait().reason == "question"
    pid, orphan = worker(run), next(p for p in family(worker(run)) if psutil.Process(p).name() == "sleep")
    keeper = psutil.Process(orphan).ppid()
    try:
        kill(service(desk), pid, keeper)
        assert alive(orphan)
        run.stop()
        assert not alive(orphan)
    finally:
        kill(*filter(alive, [orphan]))
