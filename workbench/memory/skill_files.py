"""Approved skills as SKILL.md files in the home. The database holds the original."""

import json
import shutil
from collections.abc import Sequence

from workbench.core.errors import WorkbenchError
from workbench.memory.items import USER, Item
from workbench.store.home import Home, make_private_folder
from workbench.store.private_files import write_private


def skill_file(item: Item) -> str:
    description = json.dumps(" ".join(item.text.split()), ensure_ascii=False)  # JSON's strings are YAML too
    return f'---\nname: "{item.name}"\ndescription: {description}\n---\n\n{item.body}\n'


def write_skills(home: Home, scope: str, skills: Sequence[Item]) -> None:
    """Afterwards the scope's folder holds these and no others."""
    folder, names = home.learned_skills(None if scope == USER else scope), {skill.name for skill in skills}
    try:
        for gone in (path for path in folder.glob("*") if path.is_dir() and path.name not in names):
            shutil.rmtree(gone)
        for skill in skills:
            for each in (folder.parent.parent, folder.parent, folder, folder / skill.name):
                make_private_folder(each)
            write_private(folder / skill.name / "SKILL.md", skill_file(skill).encode())
    except OSError as error:
        raise WorkbenchError(f"Cannot write the skills in {folder}: {error.strerror}.") from error
