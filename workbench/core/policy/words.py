"""Turns the nodes of a word into the text that a program would get."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from workbench.core.policy.command import UNKNOWN, Word

if TYPE_CHECKING:
    from tree_sitter import Node

USUAL_VALUES = {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}

_LONGEST_VALUE = 2_000
_MOST_ALTERNATIVES = 64
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "process_substitution", "arithmetic_expansion")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?([-=?])([^$`]*))?\}")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_ANSI_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)
# Any other variable may pick a program or a library, as PATH, GIT_SSH_COMMAND and NODE_OPTIONS do.
_HARMLESS = re.compile(
    r"CI|DEBUG|VERBOSE|PORT|LANG|LC_\w+|TZ|TERM|COLUMNS|(NO|FORCE)_COLOR|LOG_?LEVEL|(NODE|APP|RAILS|FLASK)_ENV"
    r"|RUST_(BACKTRACE|LOG)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8)|CGO_ENABLED|GOOS|GOARCH"
    r"|(?!npm_|\w*_proxy$)[a-z_][a-z0-9_]*"
)


def is_harmless(variable: str) -> bool:
    return bool(_HARMLESS.fullmatch(variable))


def read_word(nodes: Sequence["Node"], text: str, variables: Mapping[str, str]) -> Word:
    parts = [_part(node, text, variables) for node in nodes]
    joined = "".join(part.text for part in parts)
    return Word(joined, all(part.sure for part in parts), any(part.wild for part in parts))


def alternatives(word: Word) -> list[Word]:
    """Expands a{b,c}."""
    texts = [word.text]
    while word.wild and len(word.text) < _LONGEST_VALUE and len(texts) < _MOST_ALTERNATIVES:
        if not any(_BRACES.search(text) for text in texts):
            break
        texts = [choice for text in texts for choice in _choices(text)]
    return [word] if len(texts) == 1 else [Word(text, sure=False, wild=True) for text in texts]


def _choices(text: str) -> list[str]:
    found = _BRACES.search(text)
    return [text[: found.start()] + part + text[found.end() :] for part in found[1].split(",")] if found else [text]


def _part(node: "Node", text: str, variables: Mapping[str, str]) -> Word:
    raw = text[node.start_byte : node.end_byte]
    if node.type in _EXPANSIONS:
        return Word(_guess(raw.strip(), variables), sure=False)
    if node.type == "raw_string":
        return Word(raw[1:-1])
    if node.type == "ansi_c_string":
        return Word(_ANSI_ESCAPE.sub(_unescaped, raw[2:-1]))
    if node.type == "string":
        return _string(node, text, variables)
    if node.type in ("concatenation", "command_name", "translated_string", "variable_assignment"):
        return read_word(node.children, text, variables)
    if node.type == "$" and text[node.end_byte : node.end_byte + 1] == '"':
        return Word("")
    bare = re.sub(r"\\.", "", raw, flags=re.DOTALL)
    plain = re.sub(r"\\\n|\\(.)", r"\1", raw)
    return Word(plain, sure=not re.search("[$`]", bare), wild=bool(re.search(r"[*?\[{]", bare)))


def _string(node: "Node", text: str, variables: Mapping[str, str]) -> Word:
    pieces, at = [], text.find('"', node.start_byte) + 1
    expansions = [child for child in node.children if child.type in _EXPANSIONS]
    for child in expansions:
        raw = text[child.start_byte : child.end_byte]
        start = child.end_byte - len(raw.lstrip())
        pieces += [_unquoted(text[at:start]), _guess(raw.strip(), variables)]
        at = child.end_byte
    return Word("".join(pieces) + _unquoted(text[at : node.end_byte - 1]), sure=not expansions)


def _unquoted(text: str) -> str:
    return re.sub(r'\\\n|\\([$`"\\])', r"\1", text)


def _guess(raw: str, variables: Mapping[str, str]) -> str:
    if found := _VARIABLE.fullmatch(raw):
        name = found[1] or found[2]
        unset = found[4] if found[3] in ("-", "=") else UNKNOWN if found[3] else f"${{{name}}}"
        value = variables.get(name, unset)
        return value if len(value) <= _LONGEST_VALUE else UNKNOWN
    inner = raw.strip("$()` ")
    if inner in ("pwd", "git rev-parse --show-toplevel"):
        return "."
    if found := re.fullmatch(r"(?:which|command -v) ([\w.-]+)", inner):
        return found[1]
    return "/tmp/scratch" if inner.startswith("mktemp") else UNKNOWN


def _unescaped(found: re.Match[str]) -> str:
    if found[4]:
        return {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}.get(found[4], found[0])
    return chr(int(found[3], 8) if found[3] else int(found[1] or found[2], 16))
