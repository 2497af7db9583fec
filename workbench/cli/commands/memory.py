"""Memory across runs at the command line."""

from argparse import Namespace
from collections.abc import Sequence

from workbench.cli import inputs
from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.lasting.memory import Memories, scope_of
from workbench.core.errors import BadInput
from workbench.core.text import count, one_line, visible
from workbench.memory.items import LIVE, USER, Item, Kind, Status


def list_items(arguments: Namespace) -> int:
    items = _memories().items(_scopes(arguments), _statuses(arguments))
    return _print(arguments, [item for item in items if arguments.kind in (None, item.kind)])


def search_items(arguments: Namespace) -> int:
    found = _memories().search(" ".join(arguments.words), _scopes(arguments), _statuses(arguments))
    items = [item for item in found.items if arguments.kind in (None, item.kind)]
    if arguments.json:
        listed = [item.model_dump(mode="json") for item in items]
        print_json({"items": listed, "method": found.method, "note": found.note})
        return 0
    _print(arguments, items)
    say(found.note or f"Searched by {found.method}.")
    return 0


def show_items(arguments: Namespace) -> int:
    memories = _memories()
    item = memories.get(*_ids(arguments))
    uses = memories.uses(item.id)
    if arguments.json:
        print_json(item.model_dump(mode="json") | {"uses": [use.model_dump(mode="json") for use in uses]})
        return 0
    # Nothing is cut or hidden, since the person approves it on this.
    lines = [f"{item.kind.capitalize()} {item.id}, {item.status}{_flags(item)} · {_scope_words(item.scope)}"]
    lines += [visible(text) for text in (item.note, item.name, item.text, item.body) if text]
    lines += [f"{name}: {visible(text)}" for name, text in (("Check", item.check), ("Evidence", item.evidence)) if text]
    lines += [f"Source: run {s.run}, event {s.seq}{' (scripted model)' * s.scripted}" for s in item.sources]
    lines += [f"May contradict {other.id}: {visible(other.text)}" for other in map(memories.get, item.conflicts)]
    for use in uses:
        calls = f"; model calls at {', '.join(map(str, use.calls))}" if use.calls else ""
        lines.append(f"Used: run {use.run}, event {use.seq}, by the {use.role} in round {use.round}{calls}")
    say("\n".join(lines if uses else [*lines, "No run has used it."]))
    return 0


def add_items(arguments: Namespace) -> int:
    name, body = arguments.name or "", inputs.text_or_file(arguments.body or "")
    text, scope = inputs.text_or_file(arguments.text), _scope(arguments) or scope_of(".")
    kind: Kind = arguments.kind or ("skill" if name or body else "lesson")
    return _print_one(arguments, _memories().add(text, scope, kind, name=name, body=body, pinned=arguments.pin))


def edit_items(arguments: Namespace) -> int:
    text, body = (given and inputs.text_or_file(given) for given in (arguments.text, arguments.body))
    changes = {"text": text, "body": body, "name": arguments.name, "scope": _scope(arguments)}
    if all(change is None for change in changes.values()):
        raise BadInput("Give a new text, --name, --body, --project or --user.")
    return _print_one(arguments, _memories().edit(_ids(arguments)[0], **changes))


def pin_items(arguments: Namespace) -> int:
    return _print_one(arguments, _memories().pin(_ids(arguments)[0], not arguments.off))


def approve_items(arguments: Namespace) -> int:
    if not arguments.keep:
        return _print(arguments, _memories().approve(*_ids(arguments)))
    if len(ids := _ids(arguments)) > 1:
        raise BadInput("--keep settles one item at a time.")
    return _print(arguments, [_memories().settle(ids[0], keep_both=arguments.keep == "both")])


def reject_items(arguments: Namespace) -> int:
    return _print(arguments, _memories().reject(*_ids(arguments), reason=arguments.reason))


def retract_items(arguments: Namespace) -> int:
    return _print(arguments, _memories().retract(*_ids(arguments), reason=arguments.reason))


def auto_items(arguments: Namespace) -> int:
    memories, on = _memories(), arguments.switch == "on"
    if arguments.switch:
        memories.set_automatic(_scope(arguments, must_exist=on) or scope_of("."), on)
    scopes = memories.automatic()
    if arguments.json:
        print_json({"automatic": scopes})
    else:
        lines = [f"Proposals are approved automatically for {_scope_words(scope)}." for scope in scopes]
        say("\n".join(lines) or "Every proposal waits for your approval.")
    return 0


def export_items(arguments: Namespace) -> int:
    written = _memories().export(arguments.file, _scopes(arguments))
    if arguments.json:
        print_json({"exported": written})
    else:
        say(f"Wrote {count(written, 'item')} to {arguments.file}.")
    return 0


def import_items(arguments: Namespace) -> int:
    new, known = _memories().import_file(arguments.file, _scope(arguments), approve=arguments.approve)
    if arguments.json:
        print_json({"new": new, "known": known})
    else:
        waits = " Proposals wait for `workbench memory approve`." if new and not arguments.approve else ""
        say(f"Imported {count(new, 'new item')}; {known} known already.{waits}")
    return 0


def _memories() -> Memories:
    return Memories(Workbench())


def _ids(arguments: Namespace) -> list[int]:
    if wrong := [word for word in arguments.ids if not word.isdecimal() or len(word) > 18]:
        raise BadInput(f"{wrong[0]!r} is not an item's number. `workbench memory list` shows them.")
    return [int(word) for word in arguments.ids]


def _scope(arguments: Namespace, *, must_exist: bool = True) -> str | None:
    if arguments.project is None:
        return USER if arguments.user else None
    return scope_of(arguments.project, must_exist=must_exist)


def _scopes(arguments: Namespace) -> list[str]:
    return [scope] if (scope := _scope(arguments, must_exist=False)) else []


def _statuses(arguments: Namespace) -> Sequence[Status]:
    return [arguments.status] if arguments.status else () if arguments.all else LIVE


def _scope_words(scope: str) -> str:
    return "all workspaces" if scope == USER else scope


def _flags(item: Item) -> str:
    flags = ["pinned"] * item.pinned + ["scripted"] * any(source.scripted for source in item.sources)
    flags += [f"may contradict {other}" for other in item.conflicts] + [f"replaces {old}" for old in item.replaces]
    return f" ({', '.join(flags)})" if flags else ""


def _print_one(arguments: Namespace, item: Item) -> int:
    if not arguments.json:
        return _print(arguments, [item])
    print_json(item.model_dump(mode="json"))
    return 0


def _print(arguments: Namespace, items: Sequence[Item]) -> int:
    if arguments.json:
        print_json([item.model_dump(mode="json") for item in items])
        return 0
    for item in items:
        say(f"{item.id:>4}  {item.status:<11}{item.kind:<7}{_scope_words(item.scope)}{_flags(item)}")
        say(f"      {one_line(item.text, 200)}")
    if not items:
        say("There are no such items.")
    return 0
