"""The Go menu: time travel and search."""

from workbench.ui.menus.entry import ANY_RUN, Entry, Menu, of_run

_PAST = of_run(lambda session: not session.live)

MENU: Menu = (
    (
        Entry("earlier", "Back one event", "Alt+,", "earlier", enabled=ANY_RUN),
        Entry("later", "Forward one event", "Alt+.", "later", enabled=_PAST),
        Entry("earlier_round", "Back one round", "Alt+PgUp", "earlier-round", enabled=ANY_RUN),
        Entry("later_round", "Forward one round", "Alt+PgDown", "later-round", enabled=_PAST),
    ),
    (
        Entry("to_start", "Go to the start", "Alt+Home", enabled=ANY_RUN),
        Entry("to_row", "Go to the selected row", "Ctrl+T", enabled=ANY_RUN),
        Entry("to_event", "Go to an event by number", "Ctrl+E", enabled=ANY_RUN),
        Entry("to_live", "Return to live", "Alt+End", enabled=_PAST),
        Entry("playback", "Play back", "F7", hint="Play the recording back", enabled=ANY_RUN, checkable=True),
    ),
    (
        Entry("find", "Search this run", "Ctrl+F", enabled=ANY_RUN),
        Entry("find_all", "Search all runs", "Ctrl+Shift+F"),
    ),
    (
        Entry("files", "Files and blame", "Ctrl+Shift+E", enabled=ANY_RUN),
        Entry("context", "Context sent", "Ctrl+Shift+C", enabled=ANY_RUN),
        Entry("raw_event", "Raw event", "Ctrl+Shift+J", enabled=ANY_RUN),
    ),
    (
        Entry("timeline", "Timeline", "Ctrl+J", hint="Fold or unfold the timeline", enabled=ANY_RUN, checkable=True),
        Entry("zoom_in", "Zoom the timeline in", "Ctrl+=", "zoom-in", enabled=ANY_RUN),
        Entry("zoom_out", "Zoom the timeline out", "Ctrl+-", "zoom-out", enabled=ANY_RUN),
        Entry("zoom_fit", "Fit the whole run", "Ctrl+Shift+0", "zoom-fit", enabled=ANY_RUN),
    ),
)
