"""Scripts inside a command: the text given to a shell, and what inline code plainly runs."""

import re
import shlex
from collections.abc import Iterator

from workbench.core.policy.command import UNKNOWN, Command, among, first_operand, has_flag, values
from workbench.core.policy.wrappers import is_python

SHELLS = among("sh bash zsh dash ksh ash fish")
_INTERPRETERS = among("node nodejs deno bun tsx ts-node ruby perl php")

_STRING = r"""(?:"(?:\\.|[^"\\\n]){0,2000}"|'(?:\\.|[^'\\\n]){0,2000}'|`[^`]{0,2000}`)"""
_ITEM = rf"[frb]?{_STRING}|[\w.]+(?=\s*[,\]])"
# Strings and comments come first, so that a call which is only mentioned is passed over.
_CALL = re.compile(
    rf"""\"\"\".*?\"\"\"|'''.*?'''|{_STRING}|(?m:^)[ \t]*(?:\#|//)[^\n]*|\b(?P<name>\w+)(?:\(\s*|[ ](?=["']))""",
    re.DOTALL,
)
_LEADING = re.compile(rf"(?:(?:{_ITEM})|[\s,\[]){{1,200}}")
_SPAWNS = among(
    "system popen Popen run call check_call check_output getoutput exec execSync execFile execFileSync spawn "
    "spawnSync shell_exec passthru split"
)
_DELETES = among("rmtree rmSync rmdirSync rm_rf remove_tree")
_SENDS = among("post put patch delete")
_FETCHES = among("fetch urlopen Request request")
_PLACES = {
    r"(pathlib\.)?Path\.home\(\)\s*[,)]|os\.homedir\(\)\s*[,)]|os\.path\.expanduser\(.~/?.\)\s*[,)]": "~",
    r"(os\.getcwd|(pathlib\.)?Path\.cwd|process\.cwd)\(\)\s*[,)]": ".",
}


def is_interpreter(name: str) -> bool:
    return name in SHELLS or name in _INTERPRETERS or is_python(name)


def runs_its_input(command: Command) -> bool:
    """Whether its program comes from a pipe, a heredoc or a substitution."""
    arguments = command.arguments
    if command.name in ("eval", "source", "."):
        return arguments[:1] in ((UNKNOWN,), ("/dev/stdin",))
    if not is_interpreter(command.name):
        return False
    start = _program_at(command)
    from_input = "-" in arguments[:start] or (command.name in SHELLS and has_flag(arguments[:start], "s"))
    return from_input or arguments[start : start + 1] in ((), (UNKNOWN,), ("/dev/stdin",))


def scripts(command: Command) -> Iterator[str]:
    name, arguments = command.name, command.arguments
    if name in SHELLS:
        start = _program_at(command)
        if has_flag(arguments[:start], "n"):
            return
        if has_flag(arguments[:start], "c"):
            yield from arguments[start : start + 1]
    elif name == "eval":
        yield " ".join(arguments)
    elif name in ("trap", "watch"):
        yield from (argument for argument in arguments if " " in argument)
    elif name in ("su", "script", "flock", "npx", "env"):
        yield from values(arguments, *(("-S", "--split-string") if name == "env" else ("-c", "--command")))
    elif name == "git" and arguments[:2] == ("submodule", "foreach"):
        yield " ".join(arguments[2 + first_operand(arguments[2:]) :])
    elif is_interpreter(name):
        for code in values(arguments, "-c", "-e", "-E", "-p", "-r", "--eval"):
            yield from _as_shell(code)
    if runs_its_input(command) and (text := command.input):
        yield from _as_shell(text) if is_interpreter(name) and name not in SHELLS else [text]


def _program_at(command: Command) -> int:
    clusters = [word for word in command.arguments[:8] if re.fullmatch(r"[-+][a-z]*[oO]", word)]
    return first_operand(command.arguments, (*clusters, "-W", "-X", "--rcfile"))


def _as_shell(code: str) -> Iterator[str]:
    """The shell commands that do what the code's calls with literal arguments do."""
    for call in _CALL.finditer(code):
        name, rest = call["name"], code[call.end() : call.end() + 2_000] if call["name"] else ""
        if name in ("SMTP", "SMTP_SSL"):
            yield "" if re.match(r".(localhost|127\.)", rest) else "sendmail"
        elif name in _DELETES:
            places = [place for pattern, place in _PLACES.items() if re.match(pattern, rest)]
            yield shlex.join(["rm", "-r", *(places or _literals(rest)[:1])])
        elif name in _SPAWNS and (name != "split" or code.endswith("shlex.", 0, call.start())):
            words = _literals(rest)
            yield (
                shlex.join(words)
                if "[" in rest.partition(")")[0] and words and " " not in words[0]
                else "".join(words[:1])
            )
        elif name in _SENDS or (name in _FETCHES and _has_body(rest.partition(")")[0])):
            urls = [word for word in _literals(rest)[:2] if re.match("https?://", word)]
            yield shlex.join(["curl", "-X", "POST", *urls]) if urls else ""


def _has_body(arguments: str) -> bool:
    return bool(re.search(r"""\bdata\s*=|["'](POST|PUT|PATCH|DELETE)["']""", arguments, re.IGNORECASE))


def _literals(text: str) -> list[str]:
    leading = _LEADING.match(text)
    items = re.findall(_ITEM, leading[0] + ",") if leading else []
    return [re.sub(r"\\(.)", r"\1", item.lstrip("frb")[1:-1]) if item[-1] in "'\"`" else UNKNOWN for item in items]
