"""A simple shell command, as far as its text tells."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

UNKNOWN = "${__}"  # stands in a word for a value that only running would tell
Folders = tuple[str | None, ...]  # where a command may run, the likeliest first; None is a folder not known
_LONGEST_FOLDER = 500


class TooComplex(Exception):
    """The text is too long or too deeply nested to read in bounded time."""


@dataclass(frozen=True)
class Word:
    text: str  # without quotes, and with the best guess for each expansion
    sure: bool = True  # it has no expansion
    wild: bool = False  # it has an unquoted wildcard


@dataclass(frozen=True, eq=False)
class Command:
    source: str
    words: tuple[Word, ...] = ()
    folders: Folders = (".",)
    writes: tuple[Word, ...] = ()  # the targets of its redirects
    reads: tuple[Word, ...] = ()
    stdin: str = ""  # from a heredoc or a here-string
    fed_by: tuple["Command", ...] = ()  # the commands before it in a pipe, and those in its substitutions
    doubt: str = ""  # why no allow rule can cover it

    @cached_property
    def name(self) -> str:
        return posixpath.basename(self.words[0].text) if self.words else ""

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words[1:])

    @property
    def input(self) -> str:
        """The text that plainly reaches its standard input."""
        echoed = (feeder for feeder in self.fed_by if feeder.name in ("echo", "printf"))
        said = (" ".join(word for word in feeder.arguments if word not in ("-e", "-n")) for feeder in echoed)
        passed = (feeder.stdin for feeder in self.fed_by if feeder.name in ("cat", "tee"))
        return "\n".join(filter(None, (self.stdin, *passed, *(text.replace("\\n", "\n") for text in said))))


def moved(folders: Folders, target: str | None) -> Folders:
    if target is None or "$" in target:
        return (None,)
    if target.startswith(("/", "~")):
        return (target,)
    joined = (None if folder is None else posixpath.join(folder, target) for folder in folders)
    return tuple(folder if folder and len(folder) < _LONGEST_FOLDER else None for folder in joined)


def operands(arguments: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """The arguments that are not options. `valued` are the options that take the next word."""
    found: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            found += rest
        elif argument in valued:
            next(rest, None)
        elif argument == "-" or not argument.startswith("-"):
            found.append(argument)
    return found


def first_operand(arguments: Sequence[str], valued: Collection[str] = ()) -> int:
    index = 0
    while index < len(arguments) and arguments[index].startswith(("-", "+")):
        index += 2 if arguments[index] in valued else 1
    return index


def has_flag(arguments: Sequence[str], letters: str, *names: str) -> bool:
    """Finds a short option also in a cluster, such as the f of -rf."""
    return any(
        argument.partition("=")[0] in names
        or (argument[:1] == "-" and argument[1:2] != "-" and any(letter in argument for letter in letters))
        for argument in arguments
    )


def values(arguments: Sequence[str], *names: str) -> list[str]:
    """The values of an option, written as -x V, -xV, --long V or --long=V."""
    found: list[str] = []
    for index, argument in enumerate(arguments):
        if argument in names:
            found += arguments[index + 1 : index + 2]
        elif argument.partition("=")[0] in names:
            found.append(argument.partition("=")[2])
        elif argument[:2] in names:
            found.append(argument[2:])
    return found


def among(text: str) -> frozenset[str]:
    return frozenset(text.split())
