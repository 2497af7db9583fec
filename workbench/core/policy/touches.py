"""The files that a command plainly reads, writes or removes."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from workbench.core.policy.command import Command, among, has_flag, operands, values
from workbench.core.policy.wrappers import find_roots

REMOVERS = among("rm rmdir unlink shred rimraf trash")
_READERS = among("cat head tail less more nl tac od xxd strings base64 wc sort cut diff cmp source .")
_SEARCHERS = among("grep egrep rg awk sed jq")
_DEVICES = re.compile(r"/dev/(null|zero|tty|std(in|out|err)|fd/\d+)")


@dataclass(frozen=True)
class Touch:
    how: Literal["read", "write", "remove"]
    path: str


def is_sink(path: str) -> bool:
    return bool(_DEVICES.fullmatch(path))


def touches(command: Command) -> list[Touch]:
    found = [Touch("write", path) for path in (*(word.text for word in command.writes), *_written(command))]
    found += [Touch("read", path) for path in (*(word.text for word in command.reads), *_read(command))]
    found += [Touch("remove", path) for path in _removed(command)]
    return [touch for touch in found if touch.path and not is_sink(touch.path)]


def _removed(command: Command) -> list[str]:
    name, arguments = command.name, command.arguments
    if name in REMOVERS:
        return operands(arguments)
    if name == "find" and "-delete" in arguments:
        return find_roots(command)
    if name == "mv":
        return _sources_and_target(command)[0]
    if name == "git" and arguments[:1] in (("rm",), ("mv",)) and "--cached" not in arguments:
        return operands(arguments[1:])[: -1 if arguments[0] == "mv" else None]
    return []


def _written(command: Command) -> Iterator[str]:
    name, arguments = command.name, command.arguments
    if name in ("tee", "touch", "truncate", "mkdir", "sponge"):
        yield from operands(arguments, ("-s", "-m", "-r", "-d", "-t"))
    elif name in ("cp", "mv", "ln", "install", "rsync"):
        sources, target = _sources_and_target(command)
        # The target may be a folder, which the text does not tell.
        if target and not (target.endswith("/") or posixpath.basename(target) in (".", "..")):
            yield target
        if target and "." not in posixpath.basename(target).strip("."):
            yield from (posixpath.join(target, posixpath.basename(source)) for source in sources)
    elif name in ("sed", "perl") and any(re.match(r"-[nprEszlaw0]*i|--in-place", word) for word in arguments):
        valued = ("-e", "-f", "--expression", "--file")
        yield from [path for path in operands(arguments, valued) if path][0 if values(arguments, *valued) else 1 :]
    elif name == "dd":
        yield from (argument[3:] for argument in arguments if argument.startswith("of="))
    elif name == "curl":
        yield from values(arguments, "-o", "--output")
    elif name == "wget":
        yield from values(arguments, "-O", "--output-document", "-P")
    elif name == "unzip":
        yield from values(arguments, "-d")
    elif name == "tar" and (has_flag(arguments, "x", "--extract") or "".join(arguments[:1]).startswith("x")):
        yield from values(arguments, "-C", "--directory")


def _read(command: Command) -> list[str]:
    if command.name == "cp":
        return _sources_and_target(command)[0]
    if command.name in _SEARCHERS:
        return operands(command.arguments)[1:]
    return operands(command.arguments) if command.name in _READERS else []


def _sources_and_target(command: Command) -> tuple[list[str], str]:
    named = () if command.name == "rsync" else ("-t", "--target-directory")
    paths = operands(command.arguments, (*named, "-m", "--exclude"))
    if folders := values(command.arguments, *named):
        return paths, f"{folders[0]}/"
    return (paths[:-1], paths[-1]) if len(paths) > 1 else ([], "")
