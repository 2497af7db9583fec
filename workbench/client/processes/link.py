"""A client's tie to the background processes of a home."""

from contextlib import closing, suppress

from workbench.core.errors import BadInput
from workbench.core.summary import Summary, summarise
from workbench.store import doorbell, keys
from workbench.store.control import Control
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.launch import ensure_service
from workbench.store.locks import owner
from workbench.store.log.reader import LogReader
from workbench.workspace.environment import without_secrets

_INTERRUPTED = "Interrupted: no process serves this run. Resume it to go on."
_QUEUED = "Waiting for its turn: as many runs are at work as the setting max_workers allows."


class Link:
    def __init__(self, home: Home, environ: dict[str, str]) -> None:
        self.home = home
        self.environ = environ
        self.control = Control(home)
        self.keys = keys.from_environment(environ)  # by account; they stay in memory
        self._vouched_for: set[str] = set()  # the runs that were given them
        self._left_at: dict[str, Summary] = {}  # of runs whose worker died ahead of the index

    def hand_over_keys(self, run: str) -> None:
        """Before a command is posted, so that no worker acts on it without them."""
        self.require_indexed(run)
        ensure_service(self.home, without_secrets(self.environ), run, self.keys)
        self._vouched_for.add(run)
        self._ring_worker(run)

    def require_indexed(self, run: str) -> None:
        """The service sends no worker to a run that the index has lost. Raises if it is gone, or the index newer."""
        if not self.control.run(run):
            from workbench.client.stored.listing import Listing

            Listing(self).runs()
            if not self.home.log(run).exists():
                raise BadInput(f"Run {run} has been deleted.")

    def refuse_agents(self) -> None:
        """The sandbox hides the home from an agent. Without one, this keeps it from plainly answering its own gate."""
        from workbench.workspace.running import orphans

        marks = orphans.inherited_marks()
        for entry in self.control.runs() if marks else ():
            if any(mark.startswith(orphans.run_mark(self.home.scratch(entry.id))) for mark in marks):
                raise BadInput("Only a person can steer runs or change rules, and this is an agent's command.")

    def ring(self, run: str) -> None:
        if not self._ring_worker(run):
            self._ask_service(run)

    def present(self, summary: Summary) -> Summary:
        """Adds what no log can know: whether any process is there to do the work."""
        pid = owner(self.home.worker_lock(summary.id))
        if not pid and (summary.status == "sleeping" or summary.alarm is not None) and not summary.going:
            entry = self.control.run(summary.id)
            if entry and entry.fault:  # the service has given up waking it
                return _halted(summary, "stuck", entry.fault)
        if pid or not summary.going:
            return summary.model_copy(update={"worker_pid": pid})
        # The service first: it forgets a run only after it has stored the fault.
        standing, entry = self._ask_service(summary.id), self.control.run(summary.id)
        if fault := standing.get("fault") or (entry and entry.fault):
            return _halted(summary, "stuck", str(fault))
        if standing.get("attended"):  # its worker is about to start, or to start again
            return summary.model_copy(update={"detail": _QUEUED}) if standing.get("queued") else summary
        summary = self._as_logged(summary)
        return _halted(summary, "paused", _INTERRUPTED) if summary.going else summary

    def _as_logged(self, summary: Summary) -> Summary:
        """A worker may die between its last commit and the index, even after the run's end."""
        with suppress(StoreError), closing(LogReader(self.home.log(summary.id))) as log:
            known = self._left_at.get(summary.id, summary)
            if known.last_seq != log.last_seq():
                known = self._left_at[summary.id] = summarise(summary.id, log.state())
            return known.model_copy(update={"trouble": summary.trouble, "trouble_detail": summary.trouble_detail})
        return summary

    def _ask_service(self, run: str) -> dict[str, object]:
        standing = doorbell.ask(self.home.service_socket, {"run": run})
        if standing.get("keyless") and run in self._vouched_for:  # the service that had them was killed
            doorbell.ring(self.home.service_socket, {"run": run, "keys": self.keys})
        return standing

    def _ring_worker(self, run: str) -> bool:
        return doorbell.ring(self.home.worker_socket(run), {"keys": self.keys})


def _halted(summary: Summary, reason: str, detail: str) -> Summary:
    halted = {"status": "waiting", "reason": reason, "detail": detail, "behind": None, "retry_at": None}
    return summary.model_copy(update={**halted, "interrupted": True})
