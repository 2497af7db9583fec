"""JSON, TOML and YAML that somebody else wrote. A fault raises BadInput, which names `where` and the line."""

import json
import re
from collections import Counter
from typing import Any

from workbench.core.errors import BadInput
from workbench.core.text import one_line

MOST_NESTING = 100
_MOST_BITS = 14_000  # Python prints no longer a number
# tomllib takes quadratic time and memory over the parts of one dotted key.
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?m)(?:^|[{{,])[ \t]*+\[{{0,2}}(?:{_PART}\.){{{MOST_NESTING}}}"
_BARE_AMOUNT = r"(?i)= *(\$[\d.]{1,20}k?|(?:\d[\d.]{0,20} ?(?:min|[kmshdw])){1,3}) *(?=[,}#]|$)"
_PASTED = {
    ("“", "”", "'", "‘"): 'it needs straight, double quotation marks: "',
    ("```",): "remove the lines of ``` around it",
    ("\xa0",): "there is a no-break space; type a plain one",
}


class NotJson(BadInput):
    def __init__(self, where: str, fault: json.JSONDecodeError, line: int) -> None:
        super().__init__(f"{where}, line {line}, column {fault.colno}: this is not valid JSON ({_cause(fault)}).")
        self.fault = fault


def _cause(fault: json.JSONDecodeError) -> str:
    rest = fault.doc[fault.pos : fault.pos + 3]
    if "escape" in fault.msg:
        return r"a backslash stands alone; in a path, write \\ or /"
    if not fault.doc.strip():
        return "it is empty"
    if pasted := _pasted(rest):
        return pasted
    if rest.startswith(("//", "/*", "#")):
        return "it can have no comments"
    if rest.startswith(("]", "}")) and fault.doc[: fault.pos].rstrip().endswith(","):
        return "no comma may follow the last entry"
    return fault.msg.removesuffix(" at").removesuffix(" starting").lower()


def _pasted(rest: str) -> str | None:
    """What a web page, a chat or a word processor has left at the place of a fault."""
    return next((cause for marks, cause in _PASTED.items() if rest.startswith(marks)), None)


def _unquoted(line: str, column: int) -> str | None:
    found = re.compile(_BARE_AMOUNT).match(line, max(0, line.rfind("=", 0, column)))
    return found and f'put the amount between quotation marks: "{found[1]}"'


def parse_json(text: str, where: str, *, line: int | None = None, unique: bool = False) -> Any:
    """`line`: the number of this one, in a file of JSON Lines. `unique`: no object may have a key twice."""
    place = f"{where}, line {line}" if line else where

    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
            raise BadInput(f"{place}: {one_line(twice, 60)!r} is given twice. Keep one, or rename the other.")
        return found

    try:
        return bounded(json.loads(text, object_pairs_hook=once if unique else None), place, "JSON")
    except json.JSONDecodeError as fault:
        raise NotJson(where, fault, line or fault.lineno) from None
    except RecursionError:
        raise _too_deep(place, "JSON") from None
    except ValueError:
        raise _too_long(place) from None


def parse_toml(text: str, where: str) -> dict[str, Any]:
    import tomllib

    if re.search(_LONG_KEY, text):
        raise _too_deep(where, "TOML")
    try:
        return dict(bounded(tomllib.loads(text), where, "TOML"))
    except tomllib.TOMLDecodeError as fault:
        why, _, place = str(fault).removesuffix(")").rpartition(" (at ")
        if re.search("hex value|Unescaped|Unicode scalar", why):
            why += r"; put a path that has \ between single quotation marks"
        if at := re.fullmatch(r"line (\d+), column (\d+)", place):
            line, column = text.split("\n")[int(at[1]) - 1], int(at[2]) - 1
            why = _pasted(line[column:]) or _unquoted(line, column) or why
        place = place if at else f"line {text.rstrip().count(chr(10)) + 1}"
        raise BadInput(
            f"{where}, {place}: this is not valid TOML ({one_line(why[:1].lower() + why[1:], 200)})."
        ) from None
    except RecursionError:
        raise _too_deep(where, "TOML") from None
    except ValueError:
        raise _too_long(where) from None


def parse_yaml(text: str, where: str) -> Any:
    """Every value stays text, even "1.0" or "no". An alias shares its anchor's value, and is never copied out."""
    import yaml

    try:
        return bounded(yaml.load(text, yaml.BaseLoader), where, "YAML")
    except RecursionError:
        raise _too_deep(where, "YAML") from None
    except (yaml.YAMLError, ValueError, OverflowError) as fault:
        mark, why = getattr(fault, "problem_mark", None), getattr(fault, "problem", None) or str(fault)
        place = f"{where}, line {mark.line + 1}" if mark else where
        raise BadInput(f"{place}: this is not valid YAML ({one_line(why, 200)}).") from None


def bounded(value: Any, where: str, language: str) -> Any:
    level = [value]
    for _ in range(MOST_NESTING + 1):
        if language == "TOML" and any(isinstance(each, int) and each.bit_length() > _MOST_BITS for each in level):
            raise _too_long(where)
        nests = {id(each): each for each in level if isinstance(each, dict | list)}.values()
        if not nests:
            return value
        level = [child for each in nests for child in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep(where, language)


def _too_deep(where: str, language: str) -> BadInput:
    return BadInput(f"{where}: the {language} is nested more than {MOST_NESTING} deep.")


def _too_long(where: str) -> BadInput:
    return BadInput(f"{where}: a number has too many digits.")
