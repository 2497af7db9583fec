"""`workbench doctor`."""

import asyncio
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.doctor import Check, Finding, conclusion, examine, plan_checks
from workbench.core.text import one_line

_INDENT = " " * 37


def doctor(arguments: Namespace) -> int:
    findings = asyncio.run(_collect(plan_checks(Workbench(), arguments.project), shown=not arguments.json))
    sound = all(finding.status != "problem" for finding in findings)
    if arguments.json:
        print_json({"ok": sound, "conclusion": conclusion(findings), "findings": list(map(asdict, findings))})
    else:
        say(f"\n{conclusion(findings)}")
    return 0 if sound else 1


async def _collect(checks: list[Check], *, shown: bool) -> list[Finding]:
    """In the order of the checks, though they are shown as they finish."""
    found: dict[Check, list[Finding]] = {}
    async for check, findings in examine(checks):
        found[check] = findings
        for each in findings if shown else ():
            say(f"{each.status:<9}{each.area:<9}{one_line(each.name, 60):<18} {one_line(each.detail, 1000)}")
            if each.mend:
                say(f"{_INDENT}{one_line(each.mend, 1000)}")
    return [finding for check in checks for finding in found[check]]
