"""The `workbench` command."""

import gc
import importlib
import os
import sys
from types import ModuleType

from workbench.cli.parser import parse
from workbench.core.errors import WorkbenchError

BAD_INPUT, UNEXPECTED, INTERRUPTED = 2, 70, 130


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a narrow locale must not lose the rest of the output
    arguments = parse(sys.argv[1:] if argv is None else argv)
    # Handlers are named, not imported, so that `--help` loads nothing heavy.
    module, _, name = arguments.handler.partition(":")
    try:
        load = _load if argv is None else importlib.import_module  # a caller's process is not ours to tune
        code: int = getattr(load(f"workbench.cli.commands.{module}"), name)(arguments)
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
    except Exception as error:
        from workbench.cli.crashing import explain

        explain(error)
        return UNEXPECTED  # Python's own 1 would read as a run that ended unverified
    return code


def _load(module: str) -> ModuleType:
    """What an import makes is no garbage. So the collector is spared from searching it, now and on exit."""
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()
