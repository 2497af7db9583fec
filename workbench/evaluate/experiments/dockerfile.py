"""Reads a Dockerfile as far as the sandbox can stand in for it: a stock base, a folder, variables and copies."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

_STOCK = re.compile(
    r"(?:(?:docker\.io/|public\.ecr\.aws/docker/)?(?:library/)?(?:ubuntu|debian|python|alpine|busybox|bash)"
    r"|ghcr\.io/laude-institute/t-bench/(?:python|ubuntu)[\w-]*)(?::[\w.-]+)?(?:@sha256:\w+)?"
)
_WITHOUT_EFFECT = ("LABEL", "MAINTAINER", "EXPOSE", "CMD", "STOPSIGNAL")  # Harbor replaces the command
_LONGEST_LINE = 65_535  # as in Docker
_VARIABLE = re.compile(r"\\(\$)|\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}|('[^']*')")


class NeedsImage(Exception):
    """Its message completes "It needs a container image, since …"."""


@dataclass(frozen=True)
class Copy:
    sources: tuple[str, ...]  # globs in the task's environment folder
    target: str  # absolute; ends in a slash if it must be a folder
    mode: int | None = None


@dataclass
class Recipe:
    workdir: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    copies: list[Copy] = field(default_factory=list)


def read_dockerfile(text: str, inherited: Mapping[str, str]) -> Recipe:
    """`inherited` stands in for the base's variables. Raises NeedsImage, or ValueError for a broken line."""
    recipe, arguments, based = Recipe(), dict[str, str](), False
    for verb, given in _instructions(text):
        rest = _expanded(given, {**inherited, **arguments, **recipe.variables})
        if verb in _WITHOUT_EFFECT or (verb == "USER" and rest.partition(":")[0] in ("root", "0")):
            continue
        if verb not in ("FROM", "WORKDIR", "ENV", "ARG", "COPY"):
            raise NeedsImage(f"its Dockerfile has {verb[:20]}")
        if not rest:
            raise ValueError(f"{verb} has nothing after it")
        if verb == "FROM":
            base = next((word for word in rest.split() if not word.startswith("--")), "")
            if based or not _STOCK.fullmatch(base):
                raise NeedsImage("its Dockerfile has several stages" if based else f"it builds on {base}")
            based = True
        elif verb == "WORKDIR":
            recipe.workdir = _absolute(recipe.workdir, " ".join(shlex.split(rest)))
        elif verb == "COPY":
            recipe.copies.append(_copy(rest, recipe.workdir))
        elif verb == "ENV" and "=" not in rest.split()[0]:
            name, *value = shlex.split(rest)
            recipe.variables[name] = " ".join(value)
        else:
            pairs = dict(word.partition("=")[::2] for word in shlex.split(rest))
            (recipe.variables if verb == "ENV" else arguments).update(pairs)
    if not based:
        raise ValueError("it has no FROM")
    return recipe


def _instructions(text: str) -> Iterator[tuple[str, str]]:
    lines = [line for line in text.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    for line in re.sub(r"\\[ \t]*(?:\n|\Z)", "", "\n".join(lines)).split("\n"):
        if words := line.split(None, 1):
            yield words[0].upper(), "".join(words[1:]).strip()


def _expanded(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        return found[1] or found[5] or variables.get(found[2] or found[3]) or found[4] or ""

    # Counted first, since a variable that doubles itself on each line would fill the memory.
    if len(text) + sum(len(value(found)) for found in _VARIABLE.finditer(text[:_LONGEST_LINE])) > _LONGEST_LINE:
        raise ValueError(f"with its variables, a line is longer than the limit of {_LONGEST_LINE:,} characters")
    return _VARIABLE.sub(value, text)


def _copy(rest: str, workdir: str | None) -> Copy:
    mode = None
    while option := re.match(r"--([\w-]+)(?:=(\S*))?\s+", rest):
        if option[1] == "chmod" and re.fullmatch("[0-7]{3,4}", option[2] or ""):
            mode = int(option[2], 8) & 0o777
        elif option[1] not in ("chown", "link"):
            raise NeedsImage(f"its Dockerfile has COPY --{option[1]}")
        rest = rest[option.end() :]
    if rest.startswith("<<"):
        raise NeedsImage("its Dockerfile has COPY with a here-document")
    words = [str(word) for word in json.loads(rest)] if re.match(r'\[\s*"', rest) else shlex.split(rest)
    if len(words) < 2:
        raise ValueError("COPY needs a source and a target")
    is_folder = posixpath.basename(words[-1]) in ("", ".")
    return Copy(tuple(words[:-1]), _absolute(workdir, words[-1]).rstrip("/") + "/" * is_folder, mode)


def _absolute(workdir: str | None, path: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(workdir or "/", path)).lstrip("/")
