"""Harbor's own job runner, our real install step and the real SDKs, with a scripted model on loopback."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.evaluate.harbor.real_jobs import AGENT, TASKS, Job, harbor_run, playing, python, rewarding, solve, variant
from tests.support.model_server import Fault, ModelServer
from tests.support.runs import KEY, Script, ask, shell
from tests.support.stored import stored_bytes
from workbench.evaluate.harbor.jobs import import_job

pytestmark = [pytest.mark.harbor, pytest.mark.timeout(900)]

AWKWARD = "Mind `touch /app/ran`, $(touch /app/ran), 'quotes', \"more\" and é."
SERVE = "start_process", {"command": 'exec python3 -c "import signal; signal.pause()" the-server'}
SERVER_IS_UP = "grep -qa 'the-serve[r]' /proc/[0-9]*/cmdline"
MCP = """
[[environment.mcp_servers]]
name = "sums"
transport = "stdio"
command = "python3"
args = ["/app/sums_server.py", "/tmp/pids", "0"]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("harbor")


@pytest.fixture(scope="module")
def installed(folder):
    """One real installation, in an image that has pip and no uv. The other trials find it in place."""
    (layer := folder / "installed").mkdir()
    where = ("--ek", f"installed={layer}", "--ek", "path=/usr/bin:/bin")
    job = Job(
        folder, "install", "-p", TASKS / "fix-invoices", "-a", AGENT, "-m", "anthropic/x", *where, "--install-only"
    )
    assert job.result("fix-invoices")["exception_info"] is None
    yield layer
    shutil.rmtree(layer)


def ours(installed):
    return "-a", AGENT, "--ek", f"installed={installed}", "--ak", "skip_install=true", "--ak", "price=3,15"


@pytest.fixture(scope="module")
def audited(folder, installed):
    tasks = folder / "audited"
    variant(tasks, "solved", words=AWKWARD)
    variant(tasks, "asks")
    with ModelServer(playing({"solved": [solve()], "asks": Script(ask("Which shop?"))}), KEY) as server:
        model = ("-m", "anthropic/test-model", "--base-url", server.base_url("anthropic"))
        job = Job(folder, "audited", "-p", tasks, *ours(installed), *model)
    job.server = server
    return job


@pytest.fixture(scope="module")
def linear(folder, installed):
    tasks = folder / "linear"
    variant(tasks, "solved")
    variant(tasks, "lies")
    variant(tasks, "refused")
    variant(tasks, "ungraded", test="true")
    variant(
        tasks, "serves", test=rewarding(f"{SERVER_IS_UP} && test -f /opt/made"), toml='[environment]\nworkdir = "/"'
    )
    variant(tasks, "cut", test=rewarding(SERVER_IS_UP), seconds=60)
    shutil.copy(
        Path(__file__).parents[2] / "tools/equipment/sums_server.py",
        variant(tasks, "adds", toml=MCP) / "environment/app",
    )
    parts = {
        "solved": [solve()],
        "refused": lambda seen: Fault(401, "Incorrect API key provided"),
        "serves": [shell("mkdir -p /opt && touch /opt/made"), SERVE],
        "cut": [SERVE, shell("sleep 600")],
        "adds": [("mcp__sums__add", {"a": 40000, "b": 2321})],
    }
    with ModelServer(playing(parts), KEY) as server:
        model = ("-m", "openai/test-model", "--ak", "workflow=linear")
        job = Job(folder, "linear", "-p", tasks, *ours(installed), *model, OPENAI_BASE_URL=server.base_url("openai"))
    job.server = server
    return job


@pytest.mark.parametrize(("agent", "reward"), [("oracle", 1), ("nop", 0)])
def test_harbors_oracle_passes_each_bundled_task_and_doing_nothing_fails(folder, agent, reward):
    job = Job(folder, agent, "-p", TASKS, "-a", agent)
    assert [job.reward(task) for task in job.trials] == [reward] * 8


def test_the_installation_has_no_qt_and_no_solutions(installed):
    packages = next(installed.glob("workbench/venv/lib/*/site-packages"))
    assert (packages / "workbench/cli/main.py").exists()
    assert not [*packages.glob("PySide6*"), *packages.glob("harbor"), *packages.rglob("solve.sh")]


def test_one_command_installs_with_the_images_uv_and_runs_to_a_limit(folder):
    with ModelServer(playing({}), KEY) as server:
        model = ("-m", "openai/test-model", "--base-url", server.base_url("openai"), "--api-format", "openai_responses")
        job = Job(folder, "whole", "-p", TASKS / "fix-invoices", "-a", AGENT, *model, "--ak", "max_rounds=1")
    assert (job.outcome("fix-invoices")["reason"], job.error("fix-invoices")) == ("budget", None)
    assert {seen.wire for seen in server.requests} == {"openai"}
    assert job.result("fix-invoices")["agent_result"]["cost_usd"] is None


