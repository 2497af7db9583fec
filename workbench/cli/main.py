"""The `workbench` command."""

import importlib
import os
import sys

from workbench.cli.parser import parse
from workbench.core.errors import WorkbenchError

BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a narrow locale must not lose the rest of the output
    arguments = parse(sys.argv[1:] if argv is None else argv)
    # Handlers are named, not imported, so that `--help` loads nothing heavy.
    module, _, name = arguments.handler.partition(":")
    try:
        code: int = getattr(importlib.import_module(f"workbench.cli.{module}"), name)(arguments)
        sys.stdout.flush()
    except WorkbenchError as error:
        from workbench.core.text import printable

        print(f"workbench: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 0
    return code
