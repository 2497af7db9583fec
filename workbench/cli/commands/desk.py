"""An agent's notebook, calendar, contacts and messages."""

from argparse import Namespace

from workbench.cli import inputs
from workbench.cli.printing import print_json, say
from workbench.client import Run, Workbench
from workbench.client.lasting import agenda
from workbench.client.starting.scheduling import parse_moment
from workbench.core.commands import ChangeDesk
from workbench.core.desk import Item
from workbench.core.errors import BadInput
from workbench.store.input_files import typed_path


def desk(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    if (arguments.source or arguments.export) and arguments.drawer != "calendar":
        raise BadInput("Only the calendar is imported or exported. --json prints any drawer.")
    try:
        if (change := _change(run, arguments)) != ChangeDesk():
            agenda.send(run, change)
        items = [item for item in run.state().desk.values() if item.drawer == arguments.drawer]
        if arguments.export:
            from workbench.client.lasting.calendars import write_calendar

            typed_path(arguments.export).write_bytes(write_calendar(items))
    except OSError as error:
        raise BadInput(f"Cannot use {error.filename}: {error.strerror}.") from error
    if arguments.json:
        print_json([item.model_dump(mode="json") for item in items])
        return 0
    zone, unread = run.state().config.zone, arguments.drawer == "outbox"
    say("\n".join("(new) " * (unread and not item.read) + item.line(zone) for item in items) or "It is empty.")
    return 0


def _change(run: Run, arguments: Namespace) -> ChangeDesk:
    state = run.state()
    zone = state.config.zone
    if arguments.source:
        from workbench.client.lasting.calendars import load_calendar

        return ChangeDesk(put=tuple(load_calendar(arguments.source, zone, wakes=not arguments.no_wake)))
    if arguments.delete:
        return ChangeDesk(remove=((arguments.drawer, arguments.delete),))
    if arguments.mark_read:
        return ChangeDesk(mark_read=tuple(item.id for item in state.desk.values() if item.drawer == "outbox"))
    if arguments.write is None:
        return ChangeDesk()
    start, end = (inputs.flag(arguments, name, lambda text: parse_moment(text, zone)) for name in ("start", "end"))
    item = Item(
        drawer=arguments.drawer,
        title=arguments.write,
        text=inputs.text_or_file(arguments.text),
        start=start,
        end=end,
        zone=zone,
        repeat=arguments.repeat,
        wakes=start is not None and not arguments.no_wake,
    )
    return ChangeDesk(put=(item,))
