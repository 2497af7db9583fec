"""Project rules and skills."""

import json

from tests.support.rig import put
from tests.support.runs import Round, Script, events
from tests.tools.equipment.helpers import results
from workbench.client.setup.skills import skills


def skill(folder, description, body="Do it.", encoding="utf-8"):
    text = f"---\nname: {folder.name}\ndescription: {description}\n---\n{body}\n"
    put(folder / "SKILL.md").write_text(text, encoding=encoding, newline="\r\n")
    return folder


def read(name, **more):
    return "read_skill", {"name": name, **more}


async def test_rules_and_skills_open_the_turn_and_the_rest_loads_on_demand(desk, cli):
    ours, theirs = desk.workspace / ".agents/skills", desk.workspace / ".claude/skills"
    (desk.workspace / "AGENTS.md").write_text("Spell colour with a u.\r\n", encoding="utf-16")
    put(desk.workspace / "CLAUDE.md", "@AGENTS.md\nUse tabs, and see @docs/style.md or @../private.md.")
    put(desk.workspace / "docs/style.md", "No semicolons. @../CLAUDE.md")
    put(desk.root / "private.md", "---\nname: private\ndescription: PRIVATE\n---\n")
    release = skill(ours / "release", "Use when: cutting a release", "Tag first.", "utf-8-sig")
    put(release / "scripts/tag.sh", "git tag v1")
    (release / "link.md").symlink_to(desk.root / "private.md")
    skill(theirs / "review", ">\n  How to\n  review", encoding="utf-16")
    skill(desk.home.skills / "release", "SHADOWED")
    put(skill(desk.home.skills / "learned", "What we learned") / "run.sh")
    (theirs / "mine").symlink_to(skill(desk.root / "user/.agents/skills/mine", "My own"))
    put(ours / "bare/SKILL.md", "No front matter.")
    put(ours / "torn/SKILL.md", "---\nname: [\n---\n")
    (ours / "linked").mkdir()
    (ours / "linked/SKILL.md").symlink_to(desk.root / "private.md")
    steps = [read("release"), read("release", file="scripts/tag.sh"), read("learned"), read("nothing")]
    steps += [read("release", file=name) for name in ("link.md", "../../../../private.md", "a\0" * 999)]
    run = await desk.play(Script(Round([*steps, ("read_skill", {})])))

    first = desk.seen("executor")[0]
    assert first.system.count("Spell colour with a u.") == 1 and "Use tabs" in first.system
    assert "No semicolons." in first.system
    listed = [
        "release: Use when: cutting a release",
        "review: How to review",
        "learned: What we learned",
        "mine: My own",
    ]
    assert "\n".join(f"- {line}" for line in listed) in first.system
    assert not any(words in first.text for words in ("Tag first", "SHADOWED"))
    body, bundled, learned, *refused = results(run)
    assert body.text.startswith("Tag first.\n") and "scripts/tag.sh" in body.text and bundled.text == "git tag v1"
    assert "Commands cannot reach them" in learned.text
    assert [each.outcome for each in refused] == ["invalid"] * 5
    assert not any("PRIVATE" in seen.text for seen in desk.server.requests)
    problems = events(run, "turn_started")[1].problems
    assert [problem.split("/")[-2] for problem in problems] == ["bare", "linked", "torn"]
    shelf = json.loads(cli("skills", "--project", desk.workspace, "--json"))
    assert [each["scope"] for each in shelf["skills"]] == ["project", "project", "user", "user"]
    assert len(shelf["problems"]) == 3 and run.summary().status == "verified"


def test_a_description_is_kept_as_written_and_one_that_breaks_the_parser_spoils_no_other_skill(desk):
    for name, text in {"a": "[DRAFT] Mend issue #12\n  well", "b": '"\\UFFFFFFFF"', "c": '"\\U00110000"'}.items():
        put(desk.workspace / ".agents/skills" / name / "SKILL.md", f"---\ndescription: {text}\n---\n")
    shelf = skills(desk.workbench, desk.workspace)
    assert [skill.description for skill in shelf.skills] == ["[DRAFT] Mend issue #12 well"]
    assert len(shelf.problems) == 2
