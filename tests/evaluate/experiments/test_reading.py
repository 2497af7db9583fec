import pytest

from tests.evaluate.experiments.tasks import make_task
from workbench.core.errors import BadInput
from workbench.evaluate.experiments import files
from workbench.evaluate.experiments.dockerfile import read_dockerfile
from workbench.evaluate.experiments.tasks import read_task, read_tasks
from workbench.evaluate.experiments.variables import obstacle, variables
from workbench.evaluate.experiments.verifier import NoReward, read_reward


def test_a_task_is_read_as_people_save_it(tmp_path):
    toml = """version = "1.0"
[metadata]
tags = ["x"]
[verifier]
timeout_sec = 30
network_mode = "public"
[agent]
timeout_sec = 90.0
[environment]
memory = "2G"
gpus = 0
mcp_servers = []
allow_internet = false
[environment.env]
MODE = "${MODE:-fast}"
"""
    dockerfile = (
        "# a comment\r\nfrom --platform=linux/amd64 ubuntu:24.04\r\nARG TOP=/srv\r\nWORKDIR $TOP\r\nWORKDIR job\r\n"
        'ENV A="two words" \\\r\n  PATH=/srv/job/bin:$PATH\r\nENV B old style\r\nCMD ["bash"]\r\nUSER root\r\n'
    )
    more = {"instruction.md": "<!-- a canary line -->\r\n\r\nFaites ça.\r\n".encode("utf-16")}
    make_task(tmp_path / "mes tâches", toml="\ufeff" + toml, dockerfile=dockerfile, more=more)
    [task] = read_tasks(tmp_path / "mes tâches", path="/bin")
    assert (task.name, task.instruction, task.workdir) == ("one", "Faites ça.", "/srv/job")
    assert (task.agent_seconds, task.verifier_seconds, task.network, task.verifier_network) == (90, 30, False, True)
    assert variables(task, {}) == {"A": "two words", "PATH": "/srv/job/bin:/bin", "B": "old style", "MODE": "fast"}


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"dockerfile": "FROM debian\nRUN apt-get update"}, "has RUN"),
        ({"dockerfile": "FROM debian\nUSER nobody"}, "has USER"),
        ({"dockerfile": "FROM somebody/tools:1"}, "builds on somebody/tools:1"),
        ({"dockerfile": "FROM debian\nCOPY --from=other /a /app/"}, "COPY --from"),
        ({"dockerfile": "FROM debian\nCOPY given.txt /etc/"}, "to /etc/, outside /app"),
        ({"dockerfile": "FROM debian\nWORKDIR /app/../etc"}, "works in /etc"),
        ({"toml": '[environment]\ndocker_image = "a/b:1"'}, "names the image a/b:1"),
        ({"toml": '[[steps]]\nname = "first"'}, "several steps"),
        ({"toml": '[verifier]\nenvironment_mode = "separate"'}, "container of its own"),
        ({"more": {"environment/docker-compose.yaml": "services: {}"}}, "compose file"),
    ],
)
def test_a_task_that_needs_an_image_says_why_and_points_to_harbor(tmp_path, given, why):
    task = read_task(make_task(tmp_path, **given))
    assert why in task.needs_image and "Harbor" in task.needs_image


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"toml": "[agent"}, "task.toml, line 1: this is not valid TOML"),
        ({"toml": "[agent]\ntimeout_sec = -1"}, "agent.timeout_sec"),
        ({"more": {"tests/test.sh": None}}, "test.sh is missing"),
        ({"more": {"instruction.md": " \n"}}, "instruction.md is empty"),
        ({"more": {"instruction.md": b"\0\1\2\3"}}, "not a text file"),
        ({"dockerfile": "FROM debian\nCOPY alone"}, "needs a source and a target"),
        ({"dockerfile": "FROM debian\nCOPY missing /app/"}, "copies missing"),
        ({"dockerfile": "FROM debian\nCOPY ../tests /app/"}, "copies ../tests"),
    ],
)
def test_a_broken_task_is_refused_with_its_cause(tmp_path, given, cause):
    with pytest.raises(BadInput, match=cause):
        files.digest(read_task(make_task(tmp_path, **given)))


def test_a_task_is_given_none_of_the_persons_secrets(tmp_path):
    task = read_task(make_task(tmp_path, toml='[verifier.env]\nJUDGE = "${OPENAI_API_KEY}"'))
    assert "is a secret" in obstacle(task, {"OPENAI_API_KEY": "sk-test-0123456789abcdefghij"})
    assert "is not set" in obstacle(task, {})


def test_files_are_copied_as_docker_would(tmp_path):
    dockerfile = 'FROM debian\nWORKDIR /app\nCOPY src/ lib\nCOPY *.txt data/\nCOPY --chmod=755 ["given.txt", "run me"]'
    more = {f"environment/{name}": "x" for name in ("src/a.py", "src/deep/b.py", "src/key.md", "b.txt")}
    task = read_task(make_task(tmp_path, dockerfile=dockerfile, more=more | {"environment/.dockerignore": "**/*.md"}))
    files.lay_out(task, made := tmp_path / "made")
    names = {path.relative_to(made).as_posix() for path in made.rglob("*") if path.is_file()}
    assert names == {"lib/a.py", "lib/deep/b.py", "data/b.txt", "data/given.txt", "run me"}
    assert (made / "run me").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    ("written", "reward"),
    [
        ({}, None),
        ({"txt": "0.5\n"}, 0.5),
        ({"json": '{"speed": 9, "reward": 1}'}, 1),
        ({"json": '{"a": 1, "b": 0}'}, 0.5),
        *(({"txt": text}, NoReward) for text in ("", "nan", "yes")),
        *(({"json": text}, NoReward) for text in ("{}", '{"reward": "1"}', "[1]")),
        ({"txt": "0", "json": '{"reward": 1}'}, NoReward),
    ],
)
def test_only_a_number_is_a_reward(tmp_path, written, reward):
    for suffix, text in written.items():
        (tmp_path / f"reward.{suffix}").write_text(text)
    if reward is NoReward:
        with pytest.raises(NoReward):
            read_reward(tmp_path)
    else:
        assert read_reward(tmp_path) == reward


def test_a_variable_that_doubles_itself_in_a_dockerfile_is_refused():
    with pytest.raises(ValueError, match="longer than the limit"):
        read_dockerfile("FROM debian\nENV A=aa\n" + "ENV A=$A$A\n" * 60, {})
