import subprocess
from decimal import Decimal

import pytest

from tests.support.model_server import Say
from tests.support.runs import Round, Script, ask, events, shell, write
from workbench.client import ModelSpec
from workbench.client.forks.forking import ForkSpec
from workbench.client.history.comparing import compare
from workbench.core import commands as c
from workbench.core.errors import BadInput
from workbench.core.money import Price
from workbench.core.plan_edits import AddNode


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def result_of(run, tool, place=0):
    return [record.seq for record in run.log.records(kinds=["tool_finished"]) if record.event.tool == tool][place]


async def test_a_fork_at_every_event_has_the_files_of_that_moment_and_finishes_as_its_parent_did(desk):
    (desk.workspace / "old").write_bytes(b"caf\xe9\r\n")
    steps = [Say(calls=[write("a"), shell("echo once >> log; mv old new")]), shell("echo twice >> log")]
    script = Script(Round(steps, check="test -f a", looks=[]))
    script.closing.looks = []
    parent = await desk.play(script, checks=["test -f a"])
    final, log = files(desk.workspace), list(parent.log.records())
    moments = {
        0: {"old": b"caf\xe9\r\n"},
        result_of(parent, "write_file"): {"old": b"caf\xe9\r\n", "a": b"x\n"},
        result_of(parent, "shell"): {"new": b"caf\xe9\r\n", "a": b"x\n", "log": b"once\n"},
        result_of(parent, "shell", 1): final,
    }
    for record in log:
        folder = desk.root / f"fork {record.seq}"
        fork = parent.fork(ForkSpec(at=record.seq, into=folder))
        summary = fork.summary()
        assert (summary.status, summary.reason, summary.parent) == ("waiting", "paused", parent.id)
        assert files(folder) == moments[max(seq for seq in moments if seq <= record.seq)]
        assert list(fork.log.records(through=summary.forked_at)) == log[: summary.forked_at]
        if not record.more:  # the earlier events of its commit give this very fork
            await desk.go_on(fork, c.Resume())
            assert (fork.summary().status, files(folder)) == ("verified", final), record
            assert fork.debugger.replay().diverged_at is None
            assert not any(taken.changed for taken in events(fork, "snapshot_taken"))
    assert desk.server.refused == []
    assert (files(desk.workspace), list(parent.log.records())) == (final, log)


@pytest.mark.parametrize("sandbox", [True, False])
async def test_paths_from_the_history_lead_into_the_fork_and_never_to_the_parent(desk, sandbox):
    old = str(desk.workspace)
    escaped = old.replace(" ", "\\ ")
    steps = [shell("pwd"), write(f"{old}/a"), shell(f"touch \"{old}/b\" '{old}/c' {escaped}/d")]
    script = Script(Round(steps, check=f"test -f '{old}/d'"))
    parent = await desk.play(script, breakpoints=["tool:write_file"], sandbox=sandbox)
    folder = desk.root / "my project's $fork"
    fork = await desk.go_on(parent.fork(ForkSpec(into=folder)), c.Resume())
    assert (fork.summary().status, sorted(files(folder)), files(desk.workspace)) == ("verified", [*"abcd"], {})
    assert "The workspace has moved" in desk.seen("executor")[-1].text
    assert parent.summary().reason == "breakpoint"


async def test_a_commit_in_a_fork_of_a_linked_worktree_leaves_the_parent_alone(desk):
    def git(*words, cwd):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout

    main = desk.root / "main"
    git("init", str(main), cwd=desk.root)
    git("commit", "--allow-empty", "-m", "first", cwd=main)
    git("worktree", "add", "-b", "work", str(desk.workspace), cwd=main)
    parent = await desk.play(Script(Round([write("a")])), breakpoints=["role:executor"])
    fork = parent.fork(ForkSpec(into=desk.root / "fork"))
    git("commit", "--allow-empty", "-m", "second", cwd=desk.root / "fork")
    assert git("log", "--format=%s", cwd=desk.workspace) == "first\n"
    assert fork.state().config.breakpoints == ()


