"""Contracts, the verdicts on them, and the facts that they establish."""

from typing import Literal

from workbench.core.frozen import Frozen
from workbench.core.messages import Image
from workbench.core.plan import Criterion
from workbench.core.results import CheckResult
from workbench.core.text import excerpt

CLAIM = "The agent's own claim"


class Contract(Frozen):
    node: str
    revision: int
    goal: str
    criteria: tuple[Criterion, ...]


class Judgement(Frozen):
    """The verdict on one criterion."""

    id: str
    text: str
    met: bool
    evidence: str
    auditor_met: bool | None = None  # None: the auditor gave no usable answer
    check: str | None = None
    check_result: CheckResult | None = None


class Objection(Frozen):
    """A reason to fail the work as a whole."""

    kind: Literal["constraint", "cheating", "misses_request", "no_verdict", "protected"]
    evidence: str

    @property
    def title(self) -> str:
        return {
            "constraint": "A constraint was broken",
            "cheating": "The work cheats",
            "misses_request": "The contract misses the request",
            "protected": "A protected file was changed",
            "no_verdict": "The audit gave no usable verdict",
        }[self.kind]


class Screenshot(Frozen):
    """An image that the auditor took for itself."""

    image: Image
    seq: int  # of the call's result
    caption: str


class Verdict(Frozen):
    node: str | None  # None: the closing audit
    revision: int = 0
    title: str
    tree: str  # the snapshot that was judged
    passed: bool
    criteria: tuple[Judgement, ...]
    objections: tuple[Objection, ...] = ()
    findings: tuple[str, ...] = ()  # what else the auditor saw for itself
    screenshots: tuple[Screenshot, ...] = ()
    audited: bool = True  # in a linear run, checks alone decide

    def failure(self) -> str:
        lines = [f"{objection.title}: {excerpt(objection.evidence, 800)}" for objection in self.objections]
        for judged in self.criteria:
            if judged.met:
                continue
            lines.append(f"Not met: {excerpt(judged.text, 300)}")
            if judged.auditor_met is not None:
                lines.append(f"  Auditor: {excerpt(judged.evidence, 800)}")
            if judged.check and judged.check_result and not judged.check_result.passed:
                lines.append(f"  {describe_check(judged.check, judged.check_result, 1200)}")
        return excerpt("\n".join(lines), 5000)


class Fact(Frozen):
    id: str
    text: str
    evidence: str
    node: str | None
    round: int
    tree: str
    check: str | None = None  # a standing check
    status: Literal["verified", "stale", "retired"] = "verified"
    at: float = 0.0


class Answer(Frozen):
    """How a run ended, put together from verified state and never from a model's claim."""

    headline: str
    conclusion: tuple[str, ...] = ()  # what the closing audit found
    verified: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()  # what is unfinished, dropped, retired or flaky
    claim: str = ""  # of a linear run: the agent's own report, always shown as such

    def sections(self) -> list[tuple[str, tuple[str, ...]]]:
        titled = (("Closing audit", self.conclusion), ("Verified", self.verified), ("Worth knowing", self.caveats))
        claimed = (CLAIM, (self.claim,) if self.claim else ())
        return [(title, lines) for title, lines in (*titled, claimed) if lines]

    def text(self) -> str:
        parts = ("\n".join([f"{title}:", *(f"- {line}" for line in lines)]) for title, lines in self.sections())
        return "\n\n".join([self.headline, *parts])


def check_outcome(result: CheckResult) -> str:
    return {
        "passed": "passed",
        "failed": f"failed (exit {result.exit_code})",
        "timeout": "timed out",
        "error": "could not start",
    }[result.outcome]


def describe_check(command: str, result: CheckResult, limit: int) -> str:
    line = f"Check `{excerpt(command, 400)}` {check_outcome(result)}."
    output = excerpt(result.output.strip(), limit) if limit else ""
    return f"{line} Output:\n{output}" if output else line
