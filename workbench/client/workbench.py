"""A home and its runs."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.client.processes.link import Link
from workbench.client.run import Run
from workbench.client.setup.variables import offer_variables, without_secrets_of_servers
from workbench.client.starting.copying import Progress, in_a_copy
from workbench.client.starting.defaults import named_models, with_defaults
from workbench.client.starting.founding import by_the_person, known_keys, new_run, write_log
from workbench.client.starting.plain_spec import written_out
from workbench.client.starting.spec import RunSpec, build_config, workspace_folder
from workbench.client.stored.listing import Listing
from workbench.core.agents import refusal
from workbench.core.commands import Attend
from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.core.events import RunCreated
from workbench.core.summary import Summary
from workbench.store.home import Home
from workbench.store.input_files import typed_path
from workbench.store.ledger import Day, Ledger
from workbench.store.rulebook import Rulebook
from workbench.store.settings import Settings, change_setting, load_settings

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective


class SettingLeftOut(UserWarning):
    """A run starts without something that a project's file or a variable asks for."""


class Workbench:
    """The runs of a home; by default the one that the window shows. Its methods block, and any thread may call."""

    def __init__(self, home: Home | str | Path | None = None, environ: Mapping[str, str] | None = None) -> None:
        home = home or (environ or {}).get("WORKBENCH_HOME")
        self.home = home if isinstance(home, Home) else Home(typed_path(home).resolve()) if home else Home.default()
        self.link = Link(self.home, dict(os.environ if environ is None else environ))
        self._listing = Listing(self.link)

    def settings(self) -> Settings:
        """The user's file alone."""
        return load_settings(self.home)

    def effective(self, project: str | Path | None = None, named: Mapping[str, str] | None = None) -> "Effective":
        """The settings for a run in this folder, each with its origin. `named`: the models chosen, by role."""
        from workbench.store.settings.layers import effective

        folder = None if project is None else workspace_folder(project, self.home)
        return effective(self.home, self.link.environ, folder, named)

    def start(self, spec: RunSpec, copying: Progress | None = None) -> Run:
        """Raises BadInput, having made nothing, if the run cannot start as asked."""
        run = self.create(spec, copying)
        run.post(Attend())
        return run

    def create(self, spec: RunSpec, copying: Progress | None = None) -> Run:
        """A run that no worker serves yet."""
        self.link.control.require_usable()  # before a copy is made
        spec = self._completed(spec)
        config, known = self.check(spec)
        notes: list[str] = []
        if spec.copy:
            config, notes = in_a_copy(config, None if spec.copy is True else typed_path(spec.copy), self.home, copying)
        return self._create(config, known, notes)

    def check(self, spec: RunSpec) -> tuple[RunConfig, list[str]]:
        """Makes nothing. Returns the run's configuration, and the secrets to keep out of its log."""
        spec = self._completed(spec)
        spec = replace(spec, after_runs=[self._resolve(other) for other in spec.after_runs])
        settings = self.settings() if spec.trial else self.effective(spec.workspace).settings
        config = build_config(spec, self.home, settings, self.link.environ)
        config, hidden = without_secrets_of_servers(self.link, config)
        known = [*known_keys(self.link, config.models), *hidden]
        offer_variables(self.link, config)
        if config.plugins:
            from workbench.extensions.loading import load_plugins, require_installed

            require_installed(config.plugins, load_plugins(self.settings()))
        rules = Rulebook(self.home, config.workspace).read()  # a broken file is refused now, rather than ignored later
        if why := refusal(config, (*rules.rules, *rules.unvetted)):
            raise BadInput(why)
        return config, known

    def start_demo(self, *, watched: bool = False) -> Run:
        """`watched`: a person looks on, so the scripted model takes its time."""
        from workbench.demo.setup import demo_config

        self.link.control.require_usable()  # before the demo's folder is made
        run = self._create(demo_config(self.link.environ, watched=watched), [], [])
        run.post(Attend())
        return run

    def runs(self) -> list[Summary]:
        """Newest first, from the index, which may lag a working run by a second."""
        return self._listing.runs()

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
        from workbench.client.stored.deletion import delete_run

        return delete_run(self._resolve(run_id), self.link)

    def stop_service(self) -> int:
        """Suspends all work and ends every background process of this home. Returns how many there were."""
        from workbench.client.processes.shutdown import stop_all

        return stop_all(self.home)

    def report(self, error: BaseException | None = None) -> str:
        """Versions, the error's traceback and the recent log, without keys or the user's name. Nothing is sent."""
        from workbench.client.exchanging.redacting import own_secrets
        from workbench.diagnostics import reports

        return reports.report(self.home, reports.trace_of(error) if error else "", own_secrets(self.link))

    def _completed(self, spec: RunSpec) -> RunSpec:
        """A trial is a measurement, which the person's defaults must not sway."""
        spec = written_out(spec)
        if spec.trial or not spec.defaults:
            return spec
        found = self.effective(spec.workspace, named_models(spec))
        if notes := found.notes_for_a_run:
            warnings.warn("\n".join(notes), SettingLeftOut, stacklevel=4)
        return with_defaults(spec, found)

    def _resolve(self, run_id: str) -> str:
        wanted = run_id.strip().lower()
        if wanted.isalnum() and os.path.exists(self.home.log(wanted)):
            return wanted
        matches = self.link.control.ids(wanted) if wanted.isalnum() else []
        if len(matches) > 1:
            raise BadInput(f"{run_id!r} could be any of these runs: {', '.join(matches[:8])}.")
        if not matches:
            raise BadInput(f"There is no run {run_id!r} in {self.home.root}. `workbench list` shows the runs.")
        return matches[0]

    def _create(self, config: RunConfig, hidden: list[str], notes: list[str]) -> Run:
        with new_run(self.link) as run_id:
            write_log(self.link, run_id, by_the_person(None, [RunCreated(config=config, notes=tuple(notes))], hidden))
        return Run(run_id, self.link)
