"""The skills that a run would be given."""

from pathlib import Path

from workbench.client.starting.spec import workspace_folder
from workbench.client.workbench import Workbench
from workbench.tools.skills import Shelf, Skill, find_skills

__all__ = ["Shelf", "Skill", "skills"]


def skills(workbench: Workbench, project: str | Path | None = None) -> Shelf:
    """Those that an executor would get, and why any was skipped."""
    folder = workspace_folder(project, workbench.home) if project else None
    return find_skills(workbench.home, folder, workbench.link.environ)
