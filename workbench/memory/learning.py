"""Takes a run's proposals into the memory, each once: a mark moves in the transaction that stores them."""

from collections.abc import Sequence
from contextlib import closing, suppress

from workbench.core import events as e
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.state import State
from workbench.memory.items import Item
from workbench.memory.proposals import KINDS, Proposer, as_remembered
from workbench.memory.revision import Revision, revising
from workbench.memory.shelf import Shelf
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.log.reader import LogReader

_READ = [*KINDS, e.FactBroken.kind, e.FilesRolledBack.kind, e.CheckFinished.kind, e.MemoryRetrieved.kind]


def learn(home: Home, run: str, log: LogReader, state: State) -> None:
    """From a run that has ended or sleeps. Of any other it does nothing."""
    if not state.ended and state.status != "sleeping":
        return
    mark = Shelf(Control(home).read).proposed_through(run)
    if mark >= state.seq:
        return
    inherited = state.origins[-1].seq if state.origins else 0
    # A simulation's events are made up, a trial's would give its task away, and an import's are a stranger's.
    start = state.seq if state.config.simulated or state.config.trial or state.imported else max(mark, inherited)
    records = list(log.records(start, kinds=_READ, through=state.seq))
    proposals = Proposer(run, log, state, records).proposals()
    with revising(home) as revision:
        if revision.proposed_through(run) != mark:
            return  # another process was quicker
        revision.query("INSERT OR REPLACE INTO memory_marks (run, seq) VALUES (?, ?)", run, state.seq)
        _supersede(revision, run, state, records)
        for record in records:
            if isinstance(record.event, e.MemoryRetrieved):
                revision.note_use(run, record)  # a crash may have come between the event and its note
        for proposal in proposals:
            with suppress(BadInput):  # nothing of it was left after tidying
                _offer(revision, proposal)


def catch_up(home: Home) -> None:
    """For the runs whose worker died, or has not yet got there."""
    query = (
        "SELECT id FROM runs LEFT JOIN memory_marks ON run = id WHERE last_seq > coalesce(seq, 0) AND NOT going "
        "AND CASE WHEN json_valid(CAST(summary AS TEXT)) THEN json_extract(CAST(summary AS TEXT), '$.status') END "
        "NOT IN ('running', 'waiting') ORDER BY created_at"
    )
    for (run,) in Control(home).read(query):
        with suppress(WorkbenchError), closing(LogReader(home.log(run))) as log:  # a damaged log says so when opened
            learn(home, run, log, log.state())


def _offer(revision: Revision, proposal: Item) -> None:
    item = revision.propose(proposal)
    theirs = any(old.pinned or not old.sources for old in map(revision.need, item.replaces))  # pinned or written
    if item.status == "proposed" and item.scope in revision.automatic() and not item.conflicts and not theirs:
        revision.approve(item.id, "Approved automatically.")


def _supersede(revision: Revision, run: str, state: State, records: Sequence[e.Record]) -> None:
    """Ends the remembered facts that this run found false, or that the person took back in it."""
    by_check, by_text = dict[str, str](), dict[str, str]()
    retired = [fact for fact in state.facts.values() if fact.status == "retired"]
    for record in records:
        where = f"in run {run}, at event {record.seq}"
        match event := record.event:
            case e.CheckFinished() if event.result.outcome == "failed":
                if (last := state.checks.get(event.check)) and not last.result.passed:
                    by_check[event.check] = f"Its check failed {where}."
            case e.FactBroken() if (fact := state.facts.get(event.fact)) and fact.status != "verified":
                by_text[as_remembered(event.text)] = f"It broke {where}."
            case e.FactRetracted():
                by_text[as_remembered(event.text)] = f"You retracted it {where}. {event.reason}".strip()
            case e.VerdictOverruled(accepted=False):
                rejected = (as_remembered(each.text) for each in retired if each.node == event.node)
                by_text |= dict.fromkeys(rejected, f"You rejected its work {where}. {event.reason}")
            case e.FilesRolledBack():
                undone = (as_remembered(each.text) for each in retired if each.round == event.number)
                by_text |= dict.fromkeys(undone, f"You rolled its round back {where}.")
    if not by_check and not by_text:
        return
    for item in revision.where("scope = ? AND kind = 'fact'", state.config.project):
        # What broke in a copy may still hold in the folder itself.
        concerned = not state.config.copy_of or any(source.run == run for source in item.sources)
        if item.live and concerned and (why := by_text.get(item.text) or by_check.get(item.check or "")):
            revision.end(item.id, "superseded", why)
