"""What scripts may rely on. `python -m tests.client.surface` adds what is new to public.json, and removes nothing."""

import argparse
import dataclasses
import inspect
import json
import re
from pathlib import Path

from workbench import client
from workbench.cli.parser import build

RECORD = Path(__file__).with_name("public.json")
PAGE = Path(__file__).parents[2] / "docs" / "python.md"
_CAPS = ("max_usd", "max_tokens", "max_rounds", "max_time")


def documented():
    """By public name, the words that its row of the reference has in code."""
    found = {}
    for names, cell in re.findall(r"^\| (`.+?`) \| (.+) \|$", PAGE.read_text("utf-8"), re.MULTILINE):
        words = {*re.findall(r"`(\w+)[`(]", cell), *(_CAPS if "the caps" in cell else ())}
        found |= dict.fromkeys(re.findall(r"\w+", names), words)
    return found


def members(kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    assigned = re.findall(r"self\.(\w+) =", inspect.getsource(kind))
    return {*dir(kind), *fields, *getattr(kind, "model_fields", ()), *assigned}


def _signature(function, only=None):
    """`only`: the public ones of a spec's fields, which are given by keyword after the first three."""
    offers, needs = [], []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.default is each.empty and each.kind is not each.VAR_POSITIONAL:
            needs.append(each.name)
        if only is None or each.name in only:
            offers.append(each.name)
            if each.kind is not each.KEYWORD_ONLY and (only is None or place < 3):
                offers.append(f"{each.name} at {place}")
            if only is None and each.default is not each.empty:
                offers.append(f"{each.name}={each.default!r}")
    return {"offers": offers, "needs": needs}


def python():
    found, words = {}, documented()
    for name in client.__all__:
        kind = getattr(client, name)
        public = sorted(members(kind) & words[name])
        found[name] = {"offers": public + [f"is {base.__name__}" for base in kind.__mro__ if "Error" in base.__name__]}
        if name in ("Workbench", "RunSpec", "ModelSpec"):
            found[f"{name}()"] = _signature(kind, None if name == "Workbench" else public)
        for member in public:
            if inspect.isfunction(method := getattr(kind, member, None)):
                found[f"{name}.{member}()"] = _signature(method)
    return found


def commands(parser=None, name="workbench"):
    offers, needs, below, place = [], [], {}, 0
    for action in (parser or build())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                below |= commands(inner, f"{name} {word}")
        elif not isinstance(action, argparse._HelpAction):
            place += not action.option_strings
            labels = action.option_strings or [f"argument {place}"]
            offers += [label if action.nargs == 0 else f"{label} VALUE" for label in labels]
            offers += [f"{labels[0]} {choice}" for choice in action.choices or ()]
            needs += labels[:1] if action.required and action.nargs != "*" else []
    return {name: {"offers": offers, "needs": needs}} | below


def broken(promised, now):
    """Each promise that is not kept, in words."""
    problems = [f"{name} is gone" for name in promised if name not in now]
    for name in promised.keys() & now.keys():
        old, new = promised[name], now[name]
        problems += [f"{name} has lost {each}" for each in old["offers"] if each not in new["offers"]]
        problems += [f"{name} now needs {each}" for each in new.get("needs", ()) if each not in old.get("needs", ())]
    return sorted(problems)


if __name__ == "__main__":
    now = python() | commands()
    if problems := broken(json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}, now):
        raise SystemExit("\n".join(problems))
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in now.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
