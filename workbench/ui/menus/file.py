"""The File menu."""

from workbench.ui.menus.entry import Entry, Menu

MENU: Menu = (
    (Entry("new_run", "New run…", "Ctrl+N", "plus", "Give the agents a goal"), Entry("demo", "Watch the demo")),
    (Entry("settings", "Providers and prices…", "Ctrl+,", "settings", "Servers, keys and prices"),),
    (Entry("close", "Close the window", "Ctrl+Q", hint="Runs go on without it"),),
)
