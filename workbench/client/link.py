"""A client's tie to the background processes of a home."""

from workbench.core.summary import Summary
from workbench.store import doorbell, keys
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.launch import ensure_service
from workbench.store.locks import owner
from workbench.workspace.environment import without_secrets

_INTERRUPTED = "Interrupted: no process serves this run. Resume it to go on."


class Link:
    def __init__(self, home: Home, environ: dict[str, str]) -> None:
        self.home = home
        self.environ = environ
        self.control = Control(home)
        self.keys = keys.from_environment(environ)  # by account; they stay in memory

    def hand_over_keys(self, run: str) -> None:
        """Before a command is posted, so that no worker acts on it without them."""
        ensure_service(self.home, without_secrets(self.environ), run, self.keys)
        self._ring_worker(run)

    def ring(self, run: str) -> None:
        if not self._ring_worker(run):
            doorbell.ring(self.home.service_socket, {"run": run})

    def present(self, summary: Summary) -> Summary:
        """Adds what no log can know: whether any process is there to do the work."""
        pid = owner(self.home.worker_lock(summary.id))
        if pid or not summary.going:
            return summary.model_copy(update={"worker_pid": pid})
        entry = self.control.run(summary.id)
        if entry and entry.fault:
            return _halted(summary, "stuck", entry.fault)
        if doorbell.ask(self.home.service_socket, {"run": summary.id}).get("attended"):
            return summary  # its worker is about to start, or to start again
        return _halted(summary, "paused", _INTERRUPTED)

    def _ring_worker(self, run: str) -> bool:
        return doorbell.ring(self.home.worker_socket(run), {"keys": self.keys})


def _halted(summary: Summary, reason: str, detail: str) -> Summary:
    halted = {"status": "waiting", "reason": reason, "detail": detail, "behind": None, "retry_at": None}
    return summary.model_copy(update={**halted, "interrupted": True})
