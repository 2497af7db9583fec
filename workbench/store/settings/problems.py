"""What is wrong with a key or a value, and what was probably meant."""

import difflib
import re
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from workbench.core.inputs.model_names import PROVIDERS
from workbench.core.text import one_line
from workbench.store.settings.keys import KEYS
from workbench.store.settings.lines import Place
from workbench.store.settings.models import SLOTS
from workbench.store.settings.paths import KeyPath, dotted

_MOST_PROBLEMS = 6
_OTHER_NAMES = {"copy": "work_in_copy", "budget": "max_usd", "cap": "max_usd", "max_cost": "max_usd"}
_SECRET = re.compile(r"(?:^|_)(?:api_?)?(?:key|token|secret|password)$")
_EXPECTED = {
    "tuple_type": 'a list is expected, as in ["one", "two"]',
    "string_type": "text in quotation marks is expected",
    "bool_parsing": "write true or false",
    "bool_type": "write true or false",
    "model_type": "a table of keys is expected",
    "dict_type": "a table of keys is expected",
    "greater_than": "it must be above zero",
}


def explain(error: ValidationError, where: Callable[[Place], str]) -> str:
    """A line for each problem. `where` names the file and line, or the variable."""
    found = error.errors(include_url=False)
    lines = [": ".join(filter(None, (where(each["loc"]), _explain(each)))) for each in found[:_MOST_PROBLEMS]]
    more = [f"And {len(found) - _MOST_PROBLEMS} more."] if len(found) > _MOST_PROBLEMS else []
    return "\n".join([*sorted(lines, key=lambda line: _number(line)), *more])


def _number(line: str) -> int:
    return int(found[1]) if (found := re.search(r", line (\d+):", line)) else 0


def _explain(problem: Any) -> str:
    path = tuple(name for name in problem["loc"] if isinstance(name, str))
    kind, given = problem["type"], problem["input"]
    if kind == "extra_forbidden":
        return unknown(path, given if isinstance(given, dict) else None)
    if path[-1:] == ("[key]",) and path[0] == "prices":
        path = path[:-1]
    elif path[-1:] == ("[key]",):
        close = difflib.get_close_matches(path[-2].lower(), PROVIDERS, 1, 0)[0]
        return f"`{_shown(path[:-1])}` is not a provider. Did you mean `providers.{close}`?"
    if kind == "missing":
        return f"`{_shown(path)}` is missing.{' A price needs input and output.' * (path[0] == 'prices')}"
    if kind == "value_error":
        return f"`{_shown(path)}`: {one_line(str(problem['ctx']['error']), 300).removesuffix('.')}."
    if path == ("hooks",):
        return "`hooks`: begin each hook with [[hooks]], in double brackets."
    expected = _EXPECTED.get(kind) or problem["msg"].replace("Input should", "it should")
    got = "a table" if isinstance(given, dict) else str(given).lower() if isinstance(given, bool) else repr(given)
    return f"`{_shown(path)}` cannot be {one_line(got, 60)}: {expected}."


def unknown(path: KeyPath, table: dict[str, Any] | None = None) -> str:
    """`table`: what it holds, if it is one. No value is repeated, since it may be a secret."""
    said, name = f"`{_shown(path)}` is not a setting.", _plain(path[-1])
    if _SECRET.search(name) and not name.startswith("max"):
        return f"{said} Keys are never kept in a file: use the environment, or `workbench provider set NAME --key`."
    if inside := next((each for each in _known(path) if each[:-1] == path), None):
        return f"`{_shown(path)}` is a table. Name a key in it, such as `{dotted(inside)}`."
    right = _nearest(path, table is not None)
    if right is None:
        inner = next((each for each in table or () if (each,) in _known(())), None)
        if inner:
            return f"{said} `{inner}` belongs at the top of the file, before any [table]."
        return f"{said} `workbench init --print` lists the keys."
    meant = f"{said} Did you mean `{dotted(right)}`?"
    if right[:-1] == path[:-1] or right[-1] != name:
        return meant
    place = f"under [{dotted(right[:-1])}]" if right[:-1] else "at the top of the file, before any [table]"
    return f"{meant} It belongs {place}."


def _nearest(path: KeyPath, is_table: bool) -> KeyPath | None:
    name, known = _plain(path[-1]), _known(path)
    if not is_table and len(path) == 1 and name in _OTHER_NAMES:
        return (_OTHER_NAMES[name],)
    if is_table:
        known = list(dict.fromkeys(each[:depth] for each in known for depth in range(1, len(each))))

    def likeness(right: KeyPath) -> float:
        own = difflib.SequenceMatcher(None, name, right[-1]).ratio()
        if set(name.split("_")) <= set(right[-1].split("_")):
            own = max(own, 0.8)
        if right[:-1] == path[:-1]:
            return own + 0.1
        joined = difflib.SequenceMatcher(None, _plain("_".join(path)), "_".join(right)).ratio()
        return max(own, joined + 0.1 if joined > 0.9 else 0) - 0.01 * len(right) - 0.01 * (right[0] in SLOTS)

    best = max(known, key=likeness)
    return best if likeness(best) >= 0.6 else None


def _known(near: KeyPath) -> list[KeyPath]:
    def named(path: KeyPath) -> KeyPath:
        own = near[1] if len(near) > 2 and near[0] == path[0] else "NAME"
        return tuple(own if name == "*" else name for name in path)

    known = [named(key.path) for key in KEYS]
    if near[:1] == ("projects",) and len(near) > 2:
        return [(*near[:2], *each) for each in known if each[0] == "rules"]
    return known


def _plain(name: str) -> str:
    return re.sub(r"[-. ]", "_", re.sub("(?<=[a-z])(?=[A-Z])", "_", name[:100])).lower()


def _shown(path: KeyPath) -> str:
    return one_line(dotted(path), 120)
