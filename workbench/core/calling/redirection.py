"""A fork's history names its parent's folder. Calls and checks that repeat such a path get the fork's own."""

import re
import shlex
from dataclasses import replace

from workbench.core.config import RunConfig
from workbench.core.messages import ToolCall
from workbench.core.state import Turn

_QUOTING = re.compile(r"""\\.|['"]""", re.DOTALL)
_FILE_TEXT = ("content", "old", "new")  # a fork's files match its parent's byte for byte, so edits must too


def redirected_turn(turn: Turn, config: RunConfig) -> Turn:
    if not config.former:
        return turn
    return replace(turn, queue=tuple(replace(each, call=_call(each.call, config)) for each in turn.queue))


def redirect(text: str, config: RunConfig, *, shell: bool = False) -> str:
    if not config.former:
        return text
    spellings = {
        spelled: folder
        for folder in (*config.former, config.workspace)
        for spelled in (folder, re.sub(r"[^\w/.-]", r"\\\g<0>", folder))
    }
    # Longest first, since one folder's name may begin with another's.
    names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))

    def own(found: re.Match[str]) -> str:
        if spellings[found[0]] == config.workspace:
            return found[0]
        return _quoted(config.workspace, _open_quote(text[: found.start()])) if shell else config.workspace

    return re.sub(rf"(?<![\w.~-])(?:{names})(?![\w+@~-]|\.\w)", own, text)


def _call(call: ToolCall, config: RunConfig) -> ToolCall:
    if call.name in ("assign", "update_plan"):  # checks are known by their text, and redirected when they run
        return call
    arguments = {
        name: redirect(value, config, shell=name == "command")
        if isinstance(value, str) and name not in _FILE_TEXT
        else value
        for name, value in call.arguments.items()
    }
    return call.model_copy(update={"arguments": arguments})


def _open_quote(before: str) -> str:
    quote = ""
    for mark in _QUOTING.findall(before):
        if mark == quote or (quote == "'" and mark == "\\'"):  # a backslash means nothing in single quotes
            quote = ""
        elif not quote and len(mark) == 1:
            quote = mark
    return quote


def _quoted(path: str, quote: str) -> str:
    if quote == '"':
        return re.sub(r'["$`\\]', r"\\\g<0>", path)
    return path.replace("'", "'\\''") if quote else shlex.quote(path)
