"""The plugins of one run, in its worker."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from workbench.api.hooks import Action, Decision, Notice, Place, VerifiedRound
from workbench.api.model import Model, ModelError
from workbench.api.tools import McpServer, Toolbox
from workbench.core.config import ModelChoice, RunConfig
from workbench.core.deciding.checks import VERIFIER
from workbench.core.errors import BadInput
from workbench.core.events import CallGuarded, Event, PluginFailed, PluginsLoaded
from workbench.core.messages import Delta, Reply, Request, Role
from workbench.core.results import CheckResult
from workbench.core.state import PendingCall, State
from workbench.core.summary import summarise
from workbench.core.text import excerpt, one_line
from workbench.extensions.files import SnapshotFiles
from workbench.extensions.guards import Guard, ask_guards, run_hook
from workbench.extensions.loading import Plugin, cause, load_plugins, offered, patiently, register_agents
from workbench.store.home import Home
from workbench.store.objects import ObjectStore
from workbench.store.settings import Settings, load_settings
from workbench.workspace.running import orphans

GUARD_SECONDS, NOTIFY_SECONDS, RECORD_SECONDS = 30.0, 15.0, 300.0


class RunPlugins:
    """Implements `api.extensions.Extensions`."""

    def __init__(
        self, home: Home, run: str, config: RunConfig, objects: ObjectStore, register: Callable[[str, Any], None]
    ) -> None:
        self._home, self._run, self._config, self._objects = home, run, config, objects
        self._register = register  # an agent program
        self.plugins: list[Plugin] = []
        self._guards: list[Guard] = []
        self._failures: list[Event] = []

    async def load(self, known: PluginsLoaded) -> None:
        """Again after each hold, so that a change of the settings counts."""
        try:
            settings = load_settings(self._home)
        except BadInput:
            return  # the engine holds the run for it
        self.plugins = await asyncio.to_thread(load_plugins, settings, self._config.plugins)
        register_agents(self.plugins, self._register)
        self._guards = [
            *((plugin.name, partial(_guard, plugin)) for plugin in self.plugins if plugin.has("guard")),
            *((f"`{one_line(hook.command, 60)}`", partial(run_hook, hook, self._home.root)) for hook in settings.hooks),
            *((name, partial(_lost_guard, name)) for name in known.guards if self._is_lost(name, settings)),
        ]

    def toolboxes(self, connect: Callable[[McpServer], Toolbox]) -> list[Toolbox]:
        config, found = self._config, list[Toolbox]()
        # By this mark the next worker finds what a killed one left running.
        environment = {**config.environment, orphans.MARK: orphans.run_mark(self._home.scratch(self._run))}
        for plugin in (plugin for plugin in self.plugins if plugin.has("toolboxes") and not config.trial):
            scratch = self._home.scratch(self._run) / "plugins" / plugin.name
            scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
            place = Place(self._run, Path(config.workspace), scratch, config.sandbox.network, environment, connect)
            found += [box for _, boxes in offered([plugin], "toolboxes", place=place) for box in boxes]
        return found

    def news(self, known: PluginsLoaded) -> Sequence[Event]:
        now = PluginsLoaded(
            names=tuple(plugin.name for plugin in self.plugins if plugin.enabled and not plugin.problem),
            guards=tuple(name for name, _ in self._guards),
            recorders=tuple(plugin.name for plugin in self.plugins if plugin.has("round_verified")),
            problems=tuple(f"{plugin.name}: {plugin.problem}" for plugin in self.plugins if plugin.problem),
        )
        failures, self._failures = self._failures, []
        return [*([now] if self.plugins and now != known else []), *failures]

    async def guard(self, role: Role, pending: PendingCall) -> CallGuarded | None:
        action = Action(self._run, self._config.workspace, role, pending.call.name, pending.call.arguments)
        return await ask_guards(self._guards, action, pending.index)

    async def verify(self, check: str, tree: str) -> CheckResult:
        name, _, text = check.removeprefix(VERIFIER).partition(" ")
        if not (verifier := self._named("verifiers").get(name)):
            return CheckResult(outcome="error", output=f"No plugin that is on has the verifier {name!r}.")
        began, work = time.monotonic(), partial(verifier, text.strip(), SnapshotFiles(self._objects, tree))
        try:
            result = CheckResult.model_validate(await patiently(work, self._config.limits.check_seconds))
        except Exception as error:
            result = CheckResult(outcome="error", output=f"The verifier {name} failed: {cause(error)}")
        code = result.exit_code or int(result.outcome == "failed")
        output, seconds = excerpt(result.output, 3000), round(time.monotonic() - began, 3)
        return CheckResult(outcome=result.outcome, exit_code=code, output=output, seconds=seconds)

    async def round_verified(self, state: State) -> Sequence[str]:
        assert state.work and state.work.verdict
        verdict = state.work.verdict
        criteria, files = tuple(item.text for item in verdict.criteria), SnapshotFiles(self._objects, verdict.tree)
        node, folder = state.work.contract.node, self._config.workspace
        verified = VerifiedRound(self._run, folder, state.round, node, verdict.title, criteria, files)
        return await self._tell("round_verified", RECORD_SECONDS, verified=verified)

    async def notify(self, before: State, now: State) -> None:
        """For a run that has come to rest since `before`."""
        summary = summarise(self._run, now)
        if now.ended is before.ended and now.hold is before.hold:
            return
        if summary.ended or summary.needs_person:
            what = f"ended {summary.status}" if summary.ended else "needs you"
            text = f"Run {summary.id} ({one_line(summary.title, 80)}) {what}: {one_line(summary.detail, 300)}"
            await self._tell(
                "notify", NOTIFY_SECONDS, notice=Notice("ended" if summary.ended else "waiting", text, summary)
            )

    def open_model(self, choice: ModelChoice) -> Model:
        return _PluginModel(choice, lambda: self._named("providers").get(choice.name.partition(":")[0]))

    def _named(self, hook: str) -> dict[str, Any]:
        return {name: each for _, found in offered(self.plugins, hook) for name, each in found.items()}

    async def _tell(self, hook: str, seconds: float, **arguments: object) -> list[str]:
        """Of a trial, nobody is told."""
        notes = []
        for plugin in (plugin for plugin in self.plugins if plugin.has(hook) and not self._config.trial):
            try:
                if said := await plugin.act(hook, seconds, **arguments):
                    notes.append(f"{plugin.name}: {one_line(str(said), 400)}")
            except Exception as error:
                self._failures.append(PluginFailed(plugin=plugin.name, message=cause(error)))
        return notes

    def _is_lost(self, name: str, settings: Settings) -> bool:
        """It guarded this run, and is gone though nobody turned it off."""
        plugin, saved = next((each for each in self.plugins if each.name == name), None), settings.plugins.get(name)
        turned_off = name.startswith("`") or (saved is not None and saved.enabled is False)
        return not turned_off and (plugin is None or plugin.problem is not None)


async def _guard(plugin: Plugin, action: Action) -> object:
    return await plugin.act("guard", GUARD_SECONDS, action=action)


async def _lost_guard(name: str, _: Action) -> Decision:
    return Decision("block", f"It no longer loads. The person must mend it, or run `workbench plugins disable {name}`.")


class _PluginModel:
    """Whatever goes wrong in a plugin's model makes the run wait for a person, as a refused request does."""

    def __init__(self, choice: ModelChoice, find: Callable[[], Callable[[ModelChoice], Model] | None]) -> None:
        self._choice, self._find = choice, find
        self._model: Model | None = None

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        try:
            if self._model is None:
                if not (make := self._find()):
                    raise ModelError("rejected", f"No plugin that is on provides {self._choice.id}.")
                self._model = make(self._choice)
            return Reply.model_validate(await self._model.reply(request, on_delta))
        except ModelError:
            raise
        except (Exception, SystemExit) as error:
            raise ModelError("rejected", f"{self._choice.id} failed: {cause(error)}.", billed=True) from error

    async def close(self) -> None:
        if self._model:
            await asyncio.gather(self._model.close(), return_exceptions=True)
