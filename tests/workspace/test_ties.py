"""Work in a copy never touches the original."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.systems import linux_only
from tests.workspace.folders import Project, describe


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Project(tmp_path.resolve())


def run(*command, cwd="/"):
    return subprocess.check_output(
        command, cwd=cwd, text=True, env={k: os.environ[k] for k in ("HOME", "PATH")}
    ).strip()


def git(folder, *words):
    settings = ("user.name=A", "user.email=a@example.invalid", "protocol.file.allow=always")
    return run("git", *(word for setting in settings for word in ("-c", setting)), *words, cwd=folder)


def repository(folder, *options):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main", *options)
    commit(folder, "first")
    return folder


def commit(folder, name):
    (folder / name).write_text(name)
    git(folder, "add", name)
    git(folder, "commit", "-qm", name)


def commit_and_read(folder):
    commit(folder, "copied")
    git(folder, "fsck", "--no-progress")
    assert git(folder, "rev-parse", "--show-toplevel") == str(folder)
    return git(folder, "log", "--format=%s").split()


@pytest.mark.parametrize("name", ["project", "Ann's copy", "long" * 40])
def test_a_virtualenv_runs_the_copys_python_and_imports_the_copys_code(project, make_copy, name):
    venv, copy = project.root / ".venv", project.base / "elsewhere" / name
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    packages = next(venv.glob("lib/*/site-packages")).relative_to(project.root)
    report = "import sys, one, two; print([sys.prefix, one.__file__, two.__file__])"
    project.write(
        {
            "src/one.py": "",
            "lib/two.py": "",
            f"{packages}/one.pth": f"{project.root}/src\nimport __editable___two_finder\n",
            f"{packages}/__editable___two_finder.py": f"import sys; sys.path.append('{project.root}/lib')",
            ".venv/bin/tool": f"#!{venv}/bin/python\n{report}",
        }
    )
    (venv / "bin/tool").chmod(0o755)
    original = run(venv / "bin/tool")
    assert make_copy(project, copy) == []
    assert run(copy / ".venv/bin/tool") == str([f"{copy}/.venv", f"{copy}/src/one.py", f"{copy}/lib/two.py"])
    assert run("bash", "-c", ". .venv/bin/activate; command -v python", cwd=copy) == f"{copy}/.venv/bin/python"
    assert run(venv / "bin/tool") == original


def test_links_into_the_original_point_into_the_copy(project, make_copy):
    project.write({"d/a": "a"})
    (project.base / "alias").symlink_to(project.root)
    (project.base / "project 2").mkdir()
    inward = {"whole": project.root / "d/a", "aliased": project.base / "alias/d/a", "round": "../project/d/a"}
    kept = {"chain": "whole", "beside": f"{project.root} 2", "up": "../project 2"}
    for name, target in (inward | kept).items():
        (project.root / name).symlink_to(target)
    copy = project.base / "far/copy"
    assert make_copy(project, copy) == [
        f"up is a relative link to {project.root} 2, which it does not reach from the copy."
    ]
    assert {(copy / name).resolve() for name in (*inward, "chain")} == {copy / "d/a"}
    assert {name: os.readlink(copy / name) for name in kept} == kept


@pytest.mark.parametrize("bare", [False, True])
def test_a_linked_worktree_becomes_a_repository_of_its_own(project, make_copy, bare):
    main = repository(project.base / "main")
    if bare:
        git(project.base, "clone", "-q", "--bare", main, "bare.git")
        main = project.base / "bare.git"
    git(main, "worktree", "add", "-q", "-b", "side", project.root)
    commit(project.root, "second")
    project.write({"staged": ""})
    git(project.root, "add", "staged")
    files = describe(main), describe(project.root)
    make_copy(project, copy := project.base / "copy")
    assert git(copy, "status", "--short", "--branch") == "## side\nA  staged"
    assert commit_and_read(copy) == ["copied", "second", "first"]
    assert (describe(main), describe(project.root)) == files


def test_a_main_repository_forgets_the_originals_worktrees(project, make_copy):
    repository(project.root)
    for place in (project.base / "outer", project.root / "inner"):
        git(project.root, "worktree", "add", "-q", place)
    git(project.root, "config", "core.worktree", project.root)
    files = describe(project.root), describe(project.base / "outer")
    copy = project.base / "project #2"
    assert make_copy(project, copy) == []
    listed = git(copy, "worktree", "list", "--porcelain").splitlines()
    assert [line for line in listed if line.startswith("worktree ")] == [f"worktree {copy}"]
    git(copy, "worktree", "repair")
    assert commit_and_read(copy) == commit_and_read(copy / "inner") == ["copied", "first"]
    assert (describe(project.root), describe(project.base / "outer")) == files


@pytest.mark.parametrize("absolute", [False, True])
def test_a_submodule_commits_to_the_copys_repository(project, make_copy, absolute):
    git(repository(project.root), "submodule", "-q", "add", repository(project.base / "library"), "sub")
    if absolute:
        project.write({"sub/.git": f"gitdir: {project.root}/.git/modules/sub\n"})
    files = describe(project.root)
    copy = project.base / "copy"
    assert make_copy(project, copy) == []
    assert (describe(copy) == files) != absolute
    assert commit_and_read(copy / "sub") == ["copied", "first"]
    assert describe(project.root) == files


def test_a_workspace_that_is_a_submodule_becomes_a_repository_of_its_own(project, make_copy):
    outer = repository(project.base / "outer")
    git(outer, "submodule", "-q", "add", repository(project.base / "library"), "project")
    files = describe(outer / ".git")
    make_copy(Project(outer), copy := project.base / "copy")
    assert commit_and_read(copy) == ["copied", "first"] and describe(outer / ".git") == files


@pytest.mark.parametrize("links", [[""], ["refs", "objects", "logs/refs"]])
def test_a_repository_that_is_shared_by_links_is_copied(project, make_copy, links):
    shutil.copytree(main := repository(project.base / "main"), project.root, dirs_exist_ok=True)
    for name in links:
        shutil.rmtree(project.root / ".git" / name)
        (project.root / ".git" / name).symlink_to(main / ".git" / name)
    files = describe(main)
    make_copy(project, copy := project.base / "copy")
    assert commit_and_read(copy) == ["copied", "first"] and describe(main) == files


@pytest.mark.parametrize("target", ["gone", ".password-store/.git"])
def test_a_pointer_to_a_lost_or_hidden_repository_is_dropped(project, make_copy, target):
    repository(project.base / ".password-store")
    project.write({".git": f"gitdir: {project.base / target}\n"})
    notes = make_copy(project, copy := project.base / "copy")
    assert notes == [".git was not copied: the repository that it points to cannot be read."]
    assert os.listdir(copy) == []


def test_a_repository_around_the_copy_is_pointed_out(project, make_copy):
    repository(project.base)
    notes = make_copy(project, project.base / "copy")
    assert notes == [f"The copy lies in the repository {project.base}, so a commit goes to that."]


@linux_only
def test_ties_are_cut_where_the_locale_is_not_utf8(tmp_path):
    (base := tmp_path.resolve() / "é").mkdir()
    Project(base).write({".venv/pyvenv.cfg": f"{base}/project/.venv"})
    script = """
import pathlib, sys
from workbench.workspace.copying.copies import copy_workspace
copy_workspace(*map(pathlib.Path, sys.argv[1:]))
"""
    legacy = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", script, base / "project", base / "copy"], env=legacy, check=True)
    assert (base / "copy/.venv/pyvenv.cfg").read_text() == f"{base}/copy/.venv"
