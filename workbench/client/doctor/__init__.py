"""What works on this machine, and how to mend what does not. No check calls a model."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path

from workbench.client.doctor import extras, machine, models
from workbench.client.doctor.findings import AREAS, Check, Finding, Status, conclusion
from workbench.client.starting.spec import workspace_folder
from workbench.client.workbench import Workbench
from workbench.core.errors import BadInput, WorkbenchError
from workbench.extensions.loading import cause, patiently

__all__ = ["AREAS", "Check", "Finding", "Status", "conclusion", "examine", "plan_checks"]


def plan_checks(
    workbench: Workbench, project: str | Path | None = None, local: Mapping[str, str] | None = None
) -> list[Check]:
    """Blocks, but starts nothing. `local` holds, by name, the addresses at which to look for a model server."""
    folder = workspace_folder(project, workbench.home) if project else None
    checks = machine.checks(workbench, folder)
    try:
        settings = workbench.settings()
    except BadInput:  # its own check says so; with defaults, what the person turned off would be started
        return checks
    return [*checks, *models.checks(workbench, settings, local), *extras.checks(workbench, folder)]


async def examine(checks: Sequence[Check]) -> AsyncIterator[tuple[Check, list[Finding]]]:
    """Side by side, each as it finishes."""
    tasks = [asyncio.ensure_future(_perform(check)) for check in checks]
    try:
        for finished in asyncio.as_completed(tasks):
            yield await finished
    finally:
        for task in tasks:
            task.cancel()


async def _perform(check: Check) -> tuple[Check, list[Finding]]:
    try:
        return check, await patiently(lambda: list(check.look(check)), check.seconds)
    except TimeoutError:
        found = check.found("problem", f"No answer in {check.seconds:g} s.", check.if_silent)
    except WorkbenchError as error:
        found = check.found("problem", str(error))
    except Exception as error:  # one check must not take the others with it
        found = check.found("problem", f"The check failed: {cause(error)}")
    return check, [found]
