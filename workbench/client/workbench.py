"""A home and its runs."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path

from pydantic import ValidationError

from workbench.client import shutdown
from workbench.client.copying import in_a_copy
from workbench.client.link import Link
from workbench.client.run import Run
from workbench.client.spec import RunSpec, build_config
from workbench.core.commands import Attend
from workbench.core.config import KEY_VARIABLES, RunConfig
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.events import Record, RunCreated
from workbench.core.fold import fold
from workbench.core.redaction import cleaned
from workbench.core.summary import Summary, summarise
from workbench.store import keys
from workbench.store.home import Home
from workbench.store.ledger import Day, Ledger
from workbench.store.rulebook import Rulebook
from workbench.store.settings import Settings, change_setting, load_settings

Progress = Callable[[int, int], None]  # done, and in all


class Workbench:
    """Its methods block, and may be called from any thread."""

    def __init__(self, home: Home | None = None, environ: Mapping[str, str] | None = None) -> None:
        self.home = home or Home.default()
        self.link = Link(self.home, dict(os.environ if environ is None else environ))

    def settings(self) -> Settings:
        return load_settings(self.home)

    def start(self, spec: RunSpec, copying: Progress | None = None) -> Run:
        """Raises BadInput, having made nothing, if the run cannot start as asked."""
        run = self.create(spec, copying)
        run.post(Attend())
        return run

    def create(self, spec: RunSpec, copying: Progress | None = None) -> Run:
        """A run that no worker serves yet."""
        config = build_config(spec, self.home, self.settings(), self.link.environ)
        known = list(self.link.keys.values())
        for model in config.models.all():
            if key := keys.find(model.provider, model.base_url, self.link.keys):
                known.append(key)
            elif not model.base_url:
                variable = KEY_VARIABLES[model.provider]
                raise BadInput(f"There is no key for {model.id}. Set {variable}, or save one in the window's settings.")
        Rulebook(self.home, config.workspace).read()  # a broken file is refused now, rather than ignored later
        notes: list[str] = []
        if spec.copy:
            config, notes = in_a_copy(config, None if spec.copy is True else spec.copy, self.home, copying)
        return self._create(config, known, notes)

    def start_demo(self, *, watched: bool = False) -> Run:
        """`watched`: a person looks on, so the scripted model takes its time."""
        from workbench.demo.setup import demo_config

        run = self._create(demo_config(self.link.environ, watched=watched), [], [])
        run.post(Attend())
        return run

    def runs(self) -> list[Summary]:
        """Newest first, from the index, which may lag a working run by a second."""
        summaries = []
        for entry in self.link.control.runs():
            try:
                summary = Summary.model_validate_json(entry.summary)
            except ValidationError:
                continue  # written by another version; the run still opens by its id
            summaries.append(self.link.present(summary) if entry.going else summary)
        return summaries

    def inbox(self) -> list[Summary]:
        """The runs that need a person, longest waiting first. One that they paused does not."""
        return sorted((summary for summary in self.runs() if summary.needs_person), key=lambda run: run.updated_at)

    def today(self) -> Day:
        return Ledger(self.home, self.link.control).today()

    def set_daily_cap(self, usd: Decimal | None) -> None:
        """Over all runs, from local midnight to midnight. Runs that wait on the old cap go on when resumed."""
        self.link.refuse_agents()
        if usd is not None and usd <= 0:
            raise BadInput("The daily cap must be above zero.")
        change_setting(self.home, ("daily_usd",), None if usd is None else float(usd))

    def run(self, run_id: str) -> Run:
        """By its id, or by the start of it."""
        return Run(self._resolve(run_id), self.link)

    def delete(self, run_id: str) -> int:
        """Removes a run that is not working, and the objects that only it needed. Returns their bytes."""
        from workbench.client.deletion import delete_run

        return delete_run(self._resolve(run_id), self.link)

    def stop_service(self) -> int:
        """Suspends all work and ends every background process of this home. Returns how many there were."""
        return shutdown.stop_all(self.home)

    def _resolve(self, run_id: str) -> str:
        wanted = run_id.strip().lower()
        if wanted.isalnum() and len(wanted) < 100 and self.home.log(wanted).exists():
            return wanted
        matches = [entry.id for entry in self.link.control.runs() if wanted and entry.id.startswith(wanted)]
        if len(matches) > 1:
            raise BadInput(f"{run_id!r} could be any of these runs: {', '.join(matches[:8])}.")
        if not matches:
            raise BadInput(f"There is no run {run_id!r} in {self.home.root}. `workbench list` shows the runs.")
        return matches[0]

    def _create(self, config: RunConfig, known_keys: list[str], notes: list[str]) -> Run:
        from workbench.store.log_writer import LogWriter

        self.home.create()
        record = Record(1, time.time(), 0, cleaned(RunCreated(config=config, notes=tuple(notes)), known_keys), "person")
        state, run_id = fold(None, record), secrets.token_hex(4)
        folder: Path = self.home.run(run_id)
        try:
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise WorkbenchError(f"Cannot make {folder}: {error.strerror}.") from error
        try:
            writer = LogWriter(self.home.log(run_id))
            try:
                writer.append([record], state)
            finally:
                writer.close()
            self.link.control.index(summarise(run_id, state))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return Run(run_id, self.link)
