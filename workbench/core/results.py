"""What the environment answers: results of tools and checks, snapshots and their differences."""

from typing import Literal

from workbench.core.frozen import Frozen
from workbench.core.messages import Image

Outcome = Literal[
    "ok",
    "error",  # it ran and failed
    "timeout",
    "invalid",  # the call itself was wrong, so nothing ran
    "denied",  # a guard or a person refused it
    "unknown",  # it was interrupted, and may or may not have had its effect
    "skipped",
]


class Page(Frozen):
    """A fetched page. Its text is untrusted."""

    url: str
    asked: str = ""  # the address that redirected to it
    title: str = ""
    at: float
    ref: str


class ToolResult(Frozen):
    outcome: Outcome = "ok"
    text: str  # all that the model sees; bounded
    images: tuple[Image, ...] = ()
    exit_code: int | None = None
    output_ref: str | None = None  # the stored output, when `text` is an excerpt of it
    page: Page | None = None


class CheckResult(Frozen):
    outcome: Literal["passed", "failed", "timeout", "error"]  # "error": it could not start
    exit_code: int | None = None
    output: str = ""  # an excerpt
    output_ref: str | None = None
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


class FileChange(Frozen):
    path: str  # relative to the workspace, with forward slashes
    change: Literal["added", "modified", "deleted"]


class Snapshot(Frozen):
    tree: str
    omitted: tuple[str, ...] = ()  # "path: why" for what it could not hold; bounded


class Protection(Frozen):
    """Which protection is in force, as the window and the CLI state it."""

    level: Literal[
        "sandbox",  # commands are confined, and checks and audits work on a view that cannot change the folder
        "copy",  # no usable sandbox: commands are not confined, and checks and audits work on a plain copy
        "off",  # the person's choice: everything works on the live machine
    ]
    detail: str  # one sentence, with the mend if there is one


class Culprit(Frozen):
    """The change of the files after which a check fails."""

    seq: int
    round: int
    call_id: str | None = None  # None: no call of the run made it
    tool: str | None = None
    subject: str = ""
    before: str
    after: str
    paths: tuple[str, ...] = ()
    diff: str = ""  # an excerpt
