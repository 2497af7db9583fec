"""The `export` command."""

from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.cli.progress import counting
from workbench.client import Run, Workbench
from workbench.client.exchanging import exporting
from workbench.core.errors import BadInput
from workbench.core.text import count


def export(arguments: Namespace) -> int:
    name, run = _format(arguments), Workbench().run(arguments.run)
    if arguments.endpoint is not None:
        return _send(run, arguments)
    output = run.id + exporting.FORMATS[name].suffix if arguments.output is None else arguments.output
    with counting("Exporting") as progress:
        done = exporting.export_run(run, name, output, progress, content=arguments.content)
    if arguments.json:
        print_json({"id": run.id, "format": name, "path": str(done.path), "bytes": done.size, "notes": done.notes})
    else:
        say("\n".join([f"Wrote {done.path} ({exporting.FORMATS[name].label}, {done.size:,} bytes).", *done.notes]))
    return 0


def _send(run: Run, arguments: Namespace) -> int:
    with counting("Exporting") as progress:
        sent = exporting.send_spans(run, arguments.endpoint, progress, content=arguments.content)
    if arguments.json:
        print_json({"id": run.id, "format": "otel", **asdict(sent)})
    else:
        say("\n".join([f"Sent {count(sent.spans, 'span')} to {sent.endpoint}, as trace {sent.trace_id}.", *sent.notes]))
    return 0


def _format(arguments: Namespace) -> str:
    if arguments.output == "-":
        raise BadInput("--output needs a file: an export is not written to standard output.")
    if arguments.endpoint is not None and arguments.output is not None:
        raise BadInput("Give --endpoint or --output, not both.")
    if arguments.format is not None:
        name: str = arguments.format.lower()
    elif arguments.endpoint is not None:
        name = "otel"
    elif arguments.output is not None:
        name = exporting.format_of(arguments.output)
    else:
        raise BadInput(f"Give --output FILE, or a --format: {', '.join(exporting.FORMATS)}.")
    if name not in exporting.FORMATS:
        raise BadInput(f"There is no format {name!r}. The formats are: {', '.join(exporting.FORMATS)}.")
    if name != "otel" and (arguments.content or arguments.endpoint is not None):
        raise BadInput(f"--{'content' if arguments.content else 'endpoint'} goes with --format otel only.")
    return name
