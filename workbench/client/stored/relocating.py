"""Tells a run where its folder is now, as after a rename, a restored backup or a move to another machine."""

import os
from contextlib import closing, suppress
from pathlib import Path

from workbench.client.exchanging.adopting import require_own
from workbench.client.processes.link import Link
from workbench.client.processes.shutdown import end_owners
from workbench.client.run import Run
from workbench.client.starting.copying import moved_path, moved_to
from workbench.client.starting.founding import by_the_person
from workbench.client.starting.spec import workspace_folder
from workbench.core import events as e
from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.core.fold import fold_all
from workbench.core.inputs.model_names import checked_url
from workbench.core.state import State
from workbench.core.summary import summarise
from workbench.core.text import count
from workbench.memory.revision import revising
from workbench.store.locks import own
from workbench.store.rulebook import Rulebook
from workbench.workspace.environment import recordable


def relocate(
    run: Run, folder: str | Path, *, project: str | Path | None = None, base_url: str | None = None
) -> list[str]:
    """Moves no file, and does not resume the run. Returns sentences on what else has changed.

    `project` is the folder that a fork or a copy was made from, and `base_url` the models' own server.
    """
    from workbench.store.log.writer import LogWriter

    link, lock = run.link, run.link.home.worker_lock(run.id)
    link.refuse_agents()
    require_own(run, "move")
    link.require_indexed(run.id)
    old = run.state().config
    if _settled(link, old, folder, project, base_url)[0] == old:
        return []
    if run.summary().going:
        raise BadInput(f"Run {run.id} is working. Pause it first.")
    end_owners([lock])  # it only lingers, and has the old folder in mind
    with own(lock) as owned:
        if not owned:
            raise BadInput(f"Run {run.id} has just started again. Pause it first.")
        state = run.state()
        new, notes = _settled(link, state.config, folder, project, base_url)
        notes += _move_memory(link, state.config.project, new.project)
        events = [e.WorkspaceMoved(config=new, notes=tuple(notes)), *_news(state, new)]
        records = by_the_person(state, events, list(link.keys.values()))
        with closing(LogWriter(link.home.log(run.id))) as writer:
            writer.append(records, state := fold_all(records, state))
        link.control.index(summarise(run.id, state))
        link.control.set_fault(run.id, None)
    return notes


def _settled(
    link: Link, old: RunConfig, folder: str | Path, project: str | Path | None, base_url: str | None
) -> tuple[RunConfig, list[str]]:
    target, notes = workspace_folder(folder, link.home), []
    if project and not old.copy_of:
        raise BadInput("This run works in no copy, so it has no original folder to name.")
    original = str(workspace_folder(project, link.home)) if project else old.copy_of
    if original and (target.is_relative_to(original) or Path(original).is_relative_to(target)):
        raise BadInput(f"This run works in a copy of {original}, and {target} overlaps that.")
    new = _with_paths(old, target, original)
    if old.environment.get("HOME") != link.environ.get("HOME"):
        new = new.model_copy(update={"environment": new.environment | recordable(link.environ)})
        notes.append("Its commands now get the environment of this account.")
    if new.project != old.project:
        saved = Rulebook(link.home, old.project).read().rules
        kept = [rule.model_copy(update={"scope": "run"}) for rule in saved if rule.scope == "project"]
        if kept:
            strict = (rule for rule in kept if rule.effect != "allow")
            new = new.model_copy(update={"rules": tuple(dict.fromkeys((*new.rules, *strict)))})
            notes.append(f"Of the rules saved for {old.project}, it keeps those that ask or deny.")
    if base_url:
        url = checked_url(base_url)
        served = {name: model for name, model in old.models if model and model.has_wire and model.base_url}
        if len({model.base_url for model in served.values()}) != 1:
            raise BadInput("This run's models have no server of their own, or several. A fork can change each model.")
        changes = {name: model.model_copy(update={"base_url": url}) for name, model in served.items()}
        new = new.model_copy(update={"models": old.models.model_copy(update=changes)})
        notes.append(f"Its models are now asked at {url}.")
    return new, notes


def _with_paths(old: RunConfig, target: Path, original: str | None) -> RunConfig:
    def moved(path: str) -> str:
        path = moved_path(path, old.workspace, str(target))
        return moved_path(path, old.copy_of, original) if old.copy_of and original else path

    former = dict.fromkeys((*old.former, old.workspace, *([original] if original != old.copy_of and original else [])))
    sandbox = {name: tuple(map(moved, getattr(old.sandbox, name))) for name in ("writable", "hidden")}
    changes = {
        "copy_of": original,
        "former": tuple(each for each in former if not target.is_relative_to(each)),
        "sandbox": old.sandbox.model_copy(update=sandbox),
        "triggers": old.triggers.model_copy(update={"watch": tuple(map(moved, old.triggers.watch))}),
        "mcp_files": tuple(file.model_copy(update={"path": moved(file.path)}) for file in old.mcp_files),
    }
    return moved_to(old, target).model_copy(update=changes)


def _move_memory(link: Link, old: str, new: str) -> list[str]:
    """While the old folder is there, what is known of it stays its own."""
    if old == new or os.path.isdir(old):
        return []
    moved = 0
    with revising(link.home) as revision:
        for item in revision.items([old]):
            with suppress(BadInput):  # the new folder's memory says that already
                revision.edit(revision.need(item.id).but(scope=new))
                moved += 1
    return [f"{count(moved, 'item')} in the memory moved with it."] if moved else []


def _news(state: State, new: RunConfig) -> list[e.Event]:
    if not state.turn or (old := state.config.workdir) == new.workdir:
        return []
    text = f"The workspace has moved from {old} to {new.workdir}, with its files. Use the new path from here on."
    return [e.TurnNoted(role=state.turn.role, topic="fork", text=text)]
