"""Commands that run another command, given as their arguments."""

import re
from collections.abc import Iterator
from dataclasses import replace

from workbench.core.policy.command import UNKNOWN, Command, Word, among, first_operand, has_flag, moved, values

_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_UV = "--with --python -p --project --directory --extra --group --package --env-file --from"

# Each with its options that take a value.
_WRAPPERS = {
    name: among(valued)
    for names, valued in {
        "sudo doas pkexec": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
        "env": "-u -C --unset --chdir",
        "timeout": "-s -k --signal --kill-after",
        "nohup setsid builtin command busybox unbuffer chronic taskset": "",
        "exec": "-a",
        "time": "-f -o",
        "nice ionice": "-n -c",
        "stdbuf": "-i -o -e",
        "flock": "-w -E",
        "watch": "-n --interval",
        "strace ltrace": "-e -o -p -s",
        "xvfb-run": "-s -n -f -e",
        "xargs parallel": "-I -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter",
        "npx bunx pnpx": "-p --package",
        "uvx": _UV,
    }.items()
    for name in names.split()
}
_AFTER_ONE_OPERAND = among("timeout flock taskset")
_RUNNERS = {
    **dict.fromkeys(among("uv poetry pipenv pdm hatch pipx rye pixi conda mamba micromamba"), ("run",)),
    **dict.fromkeys(among("npm pnpm yarn bun bundle"), ("exec", "dlx", "x")),
}
_GIT_VALUED = among("-C -c --git-dir --work-tree --namespace --config-env")
_FIND_ACTIONS = among("-exec -execdir -ok -okdir")
_FIND_FILTERS = re.compile(r"-(i?(name|path|regex|wholename|lname)|[acm](time|min)|newer\w*|size|empty|user|perm)")


def is_python(name: str) -> bool:
    return bool(_PYTHON.fullmatch(name))


def wrapped(command: Command) -> Iterator[Command]:
    """What the command runs, one layer down."""
    name, arguments = command.name, command.arguments
    if name == "git":
        yield from _git(command)
    elif name == "find":
        yield from _find(command)
    elif is_python(name):
        start = first_operand(arguments, ("-W", "-X"))
        if "-m" in arguments[:start]:
            yield _rest(command, start)
    elif name in _RUNNERS:
        valued = among(f"{_UV} -n --name")
        start = first_operand(arguments, valued)
        if arguments[start : start + 1] and arguments[start] in _RUNNERS[name]:
            yield _rest(command, start + 1 + first_operand(arguments[start + 1 :], valued))
    elif name in _WRAPPERS and not (name == "command" and has_flag(arguments[:1], "vV")):
        yield _unwrapped(command)


def find_roots(command: Command) -> list[str]:
    """The folders that a find goes through, each with a last name that says whether a filter narrows it."""
    arguments = command.arguments[sum(argument in ("-L", "-H", "-P") for argument in command.arguments[:2]) :]
    end = next((index for index, word in enumerate(arguments) if word.startswith(("-", "(", "!"))), len(arguments))
    filters = [
        after
        for before, word, after in zip(("", *arguments), arguments, (*arguments[1:], ""), strict=False)
        if _FIND_FILTERS.fullmatch(word) and before not in ("!", "-not") and after != "*"
    ]
    found = ".git" if ".git" in filters and "-prune" not in arguments else UNKNOWN if filters else "*"
    return [f"{root}/{found}" for root in arguments[:end] or (".",)]


def _rest(command: Command, start: int) -> Command:
    words = command.words[1 + start :]
    if words and (versioned := re.fullmatch(r"([\w-]+)@[\w.^~]+", words[0].text)):
        words = (Word(versioned[1]), *words[1:])
    return replace(command, words=words)


def _unwrapped(command: Command) -> Command:
    name, arguments = command.name, command.arguments
    start = first_operand(arguments, _WRAPPERS[name]) + (name in _AFTER_ONE_OPERAND)
    while start < len(arguments) and re.match(r"\w+=|--$", arguments[start]):
        start += 1
    inner = _rest(command, start)
    if name == "env" and (folders := values(arguments[:start], "-C", "--chdir")):
        return replace(inner, folders=moved(command.folders, folders[0]))
    if name == "xargs" and inner.words and command.fed_by:
        feeder = command.fed_by[-1]
        everything = feeder.name == "ls" and all(word.startswith("-") for word in feeder.arguments)
        fed = find_roots(feeder) if feeder.name == "find" else ["*"] if everything else []
        return replace(inner, words=(*inner.words, *(Word(text, sure=False) for text in fed)), fed_by=(), stdin="")
    return inner


def _git(command: Command) -> Iterator[Command]:
    if start := first_operand(command.arguments, _GIT_VALUED):
        folders = command.folders
        for folder in values(command.arguments[:start], "-C")[:8]:
            folders = moved(folders, folder)
        yield replace(command, words=(command.words[0], *command.words[1 + start :]), folders=folders)


def _find(command: Command) -> Iterator[Command]:
    found = [Word(root, sure=False) for root in find_roots(command)[:16]]
    inner: list[Word] | None = None
    for word in (*command.words, Word(";")):
        if inner is None:
            inner = [] if word.text in _FIND_ACTIONS else None
        elif word.text in (";", "+"):
            yield replace(command, words=tuple(inner))
            inner = None
        else:
            inner += found if word.text == "{}" else [word]
