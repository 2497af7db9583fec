"""`context`: what a model call was sent."""

import json
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.history import past
from workbench.client.history.context import Sent, context_sent, wire_body
from workbench.client.history.context_parts import Part
from workbench.core.errors import BadInput
from workbench.core.messages import Json


def context(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    at = run.log.last_seq() if arguments.seq is None else past.parse_seq(run, arguments.seq)
    if (sent := context_sent(run, at)) is None:
        raise BadInput(f"No model had been called by event {at}.")
    if arguments.body:
        if sent.imported:
            raise BadInput("This run was imported, and its source does not hold the body of a request.")
        if (body := wire_body(run, sent)) is None:
            raise BadInput("This call went to a scripted model, so no provider was sent a body.")
        print(json.dumps(body, indent=None if arguments.json else 2))
    elif arguments.json:
        print_json(_as_json(sent) | {"body": wire_body(run, sent)})
    else:
        _in_words(sent, arguments.full)
    return 0


def _as_json(sent: Sent) -> Json:
    return {
        "seq": sent.seq,
        "role": sent.intent.role,
        "purpose": sent.intent.purpose,
        "model": sent.intent.model,
        "max_output_tokens": sent.request.max_output_tokens,
        "input_tokens": sent.tokens,
        "counted_by_provider": sent.usage is not None and not sent.imported,
        "imported": sent.imported,
        "estimated_tokens": sent.by_group(),
        "previous": sent.previous,
        "parts": [_part_json(part) for part in sent.parts],
        "removed": [_part_json(part) for part in sent.removed],
    }


def _part_json(part: Part) -> Json:
    fields = {name: value for name, value in asdict(part).items() if name not in ("key", "size", "tokens")}
    return fields | {"estimated_tokens": None if part.change == "removed" else part.tokens}


def _in_words(sent: Sent, full: bool) -> None:
    say(f"Event {sent.seq}: the {sent.intent.role} calls {sent.model.label}\n{sent.token_words()}\n")
    for group, tokens in sent.by_group().items():
        say(f"{f'≈ {tokens:,}':>10}  {group}")
    say(f"\n{sent.change_words()}\n")
    for part in (*sent.parts, *sent.removed):
        gone = part.change == "removed"
        say(f"{'' if gone else f'≈ {part.tokens:,}':>10}  {part.change:<8} {part.title}")
        for line in (part.text if full and not gone else part.diff).splitlines():
            say(f"{'':>12}{line}")
