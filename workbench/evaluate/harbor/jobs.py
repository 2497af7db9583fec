"""Brings a Harbor job, or one trial of it, into Experiments. Everything here blocks."""

import hashlib
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field

from workbench.client import Workbench
from workbench.client.exchanging.importing import import_run, located
from workbench.client.exchanging.redacting import own_secrets
from workbench.client.starting.copying import Progress
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.frozen import Frozen
from workbench.core.text import one_line, redact
from workbench.evaluate.experiments.model import Experiment, Trial
from workbench.evaluate.experiments.store import load_experiment, save_experiment, verifier_folder
from workbench.evaluate.experiments.verifier import OUTPUT
from workbench.evaluate.harbor.results import CONFIG, RESULT, Found, JobResult, read, read_trial
from workbench.exchange.importing.source import Source
from workbench.store.input_files import typed_path
from workbench.store.locks import own
from workbench.store.private_files import write_private

_FORMAT = 1
_LEDGER = "harbor.json"
_MOST_OUTPUT = 1 << 20  # bytes of a verifier's, from its end


class _Entry(Frozen):
    attempt: str
    trial: Trial


class _Ledger(Frozen):
    """What earlier imports of a job brought, by Harbor's names, in the order of the experiment's trials."""

    format: int = _FORMAT
    expected: int = 0
    entries: dict[str, _Entry] = Field(default_factory=dict)


def is_job(path: str | Path) -> bool:
    """A job's folder or a trial's. It may still be broken."""
    folder = typed_path(path)
    return os.path.isdir(folder) and (_is_trial(folder) or _has(folder, "job.log", "n_total_trials", "job_name"))


def import_job(workbench: Workbench, path: str | Path, progress: Progress | None = None) -> Experiment:
    """Importing it again adds what has finished since. Raises BadInput, having made nothing, if it is broken.

    `progress` counts trials, and may raise to call it off.
    """
    folder, home = located(path).resolve(), workbench.home
    if not is_job(folder):
        raise BadInput(f"{folder} is not the folder of a Harbor job or trial.")
    whole = not _is_trial(folder)
    job = read(JobResult, folder / RESULT) if whole and (folder / RESULT).exists() else None
    found = {each.name: each for each in map(read_trial, _trial_folders(folder) if whole else [folder])}
    if not found:
        raise BadInput(f"The job in {folder} has no trials yet.")
    first = next(iter(found.values()))
    identity = job.id if job else first.job_id or first.name
    experiment_id = f"x{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:9]}"
    secrets = own_secrets(workbench.link)
    with _all_or_nothing(workbench, experiment_id) as made:
        ledger_file = home.experiments / experiment_id / _LEDGER
        ledger, earlier = _earlier(workbench, experiment_id)
        entries = {name: entry for name, entry in ledger.entries.items() if name in found or not whole}
        for done, each in enumerate(found.values(), 1):
            run = _run_of(each, entries.get(each.name), workbench, made)
            trial = each.trial.model_copy(
                update={"run": run, "error": one_line(redact(each.trial.error, secrets), 500)}
            )
            entries[each.name] = _Entry(attempt=each.attempt, trial=trial)
            if progress:
                progress(done, len(found))
        ledger = _Ledger(expected=job.n_total_trials if job else ledger.expected, entries=entries)
        trials = _numbered([entry.trial for entry in entries.values()])
        missing = max(ledger.expected, len(trials)) - sum(trial.over for trial in trials)
        named = earlier if earlier and not whole else None
        times = (earlier.created_at if earlier else None, *(each.started_at for each in found.values()))
        experiment = Experiment(
            id=experiment_id,
            name=named.name if named else one_line(folder.name, 200),
            created_at=min(filter(None, times), default=time.time()),
            status="interrupted" if missing else "finished",
            detail=f"Harbor had not finished {missing:,} of its trials. Import the job again for those."
            if missing
            else "",
            source=named.source if named else str(folder),
            trials=trials,
        )
        ledger_file.parent.mkdir(mode=0o700, exist_ok=True)
        write_private(ledger_file, ledger.model_dump_json().encode())
        save_experiment(home, experiment)
        for place, name in enumerate(entries):
            if name in found:
                _keep_output(found[name].verifier_output, verifier_folder(home, experiment_id, place), secrets)
    return experiment


