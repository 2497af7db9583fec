"""Names what went wrong between an agent program and its model, from the little that the program passes on."""

import asyncio
import re

from workbench.api.agent import Child
from workbench.api.model import ModelError
from workbench.core.messages import ProviderProblem
from workbench.core.text import one_line

START_SECONDS = 300.0

_SIGNS: dict[ProviderProblem, str] = {
    "quota": r"\b402\b|insufficient.?(quota|credit|fund)|(usage|spend).?limit|credit balance|billing",
    "auth": r"\b40[13]\b|unauthori[sz]ed|authenticat|(api|bad).?key|\blog(ged)?.?in\b|\bsign.?in\b|provider configured",
    "context": r"context.?(window|length)|prompt is too long",
    "transient": r"\b(408|429|5\d\d)\b|rate.?limit|overload|timed?.?out|connect|temporar|unavailable|internalServer",
}


def failure(title: str, message: str, login: str, hint: str = "") -> ModelError:
    """`login` is the mend for a missing one. `hint` is a code that the program gave, which outranks its words."""
    words = re.sub(r"\w+://\S+", "", message[:2000])  # a port or a path may look like a status
    found = (problem for text in (hint, words) for problem, signs in _SIGNS.items() if re.search(signs, text, re.I))
    problem: ProviderProblem = next(found, "rejected")
    said = f"{title} failed: {one_line(message, 500).rstrip('.')}."
    return ModelError(problem, f"{said} {login}" if problem == "auth" else said)


async def last_words(child: Child) -> str:
    """Of a program whose output has ended."""
    try:
        ending = f"it ended with exit code {await asyncio.wait_for(child.wait(), 2)}"
    except TimeoutError:
        ending = "it closed its output"
    errors = one_line(child.errors()[-600:], 600).rstrip(".")
    return f"{ending}, after writing: {errors}" if errors else ending
