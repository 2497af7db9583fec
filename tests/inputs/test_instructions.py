from workbench.engine.project_rules import project_rules
from workbench.tools.skills import find_skills


class Snapshot(dict):
    async def read_text(self, tree, path):
        return self.get(path)


async def test_instructions_are_found_under_names_as_a_mac_allows_them():
    files = Snapshot({"agents.md": "See @docs/nos\\ règles.MD\r\n", "docs/nos règles.MD": "\r\nTabs.\r\nAlways."})
    found = await project_rules(files, "", 1000)
    assert found == {"agents.md": "See @docs/nos\\ règles.MD", "docs/nos règles.MD": "Tabs.\nAlways."}


def test_a_skill_is_found_under_a_name_in_small_letters(tmp_path):
    (folder := tmp_path / ".agents/skills/cut").mkdir(parents=True)
    (folder / "skill.md").write_text("---\ndescription:\xa0Cut\n  a release\n---\nTag it.", encoding="utf-8")
    (skill,) = find_skills(None, tmp_path, {"HOME": str(tmp_path / "user")}).skills
    assert (skill.name, skill.description, skill.files()) == ("cut", "Cut a release", [])
