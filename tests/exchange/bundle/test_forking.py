import json
from dataclasses import replace

import pytest

from tests.exchange.bundle import making as m
from tests.support.runs import Round, Script, events, write
from workbench.client import ModelSpec
from workbench.client.exchanging.bundles import open_bundle, write_bundle
from workbench.client.forks import contests, transfers
from workbench.client.forks.forking import ForkSpec
from workbench.client.history.bisecting import bisect
from workbench.client.lasting.memory import Memories
from workbench.core.actions import OpenGate
from workbench.core.commands import Resume
from workbench.core.config import SandboxConfig
from workbench.core.decide import decide
from workbench.core.errors import BadInput
from workbench.core.replay import replay


def notes(fork):
    return "\n".join(events(fork, "run_forked")[-1].notes)


def changed(desk, made, change):
    change(files := m.members(made.path))
    return open_bundle(desk.workbench.link, m.zipped(desk.root / "changed.workbench", files))


def test_a_fork_takes_no_power_from_a_bundle_and_says_so(desk, made):
    powers = {
        "sandbox": {"enabled": False, "writable": ["/srv"], "workdir": "/usr"},
        "mcp_files": [{"path": "/srv/mcp.json", "digest": ""}],
        "plugins": {"secrets": False},
        "search": {"service": "brave", "url": "http://search.invalid"},
        "environment": {"BASH_ENV": "/srv/x"},
        "copy_of": str(desk.workspace),
        "trial": {"experiment": "e", "task": "t"},
    }
    fork = changed(desk, made, lambda files: m.set_config(files, **powers)).fork(ForkSpec(into=desk.root / "fork"))
    config = fork.state().config
    assert (config.sandbox, config.autonomy) == (SandboxConfig(), "guarded")
    assert [rule.pattern for rule in config.rules] == ["rm *"]
    assert not (config.mcp_files or config.plugins or config.search or config.copy_of or config.trial)
    assert {model.base_url for model in config.models.all()} == {None}
    assert config.environment["HOME"] == desk.environ["HOME"] and "BASH_ENV" not in config.environment
    for said in ("no sandbox", "/srv;", "full", "curl *", "mcp.json", "secrets", "search.invalid", made.url):
        assert said in notes(fork)
    assert fork.summary().reason == "paused"


def test_a_fork_has_the_files_but_no_secret_and_no_git_hook(desk, made):
    fork = open_bundle(desk.workbench.link, made.path).fork()
    folder = desk.root / "user" / "my project-fork"
    assert (folder / "b.txt").read_text() == "marmalade\n" and (folder / "link").readlink() == folder / "settings.py"
    assert not (folder / ".env").exists() and ".env is missing" in notes(fork)
    settings = (folder / ".git/config").read_text()
    assert "repositoryformatversion" in settings and "hello" not in settings and not (folder / ".git/hooks").exists()


def test_trust_keeps_the_settings_and_names_them(desk, made):
    run = open_bundle(desk.workbench.link, made.path)
    printed = desk.cli_json("fork", run.id, "--into", desk.root / "mine", "--trust")
    config = desk.workbench.run(printed["id"]).state().config
    assert (config.sandbox.enabled, config.autonomy, config.models.executor.base_url) == (False, "full", made.url)
    assert printed["notes"][0].startswith("Kept, since you trust the bundle: no sandbox")
    assert (desk.root / "mine/.git/hooks/pre-commit").exists()


def test_the_server_that_this_machine_uses_too_is_kept(desk, made):
    desk.workbench.link.environ["OPENAI_BASE_URL"] = made.url
    fork = open_bundle(desk.workbench.link, made.path).fork()
    assert fork.state().config.models.executor.base_url == made.url and "your key" not in notes(fork)


def test_forking_a_fork_at_an_event_of_the_bundle_brings_no_power_back(desk, made):
    first = open_bundle(desk.workbench.link, made.path).fork()
    second = first.fork(ForkSpec(at=20))
    third = second.fork(ForkSpec(at=10))
    assert third.state().config.sandbox.enabled and third.state().config.models.executor.base_url is None
    with pytest.raises(BadInput, match="another machine"):
        transfers.rewind(first, 20)
    assert first.fork().state().config.copy_of == first.state().config.workspace


