"""A new run, with the state and the files that another had after some event."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.client.breakpoints import with_breakpoints
from workbench.client.exchanging import adopting
from workbench.client.history import past
from workbench.client.run import Run
from workbench.client.starting.copying import Progress, moved_to, new_folder
from workbench.client.starting.founding import by_the_person, known_keys, new_run, write_log
from workbench.client.starting.models import ModelSpec, changed_model, inherit, require_prices
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.agenda import Triggers
from workbench.core.calling.redirection import redirect
from workbench.core.config import Pool, RunConfig
from workbench.core.errors import BadInput
from workbench.core.fold import fold_all
from workbench.core.history import History
from workbench.core.imported import refuse_foreign
from workbench.core.lasting import lasting_effects
from workbench.core.messages import ROLES, Role
from workbench.core.plan_edits import PlanEdit
from workbench.core.state import State
from workbench.core.steering.obeying import events_for
from workbench.core.text import redact
from workbench.store.objects import ObjectStore
from workbench.store.settings import load_settings

if TYPE_CHECKING:
    from workbench.workspace.snapshotting.snapshots import Snapshotter

_GOAL_HEADING = "# The person's goal\n"
_PLACES = ("workspace", "copy_of", "former", "environment", "sandbox", "mcp_files")


@dataclass(frozen=True)
class ForkSpec:
    at: int | None = None  # None: the latest event
    into: str | Path | None = None  # a new or empty folder; None: one beside the person's
    model: ModelSpec = field(default_factory=ModelSpec)  # for all roles; what it leaves out stays
    roles: Mapping[Role, ModelSpec] = field(default_factory=dict)
    prompts: Mapping[Role, str] = field(default_factory=dict)  # in place of a role's usual instructions
    guidance: Sequence[str] = ()
    plan_edits: Sequence[PlanEdit] = ()
    result: str | None = None  # in place of the result that event `at` is
    breakpoints: Sequence[str] = ()
    caps: c.Caps = field(default_factory=c.Caps)
    rebuildable: bool = True  # such folders come along
    trust: bool = False  # of a bundle: what its settings allow is kept


def whole_moment(run: Run, at: int | None) -> int:
    """The last event of the commit that holds event `at`, since half of a commit is no state to go on from."""
    last = run.log.last_seq()
    if at is not None and not 1 <= at <= last:
        raise BadInput(f"Run {run.id} has no event {at}. Its events are 1 to {last}.")
    at = min(at or last, adopting.last_of_bundle(run) or last)
    return next(record.seq for record in run.log.records(at - 1) if not record.more)


class Fork:
    """Making one checks all that was asked for, and changes nothing."""

    def __init__(
        self,
        parent: Run,
        spec: ForkSpec,
        *,
        in_place: bool = False,
        pool: Pool | None = None,
        contest: str | None = None,
    ) -> None:
        self._parent, self._spec, self._link, self._contest = parent, spec, parent.link, contest
        self._link.refuse_agents()
        if unknown := [role for role in (*spec.prompts, *spec.roles) if role not in ROLES]:
            raise BadInput(f"There is no role {unknown[0]!r}. The roles are {', '.join(ROLES)}.")
        refuse_foreign(parent.state(), "be forked")
        self.state = parent.log.state(whole_moment(parent, spec.at))
        refuse_foreign(self.state, "be forked")  # a bundle may hold such a run
        self.foreign = adopting.is_foreign(parent, self.state.seq)
        if contest:  # they begin at once, before the person has seen what the bundle would run
            adopting.require_own(parent, "start tries from")
        if self.foreign and not parent.state().first_tree:
            raise BadInput(f"Run {parent.id} was exported before its first snapshot, so there are no files to fork.")
        # A later change of the money cap would take the run out of its pool.
        limits = spec.caps.over(self.state.config.limits) if pool else self.state.config.limits
        self.config = self._configured(in_place).model_copy(update={"pool": pool, "limits": limits})
        self._hidden = (
            known_keys(self._link, self.config.models) if self._has_new_models else [*self._link.keys.values()]
        )
        turn = self.state.turn
        self._history = History.of(parent.log.records(turn.id - 1, through=self.state.seq) if turn else ())
        self._own_records(e.RunForked(parent=parent.id, config=self.config))

    def cannot_undo(self) -> list[str]:
        later = self._parent.log.records(self.state.seq, kinds=[e.ToolStarted.kind])
        state = replace(self.state, protection=None) if self.foreign else self.state  # that was another machine's
        return lasting_effects(state, (record.event for record in later))

    def powers(self) -> list[str]:
        """Of a bundle's fork: what its settings allowed, and what becomes of that."""
        return adopting.powers(self.state.config, self.config, trusted=self._spec.trust) if self.foreign else []

    def make(self, progress: Progress | None = None) -> Run:
        from workbench.workspace.copying.removal import remove_tree

        objects, folder = ObjectStore(self._link.home.objects), Path(self.config.workspace)
        tree = self.state.tree or self._parent.state().first_tree
        copied, existed = self.foreign or self.config.workspace != self.state.config.workspace, folder.exists()
        made = False
        try:
            with new_run(self._link) as run_id:
                notes: list[str] = []
                if copied:
                    snapshots = self._snapshotter(objects, run_id)
                    notes, made = self._copy(objects, tree, snapshots, progress), True
                    tree = snapshots.take().tree  # now, so that what the person changes before resuming is theirs
                forked = e.RunForked(
                    parent=self._parent.id,
                    config=self.config,
                    system_ref=self._system_prompt(objects),
                    notes=(*self.powers(), *notes, *self.cannot_undo()),
                    foreign=self.foreign,
                    contest=self._contest,
                    before=self.state.tree,
                    tree=tree,
                )
                with objects.leases.writing():  # or deleting the parent could free what the copied events name
                    shared = self._parent.log.records(through=self.state.seq)
                    write_log(self._link, run_id, chain(shared, self._own_records(forked)))
        except BaseException:
            with suppress(OSError):
                for path in (list(folder.iterdir()) if existed else [folder]) if made else ():
                    remove_tree(path)
            raise
        finally:
            objects.leases.release()
        return Run(run_id, self._link)

    @property
    def _has_new_models(self) -> bool:
        """Such as need a key now. A bundle can be forked to look at its files, with none."""
        if self.foreign:
            return any(self._model(role) != ModelSpec() for role in ROLES)
        return self.config.models != self.state.config.models

    def _configured(self, in_place: bool) -> RunConfig:
        spec, old, settings = self._spec, self.state.config, load_settings(self._link.home)
        now = self._parent.state().config  # it names every folder that the parent has worked in
        if self.foreign:
            into = spec.into or (adopting.free_folder(old, self._link) if self._parent.state().imported else None)
            config = adopting.settled(old, new_folder(now, into, self._link.home, "fork"), self._link)
            config = config if spec.trust else adopting.tamed(config, self._link, settings)
        elif in_place:
            config = old
        else:
            source = self._as_relocated(old)
            config = moved_to(source, new_folder(now, spec.into, self._link.home, "fork"))
            config = config.model_copy(update={"former": (*source.former, source.workspace), "triggers": Triggers()})
        models = config.models.model_copy(
            update={
                role: changed_model(config.models.of(role), self._model(role), settings, self._link.environ)
                for role in ROLES
            }
        )
        if self.foreign and not spec.trust:
            adopting.refuse_commands(models, {role for role in ROLES if self._model(role).name})
        require_prices(models, bool(old.limits.max_nano_usd or (old.standing and old.standing.max_nano_usd)), settings)
        changes = {
            "models": models,
            "prompts": old.prompts | {role: c.message(text, "prompt") for role, text in spec.prompts.items()},
        }
        return with_breakpoints(config.model_copy(update=changes), tuple(spec.breakpoints))

    def _as_relocated(self, old: RunConfig) -> RunConfig:
        """Folders and servers that have moved since do not move back with the run."""
        move = past.latest(self._parent, e.WorkspaceMoved, self._parent.log.last_seq())
        if not move or move.seq <= self.state.seq:
            return old
        assert isinstance(move.event, e.WorkspaceMoved)
        new = move.event.config
        servers = {
            name: model.model_copy(update={"base_url": moved.base_url})
            for (name, model), (_, moved) in zip(old.models, new.models, strict=True)
            if model and moved and model.id == moved.id
        }
        places = {name: getattr(new, name) for name in _PLACES}
        rules = tuple(dict.fromkeys((*old.rules, *(rule for rule in new.rules if rule.effect != "allow"))))
        return old.model_copy(update={**places, "rules": rules, "models": old.models.model_copy(update=servers)})

    def _model(self, role: Role) -> ModelSpec:
        own, common = self._spec.roles.get(role, ModelSpec()), self._spec.model
        if own.name and common.name:
            return inherit(own, common)
        return ModelSpec(**{name: getattr(own, name) or value for name, value in vars(common).items()})

    def _own_records(self, forked: e.RunForked) -> list[e.Record]:
        records = by_the_person(self.state, [forked, *self._news()], self._hidden)
        for command in self._commands():
            state: State = fold_all(records, self.state)
            records += by_the_person(state, events_for(state, command), self._hidden)
        return records

    def _commands(self) -> Iterator[c.Command]:
        spec = self._spec
        yield c.Configure(caps=spec.caps)
        if spec.result is not None:
            yield c.ReplaceResult(text=spec.result, seq=spec.at)
        if spec.plan_edits:
            yield c.EditPlan(edits=tuple(spec.plan_edits))
        yield from (c.Say(text=text) for text in spec.guidance)
        if self._contest:  # the tries begin at once
            yield c.Resume()

    def _news(self) -> Iterator[e.Event]:
        old, new, turn = self.state.config.workspace, self.config.workspace, self.state.turn
        if turn and old != new and json.dumps(old, ensure_ascii=False)[1:-1] in str(self._history.messages({})):
            text = f"The workspace has moved from {old} to {new}, with its files. Use the new path from here on."
            yield e.TurnNoted(role=turn.role, topic="fork", text=text)

    def _system_prompt(self, objects: ObjectStore) -> str | None:
        if not (start := self._history.start) or not self.state.turn:
            return None
        text = redirect(objects.get(start.system_ref).decode(errors="replace"), self.config)
        if start.role in self._spec.prompts:
            text = f"{self.config.prompts[start.role]}\n\n{text[max(0, text.find(_GOAL_HEADING)) :]}"
        ref = objects.put(redact(text, self._hidden).encode(errors="replace"))
        objects.flush()
        return ref

    def _copy(
        self, objects: ObjectStore, tree: str | None, snapshots: "Snapshotter", progress: Progress | None
    ) -> list[str]:
        from workbench.workspace.copying import copies, foreign

        source, into = Path(self.state.config.workspace), Path(self.config.workspace)
        if tree and self.foreign:
            return foreign.unpack(objects, tree, source, into, trusted=self._spec.trust, progress=progress)
        if tree is None:  # the parent has not looked at its files yet
            return copies.copy_workspace(source, into, progress=progress)
        return copies.materialise(
            objects,
            tree,
            source,
            into,
            rebuildable=self._spec.rebuildable,
            progress=progress,
            on_restored=snapshots.start_from,
        )

    def _snapshotter(self, objects: ObjectStore, run_id: str) -> "Snapshotter":
        from workbench.workspace.snapshotting.snapshots import Snapshotter

        home = self._link.home
        os.makedirs(home.scratch(run_id), 0o700)
        quota = int(load_settings(home).storage_gb * 1e9)
        folder, cache = Path(self.config.workspace), home.stat_cache(run_id)
        return Snapshotter(objects, folder, self.config.rebuildable, cache, quota_bytes=quota)
