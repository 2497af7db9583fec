"""The File menu."""

from workbench.ui.menus.entry import Entry, Menu

MENU: Menu = (
    (
        Entry("new_run", "New run…", "Ctrl+N", "plus", "Give the agents a goal"),
        Entry("demo", "Watch the demo"),
        Entry("simulate", "Simulate…", hint="Run a scenario on a virtual clock"),
    ),
    (
        Entry("settings", "Settings…", "Ctrl+,", "settings", "Servers, keys, prices, rules, tools and plugins"),
        Entry("doctor", "Doctor…", hint="What works on this machine, and how to mend what does not"),
    ),
    (Entry("close", "Close the window", "Ctrl+Q", hint="Runs go on without it"),),
)
