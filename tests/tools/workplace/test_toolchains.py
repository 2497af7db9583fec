import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.rig import CONFINED, VIEWED, put
from workbench.system.fs import account_home

confined = pytest.mark.parametrize("machine", CONFINED)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.mark.parametrize("machine", VIEWED)
async def test_an_editable_install_imports_the_audited_files(rig):
    venv.create(rig.workspace / ".venv", symlinks=True)
    put(next(rig.workspace.glob(".venv/lib/*/site-packages")) / "__editable__.part.pth", f"{rig.workspace}/src\n")
    put(rig.workspace / "src/part.py", "print('audited')\n")
    rig.environment["PATH"] = f"{rig.workspace}/.venv/bin:{rig.environment['PATH']}"
    view = await rig.view()
    put(rig.workspace / "src/part.py", "print('typed later')\n")
    assert await rig.says("python -c 'import part'", view) == "audited"
    assert (await rig.place.run_check("python -c 'import part'", view.tree)).output == "audited\n"
    assert not (rig.workspace / "src/__pycache__").exists()
    assert await rig.says("python -c 'import part'") == "typed later"


async def test_the_auditor_runs_a_test_suite_that_writes_caches(rig):
    put(rig.workspace / "test_it.py", "def test_it(tmp_path):\n    (tmp_path / 'a').touch()\n")
    rig.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    text = await rig.says(f"{sys.executable} -m pytest -q && ls -d .pytest_cache __pycache__", await rig.view())
    assert "1 passed" in text and [path.name for path in rig.workspace.iterdir()] == ["test_it.py"]


async def test_a_program_on_a_path_under_tmp_runs(rig):
    venv.create(rig.root / "tools", symlinks=True)
    (rig.root / "linked").symlink_to(rig.root / "tools")
    rig.environment["PATH"] = f"{rig.root}/linked/bin:{rig.environment['PATH']}"
    assert (await rig.check("python -c 'import sys; print(sys.prefix)'")).output == f"{rig.root}/tools\n"


@pytest.mark.parametrize("exists", [True, False])
@confined
async def test_caches_last_for_the_executor_and_are_thrown_away_for_the_rest(rig, exists):
    if exists:
        put(rig.user / ".cache/ms-playwright/browser", "installed\n")
    cache = "${XDG_CACHE_HOME:-~/.cache}"
    await rig.says(f"echo executor > {cache}/entry")
    await rig.says(f"echo auditor > {cache}/entry", await rig.view())
    assert (await rig.check(f"cat {cache}/entry 2>/dev/null")).output == "executor\n" * (rig.machine == "overlays")
    assert (await rig.check(f"cat {cache}/ms-playwright/browser")).passed == exists
    await rig.place.close()
    assert await rig.says(f"cat {cache}/entry") == "executor"
    assert not (rig.user / ".cache/entry").exists()


@needs("pyenv")
async def test_pyenv_works(rig):
    root = os.environ.get("PYENV_ROOT", f"{account_home()}/.pyenv")
    versions = sorted(Path(root).glob("versions/3*/bin/python"))
    if not versions:
        pytest.skip("pyenv has no Python")
    version = versions[0].parents[1]
    rig.environment |= {"PYENV_ROOT": root, "PATH": f"{root}/shims:{rig.environment['PATH']}"}
    put(rig.workspace / ".python-version", version.name)
    assert (await rig.check("python -c 'import sys; print(sys.prefix)'")).output == f"{version}\n"


@needs("npm")
@confined
async def test_npm_installs_and_the_check_finds_node_modules(rig):
    put(rig.workspace / "package.json", '{"scripts": {"test": "node -p \\"require(\'dep\')\\""}}')
    put(rig.workspace / "dep/package.json", '{"name": "dep", "version": "1.0.0"}')
    put(rig.workspace / "dep/index.js", "module.exports = 42")
    rig.environment["npm_config_update_notifier"] = "false"
    await rig.says("npm install --offline --no-audit --install-links ./dep && rm -r dep")
    assert (await rig.check("npm test --silent")).output == "42\n"


@needs("cargo")
@confined
async def test_cargo_builds_for_the_executor_and_rebuilds_for_a_check(rig):
    rig.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", f"{account_home()}/.rustup")
    rig.environment["RUSTUP_AUTO_INSTALL"] = "0"
    put(rig.user / ".cargo/config.toml", '[alias]\ngo = "run --offline --quiet"\n')
    put(rig.workspace / "Cargo.toml", '[package]\nname = "part"\nversion = "0.1.0"\nedition = "2021"\n')
    put(rig.workspace / "src/main.rs", 'fn main() { println!("one"); }')
    assert await rig.says("cargo go && test -e ${CARGO_HOME:-~/.cargo}/.package-cache") == "one"
    put(rig.workspace / "src/main.rs", 'fn main() { println!("two"); }')
    assert (await rig.check("cargo go")).output == "two\n"
    assert await rig.says("target/debug/part") == "one"
    assert [path.name for path in (rig.user / ".cargo").iterdir()] == ["config.toml"]


@needs("git")
async def test_git_commits_with_the_persons_settings_and_only_for_the_executor(rig):
    put(rig.user / ".gitconfig", "[user]\nname = Dummy\nemail = dummy@example.invalid\n")
    await rig.says("git init -q && git commit -q --allow-empty -m first")
    await rig.says("git commit -q --allow-empty -m second", await rig.view())
    assert await rig.says("git log --format='%an %s'") == "Dummy first"


@needs("git")
async def test_a_linked_worktree_can_be_read(rig):
    put(rig.user / ".gitconfig", "[user]\nname = Dummy\nemail = dummy@example.invalid\n")
    script = "git init -q main && cd main && git commit -q --allow-empty -m first && git worktree add -q -b w ../my*"
    subprocess.run(script, shell=True, cwd=rig.root, env=rig.environment, check=True)
    put(rig.workspace / "new.txt")
    for view in (None, await rig.view()):
        assert await rig.says("git log --format=%s && git status --short", view) == "first\n?? new.txt"
