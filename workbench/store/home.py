"""Where data and settings live."""

from __future__ import annotations

import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import BadInput

ERRAND = "errand-"  # begins the id of a client's short task, which needs a lock and scratch space as a run does


def make_private_folder(folder: Path) -> None:
    """Also one that is there already, unless it has other uses: the person's home folder, or one like /tmp."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX and not Path(os.path.expanduser("~")).resolve().is_relative_to(folder):
        with suppress(OSError):  # some file systems have no modes
            folder.chmod(0o700)


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def default(cls) -> Home:
        if chosen := os.environ.get("WORKBENCH_HOME"):
            return cls(Path(os.path.expanduser(chosen)).resolve())
        from platformdirs import user_data_path

        return cls(user_data_path("horizon-workbench", appauthor=False).resolve())

    def create(self) -> None:
        try:
            for folder in (self.root, self.objects, self.runs):
                make_private_folder(folder)
        except OSError as error:
            raise BadInput(f"Cannot keep data in {self.root}: {error.strerror}. Set WORKBENCH_HOME.") from error

    @property
    def control(self) -> Path:
        return self.root / "control.db"

    def damaged_controls(self) -> list[Path]:
        """Those that were set aside."""
        return sorted(self.root.glob("control.damaged-*.db"))

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def mcp_servers(self) -> Path:
        return self.root / "mcp.json"

    @property
    def skills(self) -> Path:
        return self.root / "skills"

    def learned_skills(self, project: str | Path | None) -> Path:
        """The approved skills of a workspace, or the user's."""
        name = hashlib.sha256(os.fsencode(project)).hexdigest()[:16] if project else "user"
        return self.root / "memory" / "skills" / name

    @property
    def vectors(self) -> Path:
        """A cache of the memory's embeddings."""
        return self.root / "memory" / "vectors.db"

    @property
    def objects(self) -> Path:
        return self.root / "objects"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def experiments(self) -> Path:
        return self.root / "experiments"

    def experiment_lock(self, experiment_id: str) -> Path:
        return self.experiments / experiment_id / "runner.lock"

    @property
    def trials(self) -> Path:
        """The workspaces of experiments. They lie beside the home, since no workspace may be in it."""
        return self.root.with_name(f"{self.root.name}-trials")

    @property
    def service_lock(self) -> Path:
        return self.root / "service.lock"

    @property
    def service_socket(self) -> Path:
        return self.root / "service.sock"

    @property
    def service_log(self) -> Path:
        return self.root / "service.log"

    @property
    def service_stopped(self) -> Path:
        """Marks a service that was stopped on purpose, which those who are already waiting must not undo."""
        return self.root / "service.stopped"

    @property
    def webhook_token(self) -> Path:
        return self.root / "webhook.token"

    def run(self, run_id: str) -> Path:
        return (self.root / "errands" if run_id.startswith(ERRAND) else self.runs) / run_id

    def run_ids(self) -> list[str]:
        """Of the folders on the disk, whatever the index says."""
        try:
            return [name for name in os.listdir(self.runs) if name.isascii() and name.isalnum()]
        except OSError:
            return []

    def draft_mark(self, run_id: str) -> Path:
        """It is there until the beginning of the log is whole. Half of a fork's log would pass for its parent's."""
        return self.run(run_id) / "draft"

    def is_made(self, run_id: str) -> bool:
        return os.path.exists(self.log(run_id)) and not os.path.exists(self.draft_mark(run_id))

    def log(self, run_id: str) -> Path:
        return self.run(run_id) / "log.db"

    def scratch(self, run_id: str) -> Path:
        """The run's temporary folder, caches and views. Nothing in it is needed to open the run."""
        return self.run(run_id) / "scratch"

    def stat_cache(self, run_id: str) -> Path:
        return self.scratch(run_id) / "stat-cache"

    def worker_lock(self, run_id: str) -> Path:
        return self.run(run_id) / "worker.lock"

    def worker_socket(self, run_id: str) -> Path:
        return self.run(run_id) / "worker.sock"

    def worker_log(self, run_id: str) -> Path:
        return self.run(run_id) / "worker.log"