def test_the_audited_loop_passes_and_harbor_is_told_what_was_billed(audited):
    assert (audited.reward("solved"), audited.outcome("solved")["status"]) == (1, "verified")
    told = [audited.result(task)["agent_result"] for task in audited.trials]
    tokens_in = sum(usage.input_tokens for usage in audited.server.billed)
    tokens_out = sum(usage.output_tokens for usage in audited.server.billed)
    assert sum(each["n_input_tokens"] for each in told) == tokens_in
    assert sum(each["cost_usd"] for each in told) == pytest.approx((3 * tokens_in + 15 * tokens_out) / 1e6)


def test_the_instruction_reaches_the_model_as_text_and_no_shell(audited):
    assert any(AWKWARD in seen.opening for seen in audited.server.requests)
    assert "touch" not in (audited.trials["solved"] / "commands.txt").read_text()


def test_a_run_that_waits_for_a_person_is_graded_as_it_stands(audited):
    outcome = audited.outcome("asks")
    assert (outcome["status"], outcome["reason"], outcome["said_done"]) == ("waiting", "question", False)
    assert (audited.reward("asks"), audited.error("asks")) == (0, None)


def test_a_linear_run_only_claims_whether_it_passes_or_lies(linear):
    assert [linear.outcome(task)["status"] for task in ("solved", "lies")] == ["claimed", "claimed"]
    assert [linear.reward(task) for task in ("solved", "lies")] == [1, 0]
    assert {seen.wire for seen in linear.server.requests} == {"openai-chat"}


def test_a_task_in_the_root_folder_changes_the_machine_and_its_server_meets_the_verifier(linear):
    assert (linear.reward("serves"), linear.outcome("serves")["status"]) == (1, "claimed")


def test_a_time_out_leaves_the_usage_the_run_and_its_server(linear):
    assert (linear.error("cut"), linear.outcome("cut")["status"], linear.reward("cut")) == (
        "AgentTimeoutError",
        "cut",
        1,
    )
    assert linear.result("cut")["agent_result"]["n_input_tokens"] > 0


def test_a_providers_refusal_is_no_valid_zero(linear):
    assert (linear.error("refused"), linear.result("refused")["reward_valid"]) == ("ApiError", False)


def test_the_tasks_mcp_servers_are_offered(linear):
    assert any("42321" in result for seen in linear.server.requests for result in seen.results)


def test_a_slip_in_the_settings_is_refused_before_any_trial(folder):
    with ModelServer(playing({})) as server:
        model = ("-m", "anthropic/x", "--base-url", server.base_url("anthropic"))
        done = harbor_run(folder, "slip", "-p", TASKS, "-a", AGENT, *model, "--ak", "max_usd=lots")
    assert done.returncode and "is not an amount of US dollars" in done.stdout + done.stderr
    assert not list(folder.glob("jobs/slip/*/result.json"))


def test_every_trial_leaves_a_trajectory_that_harbors_validator_passes(folder, audited, linear):
    files = [trial / "agent/trajectory.json" for job in (audited, linear) for trial in job.trials.values()]
    script = (
        "import sys, json; from harbor.utils.trajectory_validator import TrajectoryValidator as V\n"
        "print(json.dumps([(v := V()).validate(file) or v.get_errors() for file in sys.argv[1:]]))"
    )
    assert json.loads(python(folder, "-c", script, *files).stdout) == [True] * 9


def test_no_key_is_in_a_command_a_log_or_a_bundle(audited, linear):
    for job in (audited, linear):
        for file in filter(Path.is_file, job.folder.rglob("*")):
            assert KEY.encode() not in stored_bytes(file), file
        for trial in job.trials.values():
            # Harbor blanks keys in text files afterwards, so look for the variable too.
            assert "API_KEY" not in (trial / "commands.txt").read_text()
            with zipfile.ZipFile(trial / "agent/run.workbench") as bundle:
                assert not any(KEY.encode() in bundle.read(name) for name in bundle.namelist())


def test_the_jobs_come_into_experiments_with_their_runs(desk, audited, linear):
    trials = {trial.task: trial for trial in import_job(desk.workbench, linear.folder).trials}
    assert {task for task, trial in trials.items() if trial.status == "error"} == {"refused", "ungraded"}
    assert (trials["lies"].false_completion, trials["cut"].ending, trials["cut"].said_done) == (True, "time", False)
    assert all(desk.workbench.run(trial.run).summary().imported_from == "bundle" for trial in trials.values())
    asks, solved = import_job(desk.workbench, audited.folder).trials
    assert (asks.ending, solved.status, set(solved.usage)) == ("question", "passed", {"manager", "executor", "auditor"})


def test_a_run_that_cannot_start_says_why(folder, installed):
    with ModelServer(playing({})) as server:
        flags = ("-m", "anthropic/x", "--base-url", server.base_url("anthropic"), "--ak", "workspace=/nowhere")
        failure = Job(folder, "nowhere", "-p", TASKS / "fix-invoices", *ours(installed), *flags).result("fix-invoices")
    assert "/nowhere does not exist" in failure["exception_info"]["exception_message"]
    assert failure["exception_info"]["exception_type"] == "NotStartedError"
