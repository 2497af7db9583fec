"""Which plugins are on, and the shell hooks."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.client.setup.plugins import list_plugins, set_enabled
from workbench.core.text import visible
from workbench.extensions.loading import Plugin
from workbench.ui.hub import Hub
from workbench.ui.settings.page import ListPage
from workbench.ui.theme import ui_font
from workbench.ui.widgets.fields import tick
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, caption, code

_ABOUT = (
    "Plugins run outside the sandbox, with your rights. A run takes a change up when it next starts or resumes, "
    "and a plugin's panels come or go at the next launch."
)


class PluginsPage(ListPage):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub, _ABOUT)
        self.ticks: dict[str, QCheckBox] = {}
        self.arrange()

    async def read(self) -> list[QWidget]:
        workbench = self.hub.workbench
        plugins, hooks = await self.hub.call(lambda: (list_plugins(workbench), workbench.settings().hooks))
        self.ticks = {}
        parts = [*map(self._card, plugins), caption("Shell hooks")]
        for hook in hooks:
            tools = "every call" if hook.tools == "*" else f"calls of {hook.tools}"
            parts += [Elided(f"Before {tools}, for up to {hook.timeout:g} s:"), code(visible(hook.command), 4)]
        where = f"{'' if hooks else 'None. '}They are the [[hooks]] of {workbench.home.settings}."
        return [*parts, Prose(where, "quiet", ui_font(SMALL))]

    def _card(self, plugin: Plugin) -> QWidget:
        self.ticks[plugin.name] = box = tick(plugin.name)
        box.setFont(ui_font(bold=True))
        box.setChecked(plugin.enabled)
        box.toggled.connect(lambda on: self.change(partial(set_enabled, self.hub.workbench, plugin.name, on)))
        gives = ", ".join(name.removeprefix("workbench_").replace("_", " ") for name in plugin.hooks)
        top = row(box, None, Label(" · ".join(filter(None, (gives, plugin.source))), "quiet", SMALL))
        about = Prose(plugin.problem or plugin.about, "bad" if plugin.problem else "quiet", most_lines=5)
        return boxed(column(top, about, gap=4, margins=(12, 8, 12, 8)), "card")
