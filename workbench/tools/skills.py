"""Agent Skills: folders with a SKILL.md. A name and a description open the turn, and the rest loads on demand."""

import asyncio
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from workbench.api.tools import Offer, Output
from workbench.core.calling.schema import parameters
from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_yaml
from workbench.core.inputs.encoding import decode
from workbench.core.messages import Json, Role
from workbench.core.text import one_line
from workbench.store.home import Home
from workbench.store.input_files import MB, read_bytes, read_text
from workbench.system.fs import account_home
from workbench.tools.base import ToolError, parsed
from workbench.workspace.sandboxing import private

Scope = Literal["project", "user"]
_FRONT = re.compile(r"(\s*+---[ \t]*\n.*?)^---[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)
_LARGEST_FILE, _LONGEST_FRONT = 4 * MB, 32_000
_MOST_SKILLS, _MOST_FILES = 500, 100
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    folder: Path  # a real path
    scope: Scope
    body: str

    def files(self) -> list[str]:
        found = []
        for folder, folders, names in islice(os.walk(self.folder), _MOST_FILES):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            found += [str(Path(folder, name).relative_to(self.folder)) for name in sorted(names) if name[0] != "."]
        return [path for path in found if path.upper() != "SKILL.MD"][:_MOST_FILES]


@dataclass(frozen=True)
class Shelf:
    skills: tuple[Skill, ...] = ()
    problems: tuple[str, ...] = ()  # one for each skill that was skipped


def find_skills(
    home: Home | None, workspace: str | Path | None, environment: Mapping[str, str], project: str = ""
) -> Shelf:
    """Of two with one name, the first counts: the project's, then the user's, unless there is no `home`. Blocks."""
    places: list[tuple[Scope, Path]] = [
        ("project", Path(workspace, name, "skills")) for name in (".agents", ".claude") if workspace
    ]
    if home:
        places += [
            ("user", home.skills),
            ("user", Path(environment.get("HOME") or account_home(), ".agents/skills")),
            *(("user", home.learned_skills(scope)) for scope in dict.fromkeys((project or workspace, None))),
        ]
    files = [(scope, file) for scope, place in places for file in islice(_skill_files(place), _MOST_SKILLS)]
    users = {os.path.realpath(file) for scope, file in files if scope == "user"}
    hidden = private.credentials(environment) if len(users) < len(files) else set()
    skills: dict[str, Skill] = {}
    problems = []
    for scope, file in files:
        real = Path(os.path.realpath(file))
        try:
            # An agent can write the project's skills, and they are read from outside its sandbox.
            if scope == "project" and not _is_inside(real, Path(workspace or ""), hidden):
                if str(real) in users:
                    continue
                raise BadInput(f"{file} is a link that leads out of the workspace.")
            skill = read_skill(real, scope, file.parent.name)
            skills.setdefault(skill.name, skill)
        except BadInput as problem:
            problems.append(f"The skill {file.parent.name} is skipped: {problem}")
    return Shelf(tuple(skills.values()), tuple(problems))


def _skill_files(place: Path) -> list[Path]:
    try:
        return [file for name in sorted(os.listdir(place)) if (file := skill_file(place / name))]
    except OSError:
        return []


def skill_file(folder: Path) -> Path | None:
    """A Mac and Windows take each of these names for the first, so a skill from there may have any."""
    return next(
        filter(os.path.lexists, (folder / name for name in ("SKILL.md", "skill.md", "Skill.md", "SKILL.MD"))), None
    )


def _is_inside(real: Path, folder: Path, hidden: Collection[Path]) -> bool:
    masks = (path for path in hidden if path != folder and path.is_relative_to(folder))
    return real.is_relative_to(folder) and not any(map(real.is_relative_to, masks))


def read_skill(file: Path, scope: Scope, usual_name: str) -> Skill:
    """Raises BadInput, naming the file."""
    return parse_skill(read_text(file, _LARGEST_FILE), file, scope, usual_name)


def parse_skill(text: str, file: Path, scope: Scope, usual_name: str) -> Skill:
    parts = _FRONT.fullmatch(text)
    if not parts:
        raise BadInput(f"{file} must start with a name and a description between two lines of ---.")
    if len(parts[1]) > _LONGEST_FRONT:
        raise BadInput(f"The front matter of {file} is longer than the limit of {_LONGEST_FRONT:,} characters.")
    front = _front_matter(parts[1], file)
    name, description = front.get("name") or usual_name, front.get("description")
    if not isinstance(name, str) or not isinstance(description, str) or not description.strip():
        raise BadInput(f"The front matter of {file} needs a name and a description, both as text.")
    return Skill(one_line(name, 64), one_line(description, 1024), file.parent, scope, parts[2].strip())


def _front_matter(text: str, file: Path) -> Json:
    # People write "description: Use when: …", which YAML refuses, and "See #12", which it cuts short.
    lenient = re.sub(
        r"(?mi)^description:[ \t]+(?![ \t|>'\"])(.+(?:\n+[ \t]+\S.*)*)", _quoted, text.replace("\xa0", " ")
    )
    front = parse_yaml(lenient, str(file))
    return {name.lower(): value for name, value in front.items()} if isinstance(front, dict) else {}


def _quoted(description: re.Match[str]) -> str:
    return "description: '" + description[1].replace("'", "''") + "'"


class _Arguments(BaseModel):
    name: str
    file: str = Field("", description="One of the skill's own files, to read in place of its instructions.")


class SkillToolbox:
    name = "The skills"

    def __init__(self, home: Home | None, workspace: str, environment: Mapping[str, str], project: str = "") -> None:
        self._project = project
        self._home, self._workspace, self._environment = home, workspace, environment
        self.shelf = Shelf()

    async def tools(self, role: Role) -> Sequence[Offer]:
        if role != "executor":
            return ()
        self.shelf = await asyncio.to_thread(find_skills, self._home, self._workspace, self._environment, self._project)
        about = "Read the instructions of one of the listed skills, or a file that comes with it."
        return [Offer("read_skill", about, parameters(_Arguments), read_only=True)] if self.shelf.skills else ()

    async def call(self, role: Role, name: str, arguments: Json) -> Output:
        asked = parsed(_Arguments, arguments)
        await self.tools(role)
        skill = next((skill for skill in self.shelf.skills if skill.name == asked.name.strip()), None)
        if skill is None:
            names = ", ".join(skill.name for skill in self.shelf.skills)
            raise ToolError(f"There is no such skill. The skills are: {names}.", "invalid")
        return await asyncio.to_thread(lambda: self._bundled(skill, asked.file) if asked.file else self._body(skill))

    async def close(self) -> None:
        pass

    def _body(self, skill: Skill) -> Output:
        if not (files := skill.files()):
            return Output(skill.body)
        where = f"They are in {skill.folder}."
        if not self._home:  # a trial's workspace may be shown at another path
            where = f"They are in the workspace, in {os.path.relpath(skill.folder, self._workspace)}."
        elif skill.folder.is_relative_to(self._home.root):
            where = "Commands cannot reach them: to run one, read it and write it to $TMPDIR."
        return Output(f"{skill.body}\n\n[This skill's files, which `file` reads: {', '.join(files)}. {where}]")

    def _bundled(self, skill: Skill, name: str) -> Output:
        file = Path(os.path.realpath(skill.folder / name.replace("\0", "")))
        if not _is_inside(file, skill.folder, private.credentials(self._environment)) or not os.path.isfile(file):
            raise ToolError(f"The skill has no such file. It has: {', '.join(skill.files()) or 'none'}.", "invalid")
        data = read_bytes(file, _LARGEST_FILE)
        if file.suffix.lower() in _IMAGES:
            return Output(images=(data,))
        if (text := decode(data)) is None:
            raise ToolError(f"{name} is neither text nor an image.")
        return Output(text)
