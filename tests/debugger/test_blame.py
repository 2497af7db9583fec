from tests.support.looking import Cli, seqs
from tests.support.runs import Round, Script, ask, shell, write
from workbench.core.commands import AnswerQuestion


async def test_each_line_names_its_call_contract_and_verdict_across_a_rename(desk, monkeypatch, capsys):
    cli = Cli(desk, monkeypatch, capsys)
    (desk.workspace / "a.txt").write_text("old\nolder\n")
    crowded = "for n in $(seq 250); do echo $n > 0$n; done; echo many >> z/b.txt; printf '\\0\\1' > blob"
    script = Script(
        Round([write("a.txt", "old\nfirst\nolder\n")]),
        Round([shell("echo second >> a.txt"), shell("mkdir z; mv a.txt z/b.txt")], met=False),
        Round([shell(crowded)]),
        ask("Go on?"),
    )
    run = await desk.play(script)
    with (desk.workspace / "z/b.txt").open("a") as file:
        file.write("mine\n")
    await desk.go_on(run, AnswerQuestion(text="Yes."))

    def blamed(*words):
        lines = cli.json("blame", run.id, *words)["lines"]
        return [(line["text"], line["by"], line["node"], line["passed"], line["path"]) for line in lines]

    assert blamed("z/b.txt") == [
        ("old", "start", None, None, "a.txt"),
        ("first", "call", "n1", True, "a.txt"),
        ("older", "start", None, None, "a.txt"),
        ("second", "call", "n2", False, "a.txt"),
        ("many", "call", "n3", True, "z/b.txt"),
        ("mine", "person", None, None, "z/b.txt"),
    ]
    (appended,) = seqs(run, "tool_finished", subject="echo second >> a.txt")
    line = cli.json("blame", run.id, desk.workspace / "z/b.txt")["lines"][3]
    behind = (appended, seqs(run, "contract_assigned")[1], seqs(run, "verdict_reached")[1])
    assert (line["seq"], line["contract_seq"], line["verdict_seq"]) == behind
    assert blamed("a.txt", "--at", appended)[3] == ("second", "call", "n2", None, "a.txt")
    assert f"#{appended} n2 failed its audit 4│ second" in cli.says("blame", run.id, "z/b.txt")

    assert "There is no a.txt" in cli.refuses("blame", run.id, "a.txt")
    assert "binary file" in cli.refuses("blame", run.id, "blob")
    assert "is a folder" in cli.refuses("blame", run.id, "z")
