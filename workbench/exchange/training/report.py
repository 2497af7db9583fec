"""What a data set holds, and what was left out of it and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from workbench.core.messages import Json
from workbench.core.text import count

Kind = Literal["sft", "preference", "steps"]

REASONS = {
    "role": "Replies of roles that were not chosen",
    "unjudged": "Replies that no verdict, check or reward backs",
    "failed": "Replies in turns that failed",
    "regressed": "Replies in turns that passed, but broke earlier verified work",
    "rejected": "Replies in turns whose verdict you overruled",
    "rolled_back": "Replies in rounds that you rolled back",
    "reward": "Replies in turns that passed, in a task that its verifier failed",
    "edited": "Replies with a call that you edited",
    "denied": "Replies with a call that you denied or skipped",
    "replaced": "Replies with a call whose result you replaced",
    "refused": "Replies with a call that a rule or a guard refused or changed",
    "malformed": "Replies that were cut off, held no call or held an invalid one",
    "not_run": "Replies with a call that never ran to its end",
    "shared": "Replies that a fork shares with another run, and that count once",
    "duplicate": "Rows that repeat an earlier one",
    "agent": "Replies of an agent program, whose context only it knows",
    "images": "Replies with an image in their context",
    "unloadable": "Rows with arguments that `datasets` cannot load",
    "no_alternative": "Denials that no approved or verified call took the place of",
    "other_prompt": "Pairs of forks that had different prompts where their replies parted",
    "same_replies": "Pairs of forks with different verdicts on the same replies",
    "corrected": "Pairs of forks that parted at a call that was corrected or invalid",
}


@dataclass
class Report:
    kind: Kind
    runs: int = 0
    rows: int = 0
    scripted: int = 0  # rows
    imported: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable: dict[str, str] = field(default_factory=dict)  # by run: why

    def headline(self) -> str:
        return f"{count(self.rows, 'row')} from {count(self.runs, 'run')}"

    def cautions(self) -> list[str]:
        lines = [f"From a scripted model, not a real one: {count(self.scripted, 'row')}."] if self.scripted else []
        if self.imported:
            lines.append(f"From imports, which may lack a system prompt or schemas: {count(self.imported, 'row')}.")
        if self.kind == "preference" and not self.rows:
            lines.append("A pair needs forks with different verdicts, or a call that you edited or denied.")
        elif not self.rows:
            lines.append("Rows come from turns that an audit, a check or a reward has judged. The demo makes some.")
        return lines + [f"Run {run} cannot be read. {why}" for run, why in self.unreadable.items()]

    def reasons(self) -> list[tuple[int, str]]:
        return [(number, REASONS[reason]) for reason, number in self.skipped.most_common()]

    def as_json(self) -> Json:
        skipped = [{"reason": key, "count": number, "why": REASONS[key]} for key, number in self.skipped.most_common()]
        return vars(self) | {"skipped": skipped}
