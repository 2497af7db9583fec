"""A person's rule, and the forms that its pattern can take."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.policy.addresses import FETCH, host_of
from workbench.core.text import one_line, printable

SHELL_TOOLS = ("shell", "start_process")
READING_TOOLS = ("read_file", "search")
WRITING_TOOLS = ("write_file", "edit_file")
PATH_TOOLS = (*READING_TOOLS, *WRITING_TOOLS)
LONGEST_PATTERN = 1_000

_TOOL_AND_GLOB = re.compile(r"([\w*?-]+):(.*)", re.DOTALL)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")


class Rule(Frozen):
    effect: Literal["allow", "ask", "deny"]
    pattern: str
    scope: Literal["run", "project", "user"] = "run"


def check_pattern(text: str) -> str:
    pattern = text.strip()
    if not pattern:
        raise BadInput("A rule cannot be empty. Give a command such as 'git add *', or TOOL:GLOB.")
    if len(pattern) > LONGEST_PATTERN:
        raise BadInput(f"A rule can have {LONGEST_PATTERN:,} characters at most.")
    if "\n" in pattern or printable(pattern) != pattern:
        raise _bad(pattern, "holds a line break or a control character")
    if not (parts := path_pattern(pattern)):
        return _check_command(pattern)
    tool, glob = tool_name(parts[0]), parts[1].strip()
    if tool == FETCH:
        return _check_host(glob)
    return check_pattern(glob) if tool in SHELL_TOOLS else _check_path(tool, glob)


def tool_name(text: str) -> str:
    """The same for every spelling of a tool's name, or of a glob over names."""
    return re.sub(r"\[[^]]*]|-", lambda found: "_" if found[0] == "-" else found[0], text.lower())


def path_pattern(pattern: str) -> tuple[str, str] | None:
    """The tool and the glob of TOOL:GLOB."""
    found = _TOOL_AND_GLOB.fullmatch(pattern)
    return (found[1], found[2]) if found else None


@lru_cache(maxsize=1024)
def command_pattern(pattern: str) -> tuple[str, ...]:
    """One glob for each word; none if the pattern is no command."""
    try:
        return () if path_pattern(pattern) else tuple(shlex.split(pattern))
    except ValueError:
        return ()


def join_words(globs: Iterable[str]) -> str:
    return " ".join(glob if re.fullmatch(r"""[^\s'"\\;&|<>()`$]+""", glob) else shlex.quote(glob) for glob in globs)


def _check_command(pattern: str) -> str:
    try:
        words = shlex.split(pattern)
    except ValueError:
        raise _bad(pattern, "has a quote that is not closed, or ends in a backslash") from None
    if sign := re.search(r"[;&|<>()`$]", _QUOTED.sub("", pattern)):
        mend = {
            "$": "Put * where the value would be",
            ">": "For a redirect, use write_file:GLOB",
        }.get(sign[0], "Give each simple command a rule of its own, such as 'git add *'")
        raise _bad(pattern, f"has an unquoted {sign[0]}. {mend}")
    if not words[0] or re.match(r"\w+=|[\w*?-]+:", words[0]):
        raise _bad(pattern, "does not start with a command's name")
    return join_words(words)


def _check_host(glob: str) -> str:
    host = glob.lower() if re.fullmatch(r"[A-Za-z0-9_*?.-]+", glob) else host_of(f"http://{glob}")
    if not host or re.search(r"[/#]|:\d*$", glob):
        raise _bad(f"{FETCH}:{glob}", f"needs a host with no scheme, port or path, such as {FETCH}:*.example.org")
    return f"{FETCH}:{host.rstrip('.')}"


def _check_path(tool: str, glob: str) -> str:
    pattern = f"{tool}:{glob}"
    if not any(fnmatchcase(name, tool) for name in PATH_TOOLS):
        raise _bad(pattern, f"names no tool that takes a path. Those are {', '.join(PATH_TOOLS)}")
    if not glob:
        raise _bad(pattern, f"has no glob. For the whole workspace, write {tool}:**")
    if ".." in glob.split("/") or glob.split("/")[0] == "~":
        raise _bad(pattern, "has .. or ~ in its path. Start at the workspace, or give the full path")
    return f"{tool}:{tidy_glob(glob)}"


def tidy_glob(glob: str) -> str:
    """Keeps a leading ./ only where it matters: it ties a lone name to the workspace's root."""
    tidy = posixpath.normpath(glob).strip()
    if tidy == ".":
        return "**"
    lead = "./" if glob.startswith("./") and "/" not in tidy else ""
    return lead + tidy + ("/" if glob.endswith("/") and not tidy.endswith("/") else "")


def _bad(pattern: str, problem: str) -> BadInput:
    return BadInput(f"The rule `{one_line(pattern)}` {problem}.")
