"""The File menu."""

from workbench.ui.menus.entry import ANY_RUN, Entry, Menu

MENU: Menu = (
    (
        Entry("new_run", "New run…", "Ctrl+N", "plus", "Give the agents a goal"),
        Entry("demo", "Watch the demo"),
        Entry("simulate", "Simulate…", hint="Run a scenario on a virtual clock"),
    ),
    (
        Entry("import", "Import…", "Ctrl+O", hint="Open a bundle, another tool's run or a Harbor job"),
        Entry(
            "export",
            "Export…",
            "Ctrl+Shift+S",
            hint="This run as a report, a bundle, a trajectory or spans",
            enabled=ANY_RUN,
        ),
        Entry("dataset", "Export training data…", hint="Examples, preference pairs and step labels from your runs"),
    ),
    (
        Entry("settings", "Settings…", "Ctrl+,", "settings", "Servers, keys, prices, rules, tools and plugins"),
        Entry("doctor", "Doctor…", hint="What works on this machine, and how to mend what does not"),
    ),
    (Entry("close", "Close the window", "Ctrl+Q", hint="Runs go on without it"),),
)
