from tests.support.looking import Cli, seqs
from tests.support.runs import Round, Script, shell, write


async def test_search_finds_text_by_role_tool_and_outcome_in_one_run_or_all(desk, monkeypatch, capsys):
    cli = Cli(desk, monkeypatch, capsys)
    steps = [
        write("a.py", "def parse_amount(): 'Café 東京都'\n"),
        shell("echo needle one"),
        shell("echo needle; exit 3"),
    ]
    first = await desk.play(Script(Round(steps, check="echo needle checked", looks=[shell("echo needle seen")])))
    second = await desk.play(Script(Round([shell("echo needle elsewhere")])), goal="Sew.")

    def found(*words):
        return [hit["seq"] for hit in cli.json("search", *words, "--run", first.id)["hits"]]

    one, failed = seqs(first, "tool_finished", role="executor", tool="shell")
    assert found("NEEDLE", "--role", "executor") == [failed, one]
    assert found("needle", "--outcome", "error") == found("--outcome", "error") == [failed]
    assert found("needle", "--tool", "check") == seqs(first, "check_finished")[::-1]
    assert found("needle", "--role", "auditor", "--tool", "shell") == seqs(
        first, "tool_finished", subject="echo needle seen"
    )
    assert found("one", "needle") == [one]
    (written,) = found("parse_amount")
    assert (
        found("parse_amo")
        == found("cafe")
        == found("東京")
        == found("parse_amount():", "--tool", "write_file")
        == [written]
    )
    (hit,) = cli.json("search", "cafe", "parse_amount")["hits"]
    assert [hit["snippet"][start:end] for start, end in hit["marks"]] == ["parse_amount", "Café"]

    for text in ('needle" OR "x', "needle NOT one", "labels:needle", "NEAR(needle one)", "q\0z", "q\udcff"):
        assert found(text) == []
    assert found("^needle*", "(one") == [one]

    everything = [(hit["run"], hit["seq"]) for hit in cli.json("search", "needle")["hits"]]
    assert everything == [(second.id, everything[0][1]), *((first.id, seq) for seq in found("needle"))]
    paged, more = [], []
    while more is not None:
        page = cli.json("search", "needle", "--limit", "2", *more)
        paged += [(hit["run"], hit["seq"]) for hit in page["hits"]]
        more = page["next_page"] and ["--page", page["next_page"]]
    assert paged == everything
    assert "executor › shell echo needle; exit 3 → error" in cli.says("search", "needle")

    assert "words and numbers" in cli.refuses("search", "***")
    assert "The roles are" in cli.refuses("search", "needle", "--role", "boss")
    assert "not a page" in cli.refuses("search", "needle", "--page", "2")
    second.close()
    for path in desk.home.run(second.id).glob("log.db*"):
        path.write_bytes(b"damaged" * 1000)
    page = cli.json("search", "needle")
    assert list(page["unreadable"]) == [second.id] and len(page["hits"]) == len(everything) - 1
