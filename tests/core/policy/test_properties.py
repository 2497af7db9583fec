import contextlib
import time
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.policy.judging import LEVELS, WORKSPACE, at, call, shell
from workbench.core.errors import BadInput
from workbench.core.policy.protect import check_glob, is_protected

repeatable = settings(derandomize=True, deadline=None, max_examples=400, database=None)

PIECES = [
    *"git push rm cd find -exec xargs env bash -c eval python -m curl -d cp for in do done if then fi EOF a=".split(),  # noqa: SIM905
    *" \n\t\r\\'\"`$(){}[]<>|&;#*~/.,=!\0é😀\ud800",
    *(" ", " ", "<<EOF\n", "\nEOF\n", "$(", "${", "$'", "&&", "2>&1", "<<<", "write_file:"),
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
spaced = st.lists(st.sampled_from(PIECES), max_size=15).map(" ".join)
anything = st.none() | st.integers() | st.lists(st.text(), max_size=2) | texts | spaced
TOOLS = ["shell", "start_process", "write_file", "read_file", "search", "mcp__a__b", ""]

COVERED = ["touch a", "echo 'a; b'", "git add .", "echo $(touch a)", "(touch a)", "echo a 2>/dev/null", "echo `echo`"]
UNCOVERED = ["rm b", "touchy", "echo $(rm b)", "echo a > b", "\\rm b", "rm b 2>&1", "[ -f a ]", "(make)", "x=`id`"]
joints = st.sampled_from([" && ", " || ", "; ", " | ", "\n", " & ", " # note\n", " &&\n"])


@repeatable
@given(st.sampled_from(LEVELS), st.sampled_from(TOOLS), anything, st.none() | texts, st.booleans())
def test_no_call_makes_the_judge_raise(level: Any, tool: str, value: Any, real: str | None, confined: bool) -> None:
    setting = at(level, "git *", ask="rm a*", deny="write_file:a/**", protect=("tests/",), confined=confined)
    ruling = call(setting, tool, real=real, command=value, path=value)
    assert bool(ruling.why) == (ruling.effect != "allow")


@repeatable
@given(texts)
def test_any_text_is_a_pattern_or_bad_input(text: str) -> None:
    with contextlib.suppress(BadInput):
        shell(at("ask", text, deny=text), "echo a > b")
    with contextlib.suppress(BadInput):
        is_protected(text, [check_glob(text, WORKSPACE)])


@repeatable
@given(st.lists(st.tuples(st.sampled_from(COVERED), joints), min_size=1, max_size=6), st.sampled_from(UNCOVERED))
def test_an_uncovered_command_after_an_allowed_chain_always_asks(chain: list[tuple[str, str]], last: str) -> None:
    setting = at("ask", "touch *", "echo *", "git add *")
    start = "".join(command + joint for command, joint in chain)
    assert shell(setting, f"{start}touch z").effect == "allow"
    assert shell(setting, start + last).effect == "ask"


def test_a_malformed_call_is_left_for_the_tool_to_refuse() -> None:
    assert call(at("ask"), "shell").effect == call(at("ask"), "write_file", path=3).effect == "allow"


def test_a_large_heredoc_and_a_long_chain_are_still_read() -> None:
    assert shell(at("guarded"), "cat > a <<'E'\n" + "git push (a || b);\n" * 20_000 + "E").effect == "allow"
    assert shell(at("ask", "touch *"), " && ".join(["touch a"] * 1_000)).effect == "allow"


def test_what_is_too_deep_to_read_asks_and_passes_no_deny_rule() -> None:
    command = "echo " + "$(" * 500 + "git push" + ")" * 500
    assert shell(at("guarded"), command).effect == "ask"
    assert shell(at("full", deny="git push *"), command).effect == "deny"


@pytest.mark.parametrize(
    "piece",
    [
        "(",
        "$(",
        "a|",
        "a=(",
        "a ",
        "eval ",
        "env ",
        "{a,b}",
        "`",
        '"',
        "${",
        "<<E ",
        "cat <<E\n",
        "cd a;",
        "a=$a$a;",
        "[ ",
        ")",
    ],
)
@pytest.mark.parametrize("times", [300, 8_000, 100_000])
def test_huge_input_is_judged_in_bounded_time(piece: str, times: int) -> None:
    start = time.process_time()
    shell(at("guarded", deny="* a * b *"), piece * times)
    assert time.process_time() - start < 5
