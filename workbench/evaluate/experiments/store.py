"""Experiments in the home: a folder each, with one file that is replaced whole. Everything here blocks."""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from workbench.core.errors import BadInput, WorkbenchError
from workbench.evaluate.experiments.model import FORMAT, Experiment
from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.store.private_files import write_private

_FILE = "experiment.json"
_INTERRUPTED = "No process serves this experiment. Resume it to go on."


def new_id() -> str:
    return f"x{secrets.token_hex(3)}"  # no run's id begins so


def save_experiment(home: Home, experiment: Experiment) -> None:
    folder = home.experiments / experiment.id
    home.create()
    try:
        for each in (home.experiments, folder):
            each.mkdir(mode=0o700, exist_ok=True)
        write_private(folder / _FILE, json.dumps(experiment.model_dump(mode="json")).encode())
    except OSError as error:
        raise WorkbenchError(f"Cannot write in {folder}: {error.strerror}.") from error


def load_experiment(home: Home, experiment_id: str) -> Experiment:
    """By its id, or by the start of it."""
    found = resolve(home, experiment_id)
    experiment = _read(home.experiments / found / _FILE)
    if experiment.status == "running" and not owner(home.experiment_lock(found)):
        experiment = _read(home.experiments / found / _FILE)  # it may have finished between the two looks
        if experiment.status == "running":
            return experiment.model_copy(update={"status": "interrupted", "detail": _INTERRUPTED})
    return experiment


def list_experiments(home: Home, problems: list[str] | None = None) -> list[Experiment]:
    """Newest first. Those that cannot be read are left out, and named in `problems`."""
    found = []
    for experiment_id in _ids(home):
        try:
            found.append(load_experiment(home, experiment_id))
        except WorkbenchError as error:
            if problems is not None:
                problems.append(str(error))
    return sorted(found, key=lambda experiment: -experiment.created_at)


def verifier_folder(home: Home, experiment_id: str, place: int) -> Path:
    """What the verifier of `trials[place]` left in /logs/verifier, and its output as test-stdout.txt."""
    return home.experiments / experiment_id / "verifier" / str(place)


def resolve(home: Home, experiment_id: str) -> str:
    wanted = experiment_id.strip().lower()
    if wanted.isalnum() and len(wanted) < 100 and (home.experiments / wanted / _FILE).exists():
        return wanted
    matches = [each for each in _ids(home) if wanted and each.startswith(wanted)]
    if len(matches) > 1:
        raise BadInput(f"{experiment_id!r} could be any of these experiments: {', '.join(matches[:8])}.")
    if not matches:
        raise BadInput(f"There is no experiment {experiment_id!r}. `workbench experiments` lists them.")
    return matches[0]


def _ids(home: Home) -> list[str]:
    with suppress(OSError):
        return sorted(folder.name for folder in home.experiments.iterdir() if (folder / _FILE).exists())
    return []


def _read(path: Path) -> Experiment:
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and isinstance(stored := content.get("format"), int) and stored > FORMAT:
            raise BadInput(f"{path} is in format {stored}, from a newer Workbench. Upgrade to read it.")
        return Experiment.model_validate(content)
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise WorkbenchError(f"{path} is damaged, and cannot be read.") from error
