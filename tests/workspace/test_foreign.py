"""Repositories in a folder that is made from somebody else's snapshot."""

import subprocess

import pytest

from tests.support.systems import needs_any_name
from tests.workspace.folders import Project
from workbench.workspace.copying.foreign import unpack


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


def unpacked(project, files):
    notes = unpack(project.objects, project.take(files), project.root, project.base / "copy", trusted=False)
    return project.base / "copy", notes


@needs_any_name
@pytest.mark.parametrize("name", ["data", "data ", "data\nmore"])
def test_the_repository_that_git_finds_by_a_pointer_is_the_one_that_is_disarmed(project, name):
    for folder in ("data", name):
        project.write({f"{folder}/{file}": "" for file in ("objects/keep", "refs/keep")})
        project.write({f"{folder}/HEAD": "ref: refs/heads/main\n", f"{folder}/config": "[user]\nname = A\n"})
    copy, _ = unpacked(project, {".git": f"gitdir: {name}\n", f"{name}/config": "[core]\neol = lf\npager = less\n"})
    assert subprocess.check_output(["git", "config", "--local", "--list"], cwd=copy) == b"core.eol=lf\n"


def test_a_file_named_git_that_points_nowhere_costs_its_neighbours_nothing(project):
    copy, _ = unpacked(project, {"cache/.git": "", "cache/config": "mine", "cache/hooks/use.js": "mine"})
    assert [(copy / "cache" / name).read_text() for name in ("config", "hooks/use.js")] == ["mine", "mine"]
