"""Compiles a model's regular expressions and globs, for an engine that takes a time-out."""

import regex

from workbench.tools.base import ToolError

_LARGEST = 100_000
_TOKEN = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(\d++),?\d*+\}|.", regex.DOTALL)
_LINE_BOUND = regex.compile(r"\(\?(?![:=]|P<|i[:)])|\(\*|\\[AZzGKDW]|\[\^|[*+?}]\+")
_GLOB_TOKEN = regex.compile(r"\*\*/|\*+|\[[^\]]+\]|\{[^{}]*\}|.", regex.DOTALL)


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    if _unrolled(pattern) > _LARGEST:
        raise ToolError("The counts in `pattern` are too large. Use * or + instead.", "invalid")
    try:
        return regex.compile(pattern, regex.MULTILINE, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise ToolError(
            f"`pattern` is not a regular expression: {error}. Put a backslash before a literal ( [ {{ . * + or ?.",
            "invalid",
        ) from error


def needs_single_lines(pattern: str) -> bool:
    """Whether a search of a whole text could miss, or be far slower to find, what a search of each line finds."""
    return _LINE_BOUND.search(pattern) is not None


def compile_glob(glob: str) -> regex.Pattern[str]:
    """To be matched against a whole path. It may start at any folder of it."""
    try:
        return regex.compile(f"(?:.*/)?{_translate(glob.removeprefix('./'))}", regex.DOTALL, cache_pattern=False)
    except regex.error as error:
        raise ToolError("`glob` is malformed. Write it like *.py or src/**/*.{ts,tsx}.", "invalid") from error


def _translate(glob: str) -> str:
    return "".join(map(_translate_token, _GLOB_TOKEN.findall(glob)))


def _translate_token(token: str) -> str:
    if token[0] in "*?":
        return {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}.get(token, ".*")
    if len(token) == 1:
        return regex.escape(token)
    if token[0] == "{":
        return f"(?:{'|'.join(map(_translate, token[1:-1].split(',')))})"
    return f"[^{token[2:]}" if token[1] == "!" else token


def _unrolled(pattern: str) -> int:
    """About how large it compiles: the engine unrolls counted repeats, and no time-out covers that."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[1]:
            grown = last * max(1, int(token[1]))
            groups[-1] += grown - last
            last = grown
        elif token[0] == "(":
            groups.append(0)
        elif not token[0].isspace():
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
