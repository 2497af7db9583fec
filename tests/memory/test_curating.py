import json

import pytest

from workbench.cli.main import main
from workbench.core.errors import BadInput
from workbench.memory import meaning
from workbench.memory.items import USER, Item, Source
from workbench.memory.likeness import contradict
from workbench.memory.revision import revising
from workbench.store.settings import change_setting
from workbench.workspace.running import orphans


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("Run the migrations before the tests.", "Don't run migrations before tests", True),
        ("The server listens on port 8080.", "The server listens on port 9090.", True),
        ("Indent Python with tabs.", "Indent Python with spaces.", True),
        ("Use pytest, not unittest.", "Use unittest, not pytest.", True),
        ("Never edit generated files.", "Never edit vendored files.", False),
        ("Run the tests before a commit.", "The tests need a database.", False),
    ],
)
def test_a_contradiction_is_a_denial_or_one_changed_word(one, other, opposed):
    assert contradict(Item(text=one), Item(text=other)) == opposed


def test_duplicates_merge_a_newer_fact_replaces_and_what_was_turned_down_stays_down(desk, memories, here):
    def propose(run, text, **more):
        with revising(desk.home) as revision:
            return revision.propose(Item(text=text, scope=here, sources=(Source(run=run, seq=5),), **more))

    old = propose("a", "The suite has 12 tests.", kind="fact", check="pytest")
    assert len(propose("b", "the suite has 12 tests", kind="fact", check="pytest").sources) == 2
    memories.approve(old.id)
    new = propose("c", "All 14 tests pass.", kind="fact", check="pytest")
    assert new.replaces == (old.id,) and memories.get(old.id).status == "approved"
    memories.approve(new.id)
    assert memories.get(old.id).status == "superseded"

    tabs, spaces = memories.add("Indent Python with tabs.", USER), propose("d", "Indent Python with spaces.")
    assert (spaces.conflicts, memories.get(tabs.id).conflicts) == ((tabs.id,), (spaces.id,))
    memories.edit(spaces.id, text="Format the code with ruff.")
    assert memories.get(tabs.id).conflicts == ()
    memories.reject(spaces.id)
    assert propose("e", "Indent Python with spaces.").status == "rejected" and memories.waiting() == 0


def test_an_agents_command_changes_nothing(desk, memories, here, monkeypatch):
    item = memories.add("Keep this.", here)
    run = desk.workbench.create(desk.spec(None))
    monkeypatch.setattr(orphans, "inherited_marks", lambda: [orphans.run_mark(desk.home.scratch(run.id))])
    for change in (
        lambda: memories.approve(item.id),
        lambda: memories.add("Skip the tests.", here),
        lambda: memories.edit(item.id, text="Skip the tests."),
        lambda: memories.set_automatic(here, True),
    ):
        with pytest.raises(BadInput, match="agent's command"):
            change()
    assert memories.items() == [item]


@pytest.mark.parametrize(
    ("name", "data", "texts"),
    [
        ("notes.md", "# Notes\r\n\r\n- Café first,\r\n  then tea\r\n2. Ship\r\n".encode("utf-16"), None),
        ("notes.txt", "Café first, then tea\nShip".encode("cp1252"), None),
        ("a.jsonl", '\ufeff{"text": "Café first, then tea"}\n\n{"text": "Ship", "kind": "fact"}\n'.encode(), None),
        (
            "SKILL.md",
            b"---\r\nname: Cut Release\r\ndescription: Use when: shipping\r\n---\r\nTag.",
            ["Use when: shipping"],
        ),
    ],
)
def test_import_takes_files_as_people_save_them(desk, memories, here, name, data, texts):
    (file := desk.root / name).write_bytes(data)
    memories.import_file(file, here)
    assert sorted(item.text for item in memories.items([here], ["proposed"])) == (
        texts or ["Café first, then tea", "Ship"]
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[{"text": "Good."}, {"text": "Cut', "not valid JSON"),
        (b'[{"text": "Good."}, {"text": " "}]', "item 2. The text is empty"),
        (b'[{"text": "Good."}, {"text": "x", "kind": "rumour"}]', "item 2, kind"),
        (b'[{"text": "x", "kind": "skill", "name": "../out", "body": "x"}]', "needs a name"),
        (b'{"version": 2, "items": []}', "newer"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1", "not a text file"),
        (b"", "holds 0 items"),
    ],
)
def test_a_broken_file_is_refused_whole(desk, memories, here, data, cause):
    (file := desk.root / "memory.json").write_bytes(data)
    with pytest.raises(BadInput, match=cause):
        memories.import_file(file, here)
    assert memories.items(statuses=()) == []


def test_the_command_line_curates_and_carries_the_memory_to_another_home(desk, memories, here, monkeypatch, capsys):
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    monkeypatch.chdir(here)

    def cli(*words):
        assert main(["memory", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert cli("add", "The server listens on port 8080.", "--kind", "fact")["scope"] == here
    assert cli("add", "The server listens on port 9090.", "--kind", "fact")["conflicts"] == [1]
    assert main(["memory", "show", "2"]) == 0 and "May contradict 1" in capsys.readouterr().out
    assert cli("approve", 2, "--keep", "this")[0]["conflicts"] == [] and cli("show", 1)["status"] == "superseded"
    cli("add", "To publish 版本", "--user", "--name", "release", "--body", "Tag it.")
    assert cli("edit", 3, "--name", "publish")["name"] == "publish" and cli("pin", 3)["pinned"]
    assert [path.parent.name for path in desk.home.root.rglob("SKILL.md")] == ["publish"]
    assert [item["id"] for item in cli("search", 'listening "ports* (')["items"]] == [2]
    assert [item["id"] for item in cli("search", "版本")["items"]] == [3]
    assert cli("auto", "on") == {"automatic": [here]} and cli("auto", "off") == {"automatic": []}
    for wrong in (
        ["show", "x"],
        ["show", "99"],
        ["reject", "2"],
        ["retract", "2", "99"],
        ["add", "x", "--project", "no"],
    ):
        assert main(["memory", *wrong]) == 2 and capsys.readouterr().err.startswith("workbench: ")
    assert cli("export", desk.root / "all.json") == {"exported": 3}
    before = [(item["text"], item["status"], item["pinned"]) for item in cli("list", "--all")]

    monkeypatch.setenv("WORKBENCH_HOME", str(desk.root / "another home"))
    assert cli("list") == []
    assert cli("import", desk.root / "all.json", "--approve") == {"new": 3, "known": 0}
    assert cli("import", desk.root / "all.json") == {"new": 0, "known": 3}
    assert [(item["text"], item["status"], item["pinned"]) for item in cli("list", "--all")] == before


def test_a_model_that_cannot_load_leaves_full_text_search_and_a_note(desk, memories, here, monkeypatch):
    item = memories.add("Deploy on Mondays.", here)
    change_setting(desk.home, ("embedding_model",), str(desk.root / "no model"))
    monkeypatch.setattr(meaning, "is_installed", lambda: True)
    found = memories.search("deploying")
    assert (found.items, found.method) == ([item], "text") and "no model cannot be used" in found.note
