"""`files`, `diff` and `blame`: a run's files at any event."""

import base64
import sys
from argparse import Namespace
from dataclasses import asdict
from functools import partial

from workbench.cli.inputs import flag
from workbench.cli.printing import print_json, say
from workbench.client import Run, Workbench
from workbench.client.history import past
from workbench.client.history.blame import Origin
from workbench.client.history.blame import blame as find_origins
from workbench.client.history.files import content, entry_at, lines
from workbench.core.errors import BadInput
from workbench.core.imported import refuse_foreign
from workbench.core.inputs.amounts import parse_count
from workbench.core.inputs.encoding import decode
from workbench.core.text import one_line
from workbench.workspace.snapshotting import trees

_LONGEST_DIFF = 10**7


def files(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    refuse_foreign(run.state(), "show files")
    at, path = _seq(run, arguments, "at") or run.log.last_seq(), past.inside(run, arguments.path or "")
    if (tree := past.tree_at(run, at)) is None:
        raise BadInput("The run has not looked at its files yet.")
    entry = entry_at(run, tree, path)
    if entry.kind == "folder":
        _list(run, entry, f"{path}/" if path else "", at, arguments.json)
    elif arguments.json:
        data = content(run, entry, path)
        shown = {"seq": at, "path": trees.shown(path), "size": entry.size, "text": decode(data)}
        print_json(shown | {"base64": base64.b64encode(data).decode()})
    elif sys.stdout.isatty():
        say("\n".join(lines(run, entry, path)))
    else:
        sys.stdout.buffer.write(content(run, entry, path))  # byte for byte, so that a redirection restores it
    return 0


def _list(run: Run, folder: trees.Entry, prefix: str, at: int, as_json: bool) -> None:
    found = [
        (path, entry)
        for path, entry in trees.walk(run.objects, folder.ref, prefix)
        if entry.kind != "folder" and ".git" not in path.removeprefix(prefix).split("/")[:-1]
    ]
    if as_json:
        listed = [{"path": trees.shown(path), "kind": entry.kind, "size": entry.size} for path, entry in found]
        print_json({"seq": at, "files": listed})
        return
    for path, entry in found:
        note = f" (not held: {trees.UNHELD[entry.kind]})" if entry.kind in trees.UNHELD else ""
        say(trees.label(path) + (f" → {trees.label(entry.ref)}" if entry.kind == "link" else note))


def diff(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    path, ends = past.inside(run, arguments.path or ""), _ends(run, arguments)
    refuse_foreign(run.state(), "show changes")
    changes = [c for c in (run.changes(*ends) if ends else []) if not path or f"{c.path}/".startswith(f"{path}/")]
    if path and not changes:
        scoped = any(getattr(arguments, name) for name in ("from", "to", "round", "call"))
        raise BadInput(f"{path} did not change there." if scoped else f"The run has not changed {path}.")
    paths = [change.path for change in changes] if path else [None]
    text = "".join(run.diff(*ends, each, _LONGEST_DIFF) for each in paths) if ends else ""
    if arguments.json:
        print_json({"changes": [dict(change) for change in changes], "diff": text})
    else:
        say(text.rstrip("\n") or "No file has changed.")
    return 0


def _ends(run: Run, arguments: Namespace) -> past.Trees | None:
    first, last, call = (_seq(run, arguments, name) for name in ("from", "to", "call"))
    number = flag(arguments, "round", parse_count)
    if sum(given is not None for given in (first or last, call, number)) > 1:
        raise BadInput("Give only one of --round, --call, and --from with --to.")
    if call:
        return past.of_call(run, call)
    if number is not None:
        return past.of_round(run, number, run.log.last_seq())
    return past.between(run, first or 1, last or run.log.last_seq())


def blame(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    at = _seq(run, arguments, "at") or run.log.last_seq()
    found = find_origins(run, trees.shown(past.inside(run, arguments.path)), at)
    numbered = list(enumerate(zip(found.lines, found.origins, strict=True), 1))
    if arguments.json:
        listed = [{"line": number, "text": text, **asdict(origin)} for number, (text, origin) in numbered]
        print_json({"seq": at, "path": found.path, "lines": listed})
        return 0
    heads = {origin: _head(origin) for origin in dict.fromkeys(found.origins)}
    width, digits = max(map(len, heads.values()), default=0), len(str(len(numbered)))
    for number, (text, origin) in numbered:
        say(f"{heads[origin]:<{width}} {number:>{digits}}│ {text}")
    steps = sorted((origin for origin in heads if origin.seq), key=lambda origin: origin.seq or 0)
    for place, origin in enumerate(steps):
        say("\n" * (place == 0) + f"#{origin.seq}, round {origin.round}: {origin.title}")
        if origin.contract is not None:
            say(f"  contract #{origin.contract_seq}, {origin.node}: {one_line(origin.contract)}")
            say(f"  verdict #{origin.verdict_seq}: {origin.verdict}" if origin.verdict_seq else f"  {origin.verdict}")
    return 0


def _head(origin: Origin) -> str:
    who = {"start": "before the run", "person": "you", "process": "you or a process", "call": origin.node}[origin.by]
    return " ".join(filter(None, (f"#{origin.seq}" if origin.seq else "", who, origin.verdict)))


def _seq(run: Run, arguments: Namespace, name: str) -> int | None:
    return flag(arguments, name, partial(past.parse_seq, run))
