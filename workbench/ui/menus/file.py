"""The File menu."""

from workbench.ui.menus.entry import Entry, Menu

MENU: Menu = (
    (Entry("new_run", "New run…", "Ctrl+N", "plus", "Give the agents a goal"), Entry("demo", "Watch the demo")),
    (Entry("settings", "Settings…", "Ctrl+,", "settings", "Servers, keys, prices, the daily cap and your rules"),),
    (Entry("close", "Close the window", "Ctrl+Q", hint="Runs go on without it"),),
)
