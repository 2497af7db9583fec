import pytest

from tests.core.policy.judging import at, call, shell
from workbench.core.policy.protect import check_glob

WINDOWS, MAC = r"C:\Users\ada\project", "/Users/ada/project"


@pytest.mark.parametrize(
    "path",
    [
        r"tests\a.py",
        "TESTS/a.py",
        "tests./a.py",
        "tests:stream/a.py",
        r"C:tests\a.py",
        r"c:\users\ADA\project\tests\a.py",
        "/c/Users/ada/project/tests/a.py",
        r"\\?\C:\Users\ada\project\tests\a.py",
        r"src\..\tests\a.py",
        r"~/project\tests\a.py",
    ],
)
def test_on_windows_a_protected_file_and_a_deny_rule_hold_under_every_spelling(path):
    for setting in (
        at("full", workspace=WINDOWS, protect=("tests/",)),
        at("full", workspace=WINDOWS, deny=r"write_file:tests\*.py"),
        at("full", workspace=WINDOWS, deny=r"write_file:C:\Users\ada\project\tests"),
    ):
        assert call(setting, "write_file", path=path).effect == "deny"
        assert shell(setting, f"rm '{path}'").effect == "deny"
        assert call(setting, "write_file", path=r"src\a.py").effect == "allow"


@pytest.mark.parametrize("path", ["CAF\u00c9/a", "cafe\u0301/a", "/users/ADA/project/caf\u00e9/a"])
def test_on_macos_they_hold_whatever_the_case_and_the_form_of_accents(path):
    for how in ({"protect": ("caf\u00e9/",)}, {"deny": "write_file:caf\u00e9/**"}):
        assert call(at("full", workspace=MAC, **how), "write_file", path=path).effect == "deny"
        assert call(at("full", **how), "write_file", path=path).effect == "allow"


def test_an_allow_rule_covers_only_the_case_that_it_names():
    setting = at("ask", "write_file:src/**", workspace=WINDOWS)
    assert [call(setting, "write_file", path=path).effect for path in (r"src\a", r"SRC\a")] == ["allow", "ask"]


def test_a_deny_rule_holds_for_a_program_under_another_spelling():
    assert shell(at("full", deny="git push *", workspace=WINDOWS), "Git.exe push origin").effect == "deny"


def test_with_no_sandbox_a_write_to_another_drive_or_a_share_is_asked_about():
    setting = at("guarded", workspace=WINDOWS, confined=False)
    paths = (r"D:\a", r"\\server\share\a", rf"{WINDOWS}2\a", rf"{WINDOWS.lower()}\a")
    assert [call(setting, "write_file", path=path).effect for path in paths] == ["ask", "ask", "ask", "allow"]


def test_deleting_the_workspace_or_its_history_is_seen_on_windows():
    setting = at("guarded", workspace=WINDOWS)
    assert "the whole workspace" in shell(setting, "rm -rf C:/users/ada/Project").why
    assert "history" in shell(setting, "rm -rf .GIT").why


def test_a_glob_to_protect_may_be_a_windows_path():
    assert [check_glob(glob, WINDOWS) for glob in (rf"{WINDOWS}\tests", r"tests\*.py")] == ["./tests", "tests/*.py"]


@pytest.mark.parametrize(
    ("level", "how", "path", "effect"),
    [
        ("full", {"protect": ("tests/", "!tests/Scratch")}, "tests/scratch/a", "deny"),
        ("full", {"protect": ("[!a-z]*",)}, "README", "deny"),
        ("full", {"deny": "write_file:[!a-z]*"}, "README", "deny"),
        ("guarded", {"confined": False}, "/private/PROJECT/a", "ask"),
        ("ask", {"rules": at("ask", "write_file:**").rules}, "/private/PROJECT/a", "ask"),
    ],
)
def test_ignoring_case_weakens_nothing_on_a_disk_that_only_looks_like_a_macs(level, how, path, effect):
    assert call(at(level, workspace="/private/project", **how), "write_file", path=path).effect == effect


def test_an_agent_cannot_steer_a_run_by_the_commands_windows_name():
    assert shell(at("full", workspace=WINDOWS), "Workbench.exe approve r1").effect == "deny"
