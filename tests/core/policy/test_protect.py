import pytest

from tests.core.policy.judging import LEVELS, WORKSPACE, at, call, shell, table
from workbench.core.errors import BadInput
from workbench.core.policy.protect import check_glob, is_protected

GLOBS = ("tests/", "data/ref/**", "*.golden", "./expected.txt", "!tests/scratch.py")


def test_globs_are_read_as_in_gitignore() -> None:
    for path in ("tests/a.py", "web/tests/a/b.py", "data/ref/a/b", "a/b.golden", "expected.txt", "./a/../expected.txt"):
        assert is_protected(path, GLOBS), path
    for path in ("bin/tests", "tests2/a", "a/data/ref/b", "a/expected.txt", "tests/scratch.py", "../a.golden", "."):
        assert not is_protected(path, GLOBS), path


@pytest.mark.parametrize(
    ("text", "glob"),
    [
        (" tests// ", "tests/"),
        ("./tests/**", "tests/**"),
        ("./expected.txt", "./expected.txt"),
        (f"{WORKSPACE}/tests/a.py", "tests/a.py"),
        (f"{WORKSPACE}/tests/", "./tests/"),
        (WORKSPACE, "**"),
    ],
)
def test_a_glob_is_normalised_once_and_for_all(text: str, glob: str) -> None:
    assert check_glob(text, WORKSPACE) == glob == check_glob(glob, WORKSPACE)


@pytest.mark.parametrize("text", ["", "!", "../a", "a/../../b", "/etc/hosts", f"{WORKSPACE}2/a", "~/a", "a\nb"])
def test_a_glob_that_names_nothing_in_the_workspace_is_refused(text: str) -> None:
    with pytest.raises(BadInput):
        check_glob(text, WORKSPACE)


def test_file_tools_cannot_write_a_protected_file_at_any_level() -> None:
    for level in LEVELS:
        setting = at(level, "*", protect=GLOBS)
        assert call(setting, "edit_file", path="tests/a.py").effect == "deny"
        assert call(setting, "write_file", path="link", real=f"{WORKSPACE}/expected.txt").effect == "deny"
        assert call(setting, "read_file", path="tests/a.py").effect == "allow"


@pytest.mark.parametrize(
    "command",
    table("""
        echo a > expected.txt
        make | tee -a expected.txt
        cp out.txt expected.txt
        cp a.py tests
        cp /tmp/expected.txt .
        mv expected.txt old.txt
        rm -rf tests
        rm -rf data
        cd tests && rm a.py
        sed -i s/a/b/ tests/a.py
        git rm tests/a.py
        sh -c 'echo > a.golden'
    """),
)
def test_a_command_that_plainly_writes_a_protected_file_is_denied_to_the_executor(command: str) -> None:
    assert "protected" in shell(at("full", protect=GLOBS), command).why
    assert shell(at("full", protect=GLOBS), command, "auditor").effect == "allow"


@pytest.mark.parametrize(
    "command",
    table("""
        cp expected.txt /tmp/
        cp tests/a.py b.py
        diff out.txt expected.txt > report.txt
        sed -n 1p tests/a.py
        sed -i 's/x/a.golden/' src/a.py
        rm -rf build tests/__pycache__
        cd sub && echo a > expected.txt
    """),
)
def test_a_command_may_read_protected_files_and_clear_their_caches(command: str) -> None:
    assert shell(at("guarded", protect=GLOBS), command).effect == "allow"
