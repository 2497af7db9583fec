"""The skills that an executor would get."""

from PySide6.QtWidgets import QWidget

from workbench.client.setup.skills import Skill, skills
from workbench.ui.hub import Hub
from workbench.ui.settings.page import ListPage
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Pill
from workbench.ui.widgets.text import SMALL, Elided, Prose

_ABOUT = "An executor is told each skill's name and description, and reads the rest when it needs it."
_MOST_CARDS = 100


class SkillsPage(ListPage):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub, _ABOUT)
        self.arrange()

    async def read(self) -> list[QWidget]:
        hub = self.hub
        project = await hub.call(hub.project)
        shelf = await hub.call(lambda: skills(hub.workbench, project))
        parts: list[QWidget] = [*map(Caution, shelf.problems[:_MOST_CARDS]), *map(_card, shelf.skills[:_MOST_CARDS])]
        if rest := shelf.skills[_MOST_CARDS:]:
            parts.append(Prose(f"And {', '.join(skill.name for skill in rest)}."))
        where = (
            f"A skill is a folder with a SKILL.md, in {hub.workbench.home.skills}, "
            f"or in .agents/skills or .claude/skills of {project or 'the project'}."
        )
        return [*parts, Prose(where, "quiet") if shelf.skills else Blank("contract", "No skill was found", where)]


def _card(skill: Skill) -> QWidget:
    folder = Elided(str(skill.folder), "quiet", SMALL)
    top = row(Elided(skill.name, bold=True), Pill("Yours" if skill.scope == "user" else "Project"), folder, grow=folder)
    return boxed(column(top, Prose(skill.description, most_lines=3), gap=4, margins=(12, 8, 12, 8)), "card")
