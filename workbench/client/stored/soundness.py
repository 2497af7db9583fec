"""Whether what a run has stored can be read."""

import os
from contextlib import closing, suppress
from pathlib import Path

from workbench.core.config import ModelChoice, Models, RunConfig
from workbench.core.state import State
from workbench.core.summary import Summary, summarise
from workbench.store.database import RESTORE, Newer, StoreError
from workbench.store.home import Home
from workbench.store.log.reader import LogReader
from workbench.store.log.seal import is_sealed, unseal
from workbench.store.objects import ObjectStore

_RECENT = 1000  # events that a quick look decodes


def look_at(home: Home, run: str) -> Summary:
    """From its log. Raises StoreError if it cannot be opened; lesser damage is named in the summary."""
    with closing(LogReader(home.log(run))) as log:
        summary = summarise(run, state := log.state())
        try:
            log.require_whole()
            for _ in log.records(max(0, state.seq - _RECENT)):
                pass
        except StoreError as error:
            return _troubled(summary, error)
    return _with_known_damage(home, summary, state)


def with_damage(home: Home, summary: Summary, state: State) -> Summary:
    """For a run that is open. It reads the log again only if something else than its worker has written there."""
    with suppress(OSError):
        if not summary.worker_pid and not is_sealed(home.log(summary.id).stat().st_mtime, state.at):
            found = look_at(home, summary.id)
            return summary.model_copy(update={"trouble": found.trouble, "trouble_detail": found.trouble_detail})
    return _with_known_damage(home, summary, state)


def unopened(home: Home, run: str, indexed: Summary | None, error: StoreError) -> Summary:
    """Stands in the list for a run that cannot be opened."""
    summary = _troubled(indexed or _blank(home, run), error)
    if summary.ended:
        return summary
    idle = {"alarm": None, "behind": None, "retry_at": None, "gates": (), "choices": (), "next_action": None}
    return summary.model_copy(update={"status": "waiting", "reason": "stuck", "detail": str(error), **idle})


def note_damage(home: Home, run: str, found: str | None) -> None:
    """What a thorough look has found, for the quick ones to repeat. None: it is whole."""
    note = _note(home, run)
    with suppress(OSError):
        if found:
            note.touch(mode=0o600)
            note.write_text(found, encoding="utf-8")
        else:
            note.unlink()
        unseal(home.log(run))


def _with_known_damage(home: Home, summary: Summary, state: State) -> Summary:
    with suppress(OSError):
        return _troubled(summary, StoreError(_note(home, summary.id).read_text(encoding="utf-8", errors="replace")))
    if state.tree and not ObjectStore(home.objects).has(state.tree):
        return _troubled(summary, StoreError(f"Its latest snapshot is missing from {home.objects}. {RESTORE}"))
    return summary


def _note(home: Home, run: str) -> Path:
    return home.run(run) / "damage.txt"


def _troubled(summary: Summary, error: StoreError) -> Summary:
    trouble = "newer" if isinstance(error, Newer) else "damaged"
    return summary.model_copy(update={"trouble": trouble, "trouble_detail": str(error)})


def _blank(home: Home, run: str) -> Summary:
    model, at = ModelChoice(provider="plugin", name="unknown"), 0.0
    with suppress(OSError):
        at = os.stat(home.run(run)).st_mtime
    config = RunConfig(goal=f"Run {run}", workspace="", models=Models(manager=model, executor=model, auditor=model))
    blank = summarise(run, State(config, created_at=at, at=at))
    return blank.model_copy(update={"usage": blank.usage.model_copy(update={"usd": None}), "last_seq": 0})
