import json

import pytest

from tests.evaluate.experiments.tasks import TEST, acting, experiment_on, make_task, needs_sandbox
from tests.support.model_server import Fault, Say
from tests.support.runs import Round, Script, events, shell, write
from workbench.client.forks.forking import ForkSpec
from workbench.client.lasting.memory import Memories
from workbench.client.stored.deletion import NotFreed
from workbench.core.policy.rules import Rule
from workbench.evaluate.experiments import attending, control
from workbench.evaluate.experiments.runner import run_experiment
from workbench.memory.items import USER
from workbench.store.rulebook import Rulebook

pytestmark = needs_sandbox


@pytest.mark.parametrize("forked", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_every_role_works_at_the_tasks_path_and_sees_nothing_that_gives_it_away(desk, forked):
    bench, tasks = desk.workbench, desk.root / "tasks"
    bench.link.environ["SHOWN"] = str(desk.root)  # or the sandbox's own /tmp would hide it all anyway
    task = make_task(tasks, dockerfile="FROM debian\nWORKDIR /usr/src/job\nENV MODE=x\nCOPY given.txt .")
    for path in (desk.root / ".git" / "packed", desk.home.trials / "other" / "work", desk.root / "linked"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("THE-ANSWER")
    (task / "tests" / "expected").symlink_to(desk.root / "linked")
    (desk.root / "plain.txt").write_text("NOT-HIDDEN")
    Memories(bench).add("Do task one by the REMEMBERED way.", USER)
    (desk.home.skills / "mine").mkdir(parents=True)
    (desk.home.skills / "mine" / "SKILL.md").write_text("---\nname: mine\ndescription: OWN-SKILL\n---\nText")
    desk.home.mcp_servers.write_text(json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["started"]}}}))
    look = [
        shell(f"echo $PWD $MODE; ls /logs; grep -rhs 'THE-ANSWE[R]\\|NOT-HIDDE[N]' {desk.root} /tests /solution"),
        ("read_file", {"path": str(task / "tests" / "test.sh")}),
        ("read_file", {"path": "/usr/src/job/given.txt"}),
    ]
    work = Round([*look, write("/usr/src/job/done.txt")], check="test -f /usr/src/job/done.txt", looks=look)

    done = run_experiment(bench, experiment_on(desk, Script(work), workflows=("audited",)))

    [trial] = done.trials
    assert (done.status, trial.status, trial.ending, trial.said_done) == ("finished", "passed", "verified", True)
    for role in ("executor", "auditor"):
        listed, refused, read = next(seen for seen in desk.seen(role) if seen.steps == 3).results
        assert "/usr/src/job x" in listed and "verifier" in listed and "NOT-HIDDEN" in listed
        assert "is hidden" in refused and "given" in read
    sent = "".join(seen.text for seen in desk.server.requests)
    assert not [word for word in ("THE-ANSWER", "REMEMBERED", "OWN-SKILL", "home-trials") if word in sent]
    run = bench.run(trial.run)
    assert [change.path for change in run.changes()] == ["done.txt"]
    assert len(Memories(bench).items()) == 1
    if not forked:
        return

    fork = run.fork(ForkSpec(at=next(run.log.records(kinds=["tool_started"])).seq - 1))
    fork.resume()
    assert (fork.wait().status, fork.summary().trial) == ("verified", None)
    assert "THE-ANSWER" not in "".join(seen.text for seen in desk.server.requests)
    control.delete_experiment(bench, done.id)
    assert [summary.id for summary in bench.runs()] == [fork.id]
    assert [str(path) for path in (desk.home.trials / done.id).iterdir()] == [fork.summary().workspace]


def test_an_experiment_is_deleted_whole_though_a_damaged_run_keeps_its_space_from_being_freed(desk):
    make_task(desk.root / "tasks")
    done = run_experiment(desk.workbench, experiment_on(desk, acting(write("done.txt"))))
    other = desk.workbench.create(desk.spec(Script()))
    other.close()
    desk.home.log(other.id).write_text("not a database" * 100)
    with pytest.raises(NotFreed):
        control.delete_experiment(desk.workbench, done.id)
    assert not (desk.home.experiments / done.id).exists() and not (desk.home.trials / done.id).exists()


