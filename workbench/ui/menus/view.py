"""The View menu."""

from workbench.ui.menus.entry import ANY_RUN, Entry, Menu

PANELS = (
    Entry("dock_runs", "Runs panel", checkable=True),
    Entry("dock_plan", "Plan panel", enabled=ANY_RUN, checkable=True),
    Entry("dock_evidence", "Evidence panel", enabled=ANY_RUN, checkable=True),
    Entry("dock_budget", "Budget panel", enabled=ANY_RUN, checkable=True),
    Entry("dock_timeline", "Timeline panel", enabled=ANY_RUN, checkable=True),
    Entry("reset_layout", "Reset layout", hint="Put every panel back where it began"),
)

MENU: Menu = (
    (
        Entry("transcript", "Transcript", "Ctrl+1", enabled=ANY_RUN),
        Entry("desk", "Desk", "Ctrl+D", hint="Messages, notebook, calendar and contacts", enabled=ANY_RUN),
        Entry("changes", "Changes", "Ctrl+2", enabled=ANY_RUN),
        Entry("result", "Result", "Ctrl+3", enabled=ANY_RUN),
        Entry("verdicts", "Verdicts", "Ctrl+4", enabled=ANY_RUN),
        Entry("facts", "Facts", "Ctrl+5", enabled=ANY_RUN),
        Entry("meters", "Meters", "Ctrl+6", enabled=ANY_RUN),
        Entry("away", "While you were away", "Ctrl+0", hint="What was verified, failed and spent", enabled=ANY_RUN),
    ),
    (
        Entry("memory", "Memory", "Ctrl+Shift+M", hint="What runs have learned, and this run's past"),
        Entry("experiments", "Experiments", "Ctrl+Shift+X", hint="Compare workflows and models over many tasks"),
    ),
    (Entry("next_panel", "Next panel", "F6"), Entry("previous_panel", "Previous panel", "Shift+F6")),
    PANELS,
    (
        Entry("system", "Follow the system's colours", checkable=True),
        Entry("light", "Light", checkable=True),
        Entry("dark", "Dark", checkable=True),
    ),
)
