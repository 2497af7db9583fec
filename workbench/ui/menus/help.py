"""The Help menu."""

from workbench.ui.menus.entry import Entry, Menu

MENU: Menu = (
    (
        Entry("palette", "Command palette…", "Ctrl+Shift+P", hint="Any command, run, plan node or round, by its name"),
        Entry("shortcuts", "Keyboard shortcuts", "F1"),
    ),
    (Entry("logs", "Log and report…", hint="The program's own log, in a report that you can copy"),),
    (Entry("about", "About Horizon Workbench"),),
)