async def test_a_fork_takes_another_model_prompt_plan_guidance_and_result_and_counts_its_spend_apart(desk):
    price = Price(input=Decimal(1), output=Decimal(1), cached=Decimal(1))
    script = Script(Round([shell("echo REAL-$((40+2))"), write("a")]), Round([write("b")], node="n2"))
    parent = await desk.play(script, model=ModelSpec(price=price), breakpoints=["tool:write_file"])
    spec = ForkSpec(
        at=result_of(parent, "shell"),
        roles={"executor": ModelSpec("openai-chat:other", price=price)},
        prompts={"executor": "You are terse."},
        guidance=["Use tabs."],
        plan_edits=[AddNode(title="Write the changelog")],
        result="INVENTED",
    )
    fork, before = parent.fork(spec), len(desk.server.requests)
    assert fork.summary().usage.usd == 0
    summary = (await desk.go_on(fork, c.Resume())).summary()
    assert (summary.status, summary.workspace) == ("verified", f"{desk.workspace}-fork")
    request = desk.server.requests[before]
    assert request.body["model"] == "other" and request.body["messages"][0]["content"].startswith("You are terse.\n")
    assert "Use tabs." in request.text and "INVENTED" in request.text and "REAL-42" not in request.text
    assert "Write the changelog" in desk.seen("manager")[-1].text
    bills = [(record.seq, record.event.nano_usd) for record in fork.log.records(kinds=["model_replied"])]
    assert summary.inherited_usage.usd == sum(usd for seq, usd in bills if seq <= summary.forked_at) / 1e9 > 0
    assert summary.usage.usd == sum(usd for seq, usd in bills if seq > summary.forked_at) / 1e9 > 0

    found = compare(parent, fork)
    assert (found.parted_at, [change.path for change in found.changes]) == (spec.at, ["a", "b"])
    assert (len(found.left.verdicts), len(found.right.verdicts)) == (0, 3)
    assert found.right.nano_usd == round(summary.usage.usd * 1e9)
    desk.workbench.delete(parent.id)
    grandchild = fork.fork(ForkSpec(at=spec.at - 1, into=desk.root / "third"))
    assert compare(fork, grandchild).parted_at == spec.at - 1


async def test_a_fork_inherits_no_approval_and_names_what_it_cannot_undo(desk):
    parent = await desk.play(Script(Round([shell("git push")]), ask("Which?")), autonomy="guarded")
    await desk.go_on(parent, c.Approve(outside=False))
    approved = next(parent.log.records(kinds=["gate_answered"])).seq
    fork = await desk.go_on(parent.fork(ForkSpec(at=approved)), c.Resume())
    assert fork.summary().reason == "gate"
    assert "Not undone: shell git push" in events(fork, "run_forked")[0].notes

    asking = await desk.go_on(parent.fork(), c.Resume())
    assert (asking.summary().reason, asking.summary().detail) == ("question", "Which?")


async def test_a_wrong_fork_is_refused_and_leaves_nothing(desk):
    parent = await desk.play(Script(Round([write("a")])), breakpoints=["tool:report"])
    full = desk.root / "full"
    full.mkdir()
    (full / "mine").write_text("mine")
    before = sorted(desk.root.iterdir())
    for spec, cause in (
        (ForkSpec(into=full), "not an empty folder"),
        (ForkSpec(into=desk.workspace / "inside"), "overlaps"),
        (ForkSpec(into=desk.home.root / "inside"), "overlaps"),
        (ForkSpec(at=10_000), "no event 10000"),
        (ForkSpec(at=0), "no event 0"),
        (ForkSpec(at=3, result="text"), "before the model sees it"),
        (ForkSpec(model=ModelSpec("nonesuch:m")), "nonesuch"),
        (ForkSpec(caps=c.Caps(max_nano_usd=5)), "price .* is unknown"),
    ):
        with pytest.raises(BadInput, match=cause):
            parent.fork(spec)
    assert (sorted(desk.root.iterdir()), files(full), len(desk.workbench.runs())) == (before, {"mine": b"mine"}, 1)
