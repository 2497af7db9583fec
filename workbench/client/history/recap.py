"""What a run did after some event: what was verified, what failed, what it cost, and what needs a person.

It reads two states, counts in the log's index, and decodes only the events that it lists.
"""

from typing import Literal

from workbench.client.describe import Tone, cost_words, status_words
from workbench.client.history import past
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.frozen import Frozen
from workbench.core.gates import Gate
from workbench.core.state import Spend, State
from workbench.core.summary import Summary, UsageSummary
from workbench.core.text import count, duration, one_line
from workbench.store.log.projections import Mark

MOST = 20  # items of a group
Subject = Literal["verdict", "regression", "ending", "gate", "hold", "messages"]


class Item(Frozen):
    subject: Subject
    seq: int
    text: str
    tone: Tone
    note: str = ""  # what has become of it since
    gate: str | None = None


class Group(Frozen):
    total: int = 0
    latest: tuple[Item, ...] = ()  # newest first


class Recap(Frozen):
    id: str
    since: int
    since_at: float
    last_seq: int
    verified: Group  # verdicts that passed
    failed: Group  # verdicts that did not
    broke: Group  # verified facts that stopped holding
    usage: UsageSummary
    scripted: bool
    rounds: int  # that began
    worked_seconds: float
    ended: Item | None
    needs_you: tuple[Item, ...]  # now, whenever it came up

    @property
    def has_outcomes(self) -> bool:
        return bool(self.verified.total or self.failed.total or self.broke.total or self.ended)

    @property
    def notable(self) -> bool:
        return self.has_outcomes or any(item.seq > self.since for item in self.needs_you)

    def cost(self) -> str:
        tokens = f"{self.usage.input_tokens + self.usage.output_tokens:,} tokens"
        return f"{tokens}, scripted" if self.scripted else tokens if self.usage.usd is None else cost_words(self.usage)

    def effort(self) -> str:
        worked = duration(self.worked_seconds) if self.worked_seconds >= 1 else "under 1 s"
        return f"{self.cost()} · {worked} of work"


def recap(run: Run, since: int, now: past.Moment | None = None) -> Recap:
    """Of the events after `since`, which may be 0. It blocks."""
    if now is None:
        summary = run.summary()
        now = past.Moment(run.log.state(summary.last_seq, run.state()), summary)
    state, summary = now
    if since:
        past.record(run, since)
    before = run.log.state(since or 1, state)
    return Recap(
        id=run.id,
        since=since,
        since_at=before.at or before.created_at,
        last_seq=state.seq,
        verified=_group(run, "passed", since, state),
        failed=_group(run, "failed", since, state),
        broke=_group(run, "regression", since, state),
        usage=UsageSummary.of(_spent(before.spent, state.spent)),
        scripted=summary.scripted,
        rounds=state.round - before.round,
        worked_seconds=state.worked - before.worked,
        ended=_ending(run, since, summary),
        needs_you=needs(run, now),
    )


def needs(run: Run, now: past.Moment) -> tuple[Item, ...]:
    state, summary = now
    items = [
        Item(
            subject="gate",
            seq=_opened(run, gate, state.seq),
            text=f"Approve or deny: {one_line(gate.subject, 200)}",
            tone="attention",
            gate=gate.id,
        )
        for gate in summary.gates
    ]
    if summary.reason not in (None, "gate") and summary.model_copy(update={"gates": ()}).needs_person:
        held = past.latest(run, e.RunHeld, state.seq) if state.hold else None
        text = ": ".join(filter(None, (status_words(summary), one_line(summary.detail, 200))))
        items.append(Item(subject="hold", seq=held.seq if held else state.seq, text=text, tone="attention"))
    if summary.unread:
        text = f"{count(summary.unread, 'unread message')} on its desk"
        items.append(Item(subject="messages", seq=_last_letter(run, state), text=text, tone="attention"))
    return tuple(items)


def _group(run: Run, mark: Mark, since: int, state: State) -> Group:
    where, span = "FROM marks WHERE mark = ? AND seq > ? AND seq <= ?", (mark, since, state.seq)
    latest = run.log.query(f"SELECT seq {where} ORDER BY seq DESC LIMIT {MOST}", *span)
    return Group(
        total=run.log.query(f"SELECT count(*) {where}", *span)[0][0],
        latest=tuple(_outcome(past.record(run, seq), state) for (seq,) in latest),
    )


def _outcome(record: e.Record, state: State) -> Item:
    event = record.event
    if isinstance(event, e.FactBroken):
        fact = state.facts.get(event.fact)
        note = {"verified": "holds again", "retired": "retired since"}.get(fact.status, "") if fact else ""
        return Item(subject="regression", seq=record.seq, text=one_line(event.text, 200), tone="bad", note=note)
    assert isinstance(event, e.VerdictReached)
    verdict = event.verdict
    status = state.plan.status(verdict.node) if verdict.node and verdict.node in state.plan.nodes else None
    if verdict.passed:
        note = "" if status in (None, "verified") else "no longer verified"
    elif verdict.node is None:
        note = "passed since" if state.status == "verified" else "accepted by you" if state.accepted else ""
    else:
        note = {"verified": "passed since", "accepted": "accepted by you", "dropped": "dropped"}.get(status or "", "")
    note = note or ("" if verdict.audited else "by your checks, with no audit")
    tone: Tone = "good" if verdict.passed else "bad"
    return Item(subject="verdict", seq=record.seq, text=one_line(verdict.title, 200), tone=tone, note=note)


def _spent(before: Spend, after: Spend) -> Spend:
    usage = {name: value - getattr(before.usage, name) for name, value in after.usage}
    called = after.usage != before.usage
    return Spend(
        after.usage.model_copy(update=usage),
        after.priced_nano_usd - before.priced_nano_usd,
        unpriced=called and after.unpriced,
        estimated=called and after.estimated,
    )


def _ending(run: Run, since: int, summary: Summary) -> Item | None:
    record = past.latest(run, e.RunEnded, summary.last_seq) if summary.ended else None
    if not record or record.seq <= since:
        return None
    tones: dict[str, Tone] = {"verified": "good", "failed": "bad", "claimed": "claim"}
    text = one_line(summary.detail or status_words(summary), 200)
    return Item(subject="ending", seq=record.seq, text=text, tone=tones.get(summary.status, "quiet"))


def _opened(run: Run, gate: Gate, through: int) -> int:
    before = through + 1
    while page := run.log.before(before, MOST, kinds=[e.GateOpened.kind]):
        for record in reversed(page):
            if isinstance(record.event, e.GateOpened) and record.event.gate.id == gate.id:
                return record.seq
        before = page[0].seq
    return through


def _last_letter(run: Run, state: State) -> int:
    """If the desk has changed very often since, an event no earlier than the letter."""
    page = run.log.before(state.seq + 1, 200, kinds=[e.DeskChanged.kind])
    for record in reversed(page):
        if isinstance(event := record.event, e.DeskChanged) and event.item.drawer == "outbox" and not event.item.read:
            return record.seq
    return page[0].seq if page else state.seq
