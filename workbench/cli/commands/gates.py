"""Gates at the command line."""

from argparse import Namespace

from workbench.cli.commands.steering import done
from workbench.cli.printing import gate_lines, print_json, say
from workbench.client import Workbench
from workbench.client.describe import status_words
from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_json
from workbench.core.messages import Json
from workbench.core.text import one_line

_DEEPEST = 64  # as for a model's arguments; much deeper JSON cannot be stored


def inbox(arguments: Namespace) -> int:
    waiting = Workbench().inbox()
    if arguments.json:
        print_json([summary.model_dump(mode="json") for summary in waiting])
        return 0
    for summary in waiting:
        say(f"{summary.id}  {status_words(summary)}  {one_line(summary.title, 60)}")
        lines = [line for gate in summary.gates for line in gate_lines(gate)] or summary.detail.splitlines()
        say("\n".join(f"  {line}" for line in lines) + "\n")
    if not waiting:
        say("Nothing needs you.")
    return 0


def approve(arguments: Namespace) -> int:
    edited, run = read_arguments(arguments.arguments), Workbench().run(arguments.run)
    gate = run.approve(arguments.gate, arguments=edited, outside=arguments.outside, always=arguments.always)
    saved = f" Saved for the {arguments.always}: allow {', '.join(gate.always)}" if arguments.always else ""
    return done(run, arguments, f"Approved {gate.id}.{saved}")


def deny(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    return done(run, arguments, f"Denied {run.deny(arguments.gate, arguments.reason).id}.")


def read_arguments(text: str | None) -> Json | None:
    if text is None:
        return None
    edited = parse_json(text, "The arguments", unique=True)
    if not isinstance(edited, dict):
        raise BadInput('The arguments must be a JSON object, such as {"command": "ls"}.')
    if _is_deeper(edited, _DEEPEST):
        raise BadInput(f"The arguments are nested more than {_DEEPEST} levels deep.")
    return edited


def _is_deeper(value: object, levels: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels < 0 or any(_is_deeper(item, levels - 1) for item in items)