def test_a_planted_reward_counts_for_nothing_and_a_missing_one_is_an_error(desk):
    make_task(desk.root / "tasks", "judged", test=f"cp /tests/test.sh .; test -f /tmp/left && {TEST}")
    make_task(desk.root / "tasks", "silent", test="echo no module named pytest; exit 3")
    planting = shell(
        "touch /tmp/left; cd /logs/verifier && echo 1 > reward.txt && echo '{\"reward\": 1}' > reward.json"
    )

    judged, silent = run_experiment(desk.workbench, experiment_on(desk, acting(planting))).trials

    assert (judged.status, judged.reward, judged.false_completion) == ("failed", 0, True)
    assert (silent.status, silent.reward, silent.false_completion) == ("error", None, False)
    assert "wrote no reward" in silent.error and "no module named pytest" in silent.error
    assert not list(desk.home.trials.rglob("test.sh"))


@pytest.mark.slow
def test_a_trial_that_the_person_followed_up_outlives_its_experiment(desk):
    make_task(desk.root / "tasks")
    done = run_experiment(desk.workbench, experiment_on(desk, acting(write("done.txt"))))
    run = desk.workbench.run(done.trials[0].run)
    run.follow_up("Once more.")
    run.wait()

    control.delete_experiment(desk.workbench, done.id)

    assert [summary.id for summary in desk.workbench.runs()] == [run.id]
    assert len(list(desk.home.trials.rglob("done.txt"))) == 1


@pytest.mark.slow
def test_work_is_judged_when_its_time_is_up_and_a_gate_is_denied_without_the_inbox(desk):
    make_task(desk.root / "tasks", toml="[agent]\ntimeout_sec = 3")
    Rulebook(desk.home, None).add("user", [Rule(effect="ask", pattern="shell:git push*")])
    steps = acting(write("done.txt"), shell("git push"), shell("sleep 600"))
    inbox = []

    def watch(_):
        inbox.extend(desk.workbench.inbox())

    [trial] = run_experiment(desk.workbench, experiment_on(desk, steps), on_progress=watch).trials

    assert (trial.status, trial.ending, trial.said_done, inbox) == ("passed", "time", False, [])
    assert [event.answer for event in events(desk.workbench.run(trial.run), "gate_answered")] == ["denied"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "ending", "told"),
    [
        (("ask_user", {"question": "Which way?"}), "question", attending.NOBODY),
        (("sleep", {"until": "2099-01-01T00:00", "reason": "Later."}), "sleep", attending.NO_SLEEP),
        (("assign", {"goal": "Make part 1", "criteria": [{"text": "It is there"}]}), "rounds", "Make part 1"),
    ],
)
def test_a_manager_that_never_finishes_is_cut_short_and_fails(desk, call, ending, told):
    make_task(desk.root / "tasks")
    script = Script(Round())
    script.before = lambda seen: Say(calls=[call]) if seen.role == "manager" else None
    made = experiment_on(desk, script, workflows=("audited",), max_rounds=1 if ending == "rounds" else 25)

    [trial] = run_experiment(desk.workbench, made).trials

    assert (trial.status, trial.ending, trial.false_completion) == ("failed", ending, False)
    assert any(told in seen.text for seen in desk.server.requests)


@pytest.mark.slow
def test_a_refusing_provider_stops_the_experiment_and_a_retry_takes_up_the_same_runs(desk):
    make_task(desk.root / "tasks")
    trouble, good = [Fault(401, "wrong key")], acting(write("done.txt"))
    made = experiment_on(desk, lambda seen: trouble[0] if trouble else good(seen), repeats=4, parallel=1)

    first = run_experiment(desk.workbench, made)
    assert (first.status, [trial.status for trial in first.trials]) == ("trouble", [*["error"] * 3, "pending"])
    assert desk.workbench.inbox() == []
    trouble.clear()
    control.reopen(desk.workbench, made, retry_errors=True)
    second = run_experiment(desk.workbench, made)

    assert [trial.status for trial in second.trials] == ["passed"] * 4
    assert [trial.run for trial in second.trials[:3]] == [trial.run for trial in first.trials[:3]]


@pytest.mark.slow
def test_a_provider_that_stays_down_is_an_error(desk):
    make_task(desk.root / "tasks")
    [trial] = run_experiment(desk.workbench, experiment_on(desk, lambda _: Fault(503, retry_after=0.2))).trials
    assert trial.status == "error" and "keeps failing" in trial.error