def test_an_agent_command_is_not_taken_without_trust(desk, made):
    agent = {"name": "acp:their-program", "abilities": {"gate": "all"}}
    model = {"provider": "agent", "name": agent["name"], "agent": agent}
    models = dict.fromkeys(("manager", "executor", "auditor", "fallback"), model)
    run = changed(desk, made, lambda files: m.set_config(files, models=models))
    with pytest.raises(BadInput, match="a command, which would run here: acp:their-program"):
        run.fork()
    fork = run.fork(ForkSpec(model=ModelSpec("openai-chat:mine")))
    assert "their-program" not in json.dumps(fork.state().config.model_dump(mode="json"))


def test_the_folder_that_a_bundle_names_is_neither_read_nor_changed(desk, made):
    (desk.workspace / "node_modules").mkdir()
    (desk.workspace / "node_modules/private").write_text("mine")
    run = changed(desk, made, lambda files: m.set_config(files, workspace=str(desk.workspace), copy_of=str(desk.root)))
    for touch in (lambda: transfers.rewind(run, 9), lambda: transfers.apply(run), lambda: bisect(run, "true")):
        with pytest.raises(BadInput, match="Fork it"):
            touch()
    with pytest.raises(BadInput, match="Fork it"):
        contests.start(desk.workbench, run, 2)
    run.fork(ForkSpec(into=desk.root / "fork"))
    assert not (desk.root / "fork/node_modules").exists() and len(list(desk.workspace.rglob("*"))) == 2


def test_a_git_pointer_brings_in_no_repository_of_this_machine(desk, made):
    def point(files):
        pointer = f"gitdir: {desk.workspace}\n".encode()
        m.set_snapshot(files, m.add_tree(files, [".git", "file", 0o644, len(pointer), m.add_object(files, pointer)]))

    run = changed(desk, made, point)
    at = run.log.after(0, 1, kinds=["snapshot_taken"])[0].seq
    fork = run.fork(ForkSpec(at=at, into=desk.root / "fork"))
    assert list((desk.root / "fork").iterdir()) == [] and "outside the bundle" in notes(fork)


def test_a_pending_call_is_judged_here_whatever_the_bundle_says_of_it(desk, made):
    def prejudge(lines):
        place = next(n for n, line in enumerate(lines) if line["kind"] == "model_replied" and "cat .env" in str(line))
        del lines[place + 1 :]
        lines[-1]["event"]["blocks"][-1].update(arguments={"command": "git push"}, agent={"stage": "unasked"})
        rules = {"rules": [{"effect": "allow", "pattern": "git *", "scope": "user"}]}
        for kind, event in (("call_guarded", {"index": 0, "effect": "allow"}), ("rules_read", rules)):
            lines.append(lines[-1] | {"seq": len(lines) + 1, "kind": kind, "version": 1, "event": event})

    state = changed(desk, made, lambda files: m.edit_events(files, prejudge)).fork().state()
    action = decide(replace(state, hold=None))
    assert isinstance(action, OpenGate) and action.gate.subject == "git push"


def test_a_bundle_teaches_the_memory_nothing(desk, made):
    open_bundle(desk.workbench.link, made.path)
    assert Memories(desk.workbench).waiting() == 0


async def test_a_fork_goes_on_in_the_middle_of_a_turn_even_at_the_old_path(desk, there):
    script = Script(Round([write("a.txt"), write("b.txt")], check="test -f a.txt -a -f b.txt"))
    run = await there.play(script, breakpoints=["tool:write_file"])
    write_bundle(run, desk.root / "paused.workbench")
    asked = len(there.server.requests)
    model = ModelSpec(base_url=desk.serve(script).base_url("openai-chat"))
    opened = open_bundle(desk.workbench.link, desk.root / "paused.workbench")
    fork = await desk.go_on(opened.fork(ForkSpec(into=there.workspace, model=model)), Resume())
    assert fork.summary().status == "verified" and (there.workspace / "b.txt").exists()
    assert len(there.server.requests) == asked and replay(fork.log.records()).diverged_at is None
