"""What the command line says of an error that nobody foresaw. It imports little, as an import may be the cause."""

import logging
import sys

from workbench.core.text import one_line
from workbench.diagnostics import logs, reports
from workbench.diagnostics.hiding import without_secrets
from workbench.store.home import Home

log = logging.getLogger(__name__)


def explain(error: Exception) -> None:
    home = Home.default()
    text = reports.report(home, reports.trace_of(error))
    with logs.logging_to(home, "command"):
        log.error("Ended by an unexpected error.", exc_info=error)
    cause = one_line(without_secrets(f"{type(error).__name__}: {error}"), 300)
    print(f"workbench: An unexpected error ended this command. Background runs go on.\n  {cause}", file=sys.stderr)
    if path := reports.save(home, text):
        print(f"A report, without keys or your name, is in {path}. Nothing was sent.", file=sys.stderr)
    else:
        print(f"Its report could not be saved, so here it is. Nothing was sent.\n\n{text}", file=sys.stderr)