def _is_trial(folder: Path) -> bool:
    return _has(folder, "trial.log", "trial_name")


def _has(folder: Path, log: str, *keys: str) -> bool:
    """Harbor's log beside its files, or, where logs were left behind, one of its keys in them."""
    for file in filter(os.path.isfile, (folder / CONFIG, folder / RESULT)):
        if os.path.exists(folder / log):
            return True
        with suppress(BadInput):
            if isinstance(value := Source(file).document(file), dict) and any(key in value for key in keys):
                return True
    return False


def _trial_folders(job: Path) -> list[Path]:
    try:
        return [each for each in sorted(job.iterdir()) if (each / CONFIG).is_file() or (each / RESULT).is_file()]
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from error


@contextmanager
def _all_or_nothing(workbench: Workbench, experiment_id: str) -> Iterator[list[str]]:
    """Yields a list for the runs that this import makes."""
    home, made = workbench.home, list[str]()
    home.create()
    with own(home.root / "harbor-import.lock", patience=5) as ours:
        if not ours:
            raise BadInput("Another Harbor job is being imported. Try again when that is done.")
        existed = (folder := home.experiments / experiment_id).exists()
        try:
            home.experiments.mkdir(mode=0o700, exist_ok=True)
            yield made
        except BaseException as error:
            for run in made:
                with suppress(WorkbenchError, OSError):
                    workbench.delete(run)
            if not existed:
                shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise WorkbenchError(f"The job cannot be imported: {error}") from error
            raise


def _earlier(workbench: Workbench, experiment_id: str) -> tuple[_Ledger, Experiment | None]:
    file = workbench.home.experiments / experiment_id / _LEDGER
    if not file.exists():
        return _Ledger(), None
    try:
        ledger = _Ledger.model_validate_json(file.read_bytes())
    except ValueError:
        ledger = None
    if not ledger or ledger.format > _FORMAT:
        raise BadInput(f"{file} is damaged, or from a newer Workbench. Delete the experiment to import it afresh.")
    saved = file.with_name("experiment.json").exists()
    return ledger, load_experiment(workbench.home, experiment_id) if saved else None


def _run_of(found: Found, known: _Entry | None, workbench: Workbench, made: list[str]) -> str | None:
    home = workbench.home
    if known and known.attempt == found.attempt and known.trial.run and home.log(known.trial.run).exists():
        return known.trial.run
    if not found.record:
        return None
    before = set(os.listdir(home.runs))  # a bundle that was opened before gives the same run, which is not ours to undo
    try:
        run = import_run(workbench.link, found.record).run_id
    except BadInput as error:
        raise BadInput(f"{error} Move {found.record} away to import the job without it.") from error
    if run not in before:
        made.append(run)
    return run


def _numbered(trials: list[Trial]) -> tuple[Trial, ...]:
    seen, numbered = Counter[tuple[str, str, str]](), []
    for trial in trials:
        seen[cell := (trial.task, trial.workflow, trial.model)] += 1
        numbered.append(trial.model_copy(update={"repeat": seen[cell]}))
    return tuple(numbered)


def _keep_output(output: Path | None, folder: Path, secrets: set[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if output:
        with suppress(OSError), output.open("rb") as file:  # the reward stands without it
            file.seek(max(0, output.stat().st_size - _MOST_OUTPUT))
            for each in (folder.parent, folder):
                each.mkdir(mode=0o700, exist_ok=True)
            write_private(folder / OUTPUT, redact(file.read().decode(errors="replace"), secrets).encode())
