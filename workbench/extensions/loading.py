"""The plugins that are bundled or installed, and which of them are on."""

import asyncio
import importlib
import inspect
import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from importlib import metadata
from typing import Any

import pluggy

from workbench.api.hooks import ENTRY_POINTS, Hooks, Options
from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.store.settings import PluginSettings, Settings
from workbench.system import itself

_BUNDLED = "workbench_plugins"
_LISTS = ("toolboxes", "panels")  # the other hooks that offer something do so by name
_ON_AT_FIRST = ("secrets",)  # of the bundled ones; installing any other is consent enough
_ONLY_BUNDLED = " The stand-alone app has only the bundled plugins. For others, install Workbench with pipx or uv."
_LIMIT = _ONLY_BUNDLED if itself.STAND_ALONE else ""
_ABSENT = f"It is not installed.{_LIMIT}"


@dataclass
class Plugin:
    name: str
    source: str  # "bundled", or its distribution and version
    enabled: bool
    options: Options
    about: str = ""
    problem: str | None = None
    hooks: dict[str, pluggy.HookImpl] = field(default_factory=dict)

    def call(self, hook: str, **arguments: Any) -> Any:
        found, given = self.hooks[f"workbench_{hook}"], {**arguments, "options": self.options}
        return found.function(*(given[name] for name in found.argnames))

    async def act(self, hook: str, seconds: float, **arguments: Any) -> Any:
        return await patiently(partial(self.call, hook, **arguments), seconds)

    def has(self, hook: str) -> bool:
        return self.enabled and not self.problem and f"workbench_{hook}" in self.hooks


def load_plugins(
    settings: Settings, chosen: Mapping[str, bool] | None = None, *, all_too: bool = False
) -> list[Plugin]:
    """`chosen` outranks the settings. Those that are off are listed, but imported only with `all_too`."""
    plugins: dict[str, Plugin] = {}
    for name, source, load in _found():
        saved = settings.plugins.get(name, PluginSettings())
        usual = source != "bundled" or name in _ON_AT_FIRST
        enabled = (chosen or {}).get(name, usual if saved.enabled is None else saved.enabled)
        plugin = Plugin(name, source, enabled, saved.model_extra or {})
        if name in plugins:
            plugin.name, plugin.problem = f"{name} ({source})", "Another plugin has this name."
        elif enabled or all_too:
            _open(plugin, load)
        plugins[plugin.name] = plugin
    wanted = {name: saved.enabled for name, saved in settings.plugins.items()} | dict(chosen or {})
    absent = [name for name, on in wanted.items() if on and name not in plugins]
    return [*plugins.values(), *(Plugin(name, "", True, {}, problem=_ABSENT) for name in absent)]


def offered(plugins: list[Plugin], hook: str, **arguments: Any) -> Iterator[tuple[Plugin, Any]]:
    """What each plugin's hook returns. One that raises gets its `problem`, and is skipped from then on."""
    for plugin in plugins:
        try:
            if plugin.has(hook) and (found := plugin.call(hook, **arguments)):
                yield plugin, list(found) if hook in _LISTS else dict(found)
        except (Exception, SystemExit) as error:
            plugin.problem = f"Its workbench_{hook} failed: {cause(error)}"


def register_agents(plugins: list[Plugin], register: Callable[[str, Any], None]) -> None:
    for plugin, found in offered(plugins, "agents"):
        try:
            for name, make in found.items():
                register(name, make)
        except (BadInput, TypeError, ValueError) as error:
            plugin.problem = f"Its agents cannot be used: {error}"


def cause(error: BaseException) -> str:
    if isinstance(error, TimeoutError) and not str(error):
        return "it took too long"
    return one_line(f"{type(error).__name__}: {error}", 400)


async def patiently(call: Callable[[], Any], seconds: float) -> Any:
    """On a thread that nothing waits for, since a plugin may hang."""
    future: Future[Any] = Future()

    def perform() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except BaseException as error:  # sys.exit() in a plugin must not end the worker
                future.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    threading.Thread(target=perform, daemon=True).start()
    async with asyncio.timeout(seconds):
        result = await asyncio.wrap_future(future)
        try:
            return await result if inspect.isawaitable(result) else result
        except SystemExit as error:
            raise RuntimeError(repr(error)) from error


def _found() -> Iterator[tuple[str, str, Callable[[], object]]]:
    for module in pkgutil.iter_modules(importlib.import_module(_BUNDLED).__path__):
        yield module.name, "bundled", partial(importlib.import_module, f"{_BUNDLED}.{module.name}")
    for point in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        yield point.name, f"{point.dist.name} {point.dist.version}" if point.dist else point.value, point.load


def _open(plugin: Plugin, load: Callable[[], object]) -> None:
    manager = pluggy.PluginManager("workbench")
    manager.add_hookspecs(Hooks)
    try:
        module = load()
        manager.register(module)
        manager.check_pending()  # a misspelt hook would otherwise never be called
    except (Exception, SystemExit) as error:
        plugin.problem = f"It does not load: {cause(error)}"
        return
    plugin.about = (module.__doc__ or "").strip().partition("\n")[0]
    plugin.hooks = {caller.name: caller.get_hookimpls()[0] for caller in manager.get_hookcallers(module) or ()}


def require_installed(names: Iterable[str], plugins: list[Plugin]) -> None:
    known = [plugin.name for plugin in plugins if plugin.source]
    for name in names:
        if name not in known:
            close = "".join(f" Did you mean {other}?" for other in get_close_matches(name, known, 1))
            raise BadInput(f"There is no plugin {name!r}.{close} The plugins are: {', '.join(known)}.{_LIMIT}")
