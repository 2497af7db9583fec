import pytest

from tests.support.runs import Round, Script, events, shell, write
from workbench.client.exchanging.bundles import open_bundle, write_bundle
from workbench.client.forks.transfers import apply
from workbench.client.stored.relocating import relocate
from workbench.core.commands import Approve, Configure
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.store.rulebook import Rulebook


async def test_a_run_follows_its_renamed_folder_in_mid_turn_with_the_rules_that_forbid(desk, command):
    rules = [Rule(effect="deny", pattern="curl *"), Rule(effect="allow", pattern="make *")]
    Rulebook(desk.home, desk.workspace).add("project", rules)
    steps = [write(str(desk.workspace / "a.txt")), shell(f"touch '{desk.workspace}/b.txt'")]
    run = await desk.play(Script(Round(steps, check="test -f b.txt")), autonomy="ask")
    moved = desk.workspace.rename(desk.root / "déplacé")

    code, said = command("relocate", run.id, "déplacé")
    assert code == 0 and f"works in {moved}." in said and "keeps those that ask or deny" in said
    await desk.go_on(run, Approve())
    await desk.go_on(run, Configure(autonomy="full"))

    assert (run.summary().status, run.state().config.rules) == ("verified", (rules[0],))
    assert sorted(path.name for path in moved.iterdir()) == ["a.txt", "b.txt"] and not desk.workspace.exists()
    assert f"has moved from {desk.workspace} to {moved}" in desk.seen("executor")[-1].text
    write_bundle(run, desk.root / "run.workbench")
    opened = open_bundle(desk.workbench.link, desk.root / "run.workbench")
    assert [event.config.environment for event in events(opened, "workspace_moved")] == [{}]


def test_a_folder_that_cannot_be_the_runs_is_refused_and_nothing_is_logged(desk, ids):
    for name, folder, more, cause in (
        ("gate", desk.root / "nowhere", {}, "nowhere"),
        ("gate", desk.home.runs, {}, "overlaps Workbench's own data"),
        ("gate", desk.workspace, {"project": desk.root / "gate"}, "works in no copy"),
        ("gate", desk.workspace, {"base_url": "here"}, "not a server's address"),
        ("fork", desk.workspace, {"project": desk.workspace}, "overlaps that"),
        ("opened", desk.workspace, {}, "was imported"),
    ):
        run = desk.workbench.run(ids[name])
        with pytest.raises(BadInput, match=cause):
            relocate(run, folder, **more)
        assert events(run, "workspace_moved") == []


@pytest.mark.slow
def test_a_run_that_waits_for_its_folder_goes_on_in_the_new_one_with_a_new_worker(desk):
    run = desk.start(Script(Round([write("a.txt")], check="test -f a.txt")), breakpoints=["tool:write_file"])
    run.wait()
    moved = desk.workspace.rename(desk.root / "moved")
    assert desk.cli_json("resume", run.id, code=3)["reason"] == "workspace"
    assert desk.cli_json("relocate", run.id, moved)["workspace"] == str(moved)
    assert desk.cli_json("resume", run.id)["status"] == "verified" and (moved / "a.txt").exists()


def test_a_fork_from_before_a_move_belongs_to_the_new_folder_and_server(desk, ids):
    run, folder = desk.workbench.run(ids["finished"]), desk.root / "finished"
    url, at = desk.serve(Script()).base_url("openai-chat"), desk.workbench.run(ids["fork"]).summary().forked_at
    Rulebook(desk.home, run.state().config.project).add("project", [rule := Rule(effect="deny", pattern="curl *")])
    relocate(run, folder, base_url=url)
    fork = run.fork(at=at)
    config = fork.state().config
    assert (config.copy_of, config.models.executor.base_url, config.rules) == (str(folder), url, (rule,))

    relocate(earlier := desk.workbench.run(ids["fork"]), desk.root / "fork", project=folder)
    for each in (fork, earlier):  # both take back what the parent did after they parted
        assert ("b.txt", "deleted") in [(change.path, change.change) for change in apply(each, preview=True).changes]
