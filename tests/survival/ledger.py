"""A job whose every effect shows if it happens twice, and what must hold of it however often its worker dies."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from tests.support.runs import Round, Script, shell
from workbench.core import events as e
from workbench.core.fold import fold_all
from workbench.core.messages import ToolCall


class Ledger(Script):
    """Each round appends lines to one file. After an unknown outcome, the executor believes the diff."""

    def __init__(self, workspace, *lines_per_round, then=""):
        self.then = then  # the rest of each command
        self.path = Path(workspace, "ledger.txt")
        self.path.write_text("")
        self.lines = [[f"r{number}-{n}" for n in range(count)] for number, count in enumerate(lines_per_round, 1)]
        super().__init__(*(Round(lines, check=f"grep -qx {lines[-1]} ledger.txt") for lines in self.lines))

    def _executor(self, seen):
        left = list(self._round(seen).steps)
        for result in seen.results:
            if "Outcome unknown" not in result or f"\n+{left[0]}\n" in f"{result}\n":
                left.pop(0)
        return shell(f"echo {left[0]} >> ledger.txt{self.then}") if left else ("report", {"summary": "Appended."})

    def _auditor(self, seen):
        looked = any("Outcome unknown" not in result for result in seen.results)
        return super()._auditor(replace(seen, steps=int(looked)))

    def verify(self, run, acknowledged):
        """`acknowledged`: records that anyone read from the log at any earlier time."""
        records, state = list(run.log.records()), run.state()
        assert (state.status, state.round) == ("verified", len(self.lines) + 1)
        assert [fact.text for fact in state.facts.values() if fact.status == "verified"] == [
            f"Part {number} is in place" for number in range(1, len(self.lines) + 1)
        ]
        assert self.path.read_text().split() == [line for lines in self.lines for line in lines]
        assert [record.seq for record in records] == list(range(1, len(records) + 1))
        assert [record for record in acknowledged if records[record.seq - 1] != record] == []
        assert run.log.state() == fold_all(records)
        _verify_pairs([record.event for record in records])


def _verify_pairs(events):
    calls = [b.id for x in events if isinstance(x, e.ModelReplied) for b in x.blocks if isinstance(b, ToolCall)]
    assert [x.call_id for x in events if isinstance(x, e.ToolFinished)] == calls
    started = Counter(x.call_id for x in events if isinstance(x, e.ToolStarted) and x.role == "executor")
    assert set(started.values()) == {1}
    assert sum(isinstance(x, e.ModelRequested) for x in events) == sum(isinstance(x, e.Billed) for x in events)
