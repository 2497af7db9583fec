import base64

from tests.support.looking import Cli, seqs
from tests.support.runs import Round, Script, shell, write
from workbench.client.history import past


async def test_a_script_can_read_the_state_the_files_and_the_diffs_of_any_event(desk, monkeypatch, capsys):
    cli = Cli(desk, monkeypatch, capsys)
    (desk.workspace / "a.txt").write_bytes(b"zero\r\n")
    second = [shell("echo two > a.txt; mkdir node_modules"), write("src/b.txt")]
    run = await desk.play(Script(Round([shell("echo one > a.txt")]), Round(second)))
    one, two, third = seqs(run, "tool_finished", changed=1)

    then = cli.json("show", run.id, "--at", one)
    assert (then["status"], then["round"], then["last_seq"], then["facts"]) == ("running", 1, one, [])
    assert 0 < then["usage"]["input_tokens"] < cli.json("show", run.id)["usage"]["input_tokens"]
    assert f"As it was after event {one}" in cli.says("show", run.id, "--at", one)

    assert cli.says("files", run.id, "--at", one) == "a.txt\n"
    assert cli.says("files", run.id) == "a.txt\nnode_modules (not held: a rebuildable folder)\nsrc/b.txt\n"
    assert [cli.says("files", run.id, "a.txt", "--at", at) for at in (1, one, two)] == ["zero\r\n", "one\n", "two\n"]
    assert cli.says("files", run.id, "--at", one, "a.txt") == "one\n"
    assert base64.b64decode(cli.json("files", run.id, "./a.txt", "--at", 1)["base64"]) == b"zero\r\n"

    def changed(*words):
        return [change["path"] for change in cli.json("diff", run.id, *words)["changes"]]

    assert changed("--round", 1) == changed("--call", two) == changed("--to", two) == ["a.txt"]
    assert changed("--round", 2) == changed("--from", one) == changed() == ["a.txt", "src/b.txt"]
    assert changed("--call", third - 1) == changed("--from", two, "--to", third) == changed("src") == ["src/b.txt"]
    assert changed("--round", 3) == []
    assert "-one\n+two" in cli.says("diff", run.id, "a.txt", "--round", 2)
    assert "-two\n+one" in cli.says("diff", run.id, "--from", two, "--to", one)
    assert (past.step(run, two, forward=True), past.step(run, third, forward=False)) == (third, two)

    assert "has no event 0" in cli.refuses("show", run.id, "--at", 0)
    assert "--at: 'soon' is not a whole number" in cli.refuses("files", run.id, "--at", "soon")
    assert "There is no src" in cli.refuses("files", run.id, "src/b.txt", "--at", one)
    assert "rebuildable" in cli.refuses("files", run.id, "node_modules/x")
    monkeypatch.setenv("HOME", str(desk.workspace))
    assert changed("~/src") == ["src/b.txt"]
    assert "outside the run's folder" in cli.refuses("files", run.id, "../x")
    assert "There is no round 9" in cli.refuses("diff", run.id, "--round", 9)
    assert "not a tool call" in cli.refuses("diff", run.id, "--call", 1)
    assert "only one of" in cli.refuses("diff", run.id, "--round", 1, "--from", 2)
