"""The commands for agents that sleep, and their flags."""

from argparse import ArgumentParser

from workbench.cli.flags.repeatable import add_repeatable
from workbench.cli.flags.running import add_cap_flags, add_model_flags
from workbench.cli.flags.subcommands import Commands

DRAWERS = ("notebook", "calendar", "contacts", "inbox", "outbox")


def add_agenda_flags(parser: ArgumentParser) -> None:
    wakes = {
        "--schedule": ("WHEN", "wake it then, such as 'weekdays 8:30' or a cron line"),
        "--watch": ("PATH", "wake it when these files change, or on plugin:NAME[:TEXT]"),
        "--after-run": ("RUN", "wake it when that run ends"),
    }
    add_repeatable(parser.add_argument_group("wakes"), wakes)
    standing = parser.add_argument_group("a standing run's budgets for each period")
    standing.add_argument("--period", choices=("hour", "day", "week", "month"), type=str.lower, help="by default a day")
    standing.add_argument("--period-rounds", metavar="N", help="by default 100")
    standing.add_argument("--period-usd", metavar="X")
    standing.add_argument("--wakes-per-hour", metavar="N", help="by default 12")
    standing.add_argument("--fresh-for", metavar="TIME", help="a fact is unconfirmed after this; by default 1d")


def add_waking(command: Commands) -> None:
    wake = command("wake", "waking:wake", "send a run an event, which wakes it")
    wake.add_argument("text", metavar="TEXT|@FILE", nargs="?", help="without it, a sleeper just wakes")
    agenda = command("agenda", "waking:agenda", "show who sleeps until when, or change what wakes a run", run=False)
    agenda.add_argument("run", metavar="RUN", nargs="?")
    agenda.add_argument("--until", metavar="TIME", help="move its wake to an ISO 8601 time, or 2h from now")
    agenda.add_argument("--clear", action="store_true", help="first remove its schedules, watches and awaited runs")
    add_agenda_flags(agenda)
    past = command("recall", "waking:recall", "show what an agent remembers of its past, or open one entry")
    past.add_argument("entry", metavar="ID", nargs="?", help="such as m412")

    simulate = command(
        "simulate", "simulating:simulate", "run an agent through a scenario on a virtual clock", run=False
    )
    simulate.add_argument("scenario", metavar="SCENARIO", help="a TOML file, or the bundled `year`")
    about = "Without --model, the scenario's script plays. --judge-model and the like name a judge for its rubric."
    models = simulate.add_argument_group("models", about)
    for prefix in ("", "judge-"):
        add_model_flags(models, prefix)
    simulate.add_argument("--progress", action="store_true", help="print each day to standard error")
    add_cap_flags(simulate)

    desk = command("desk", "desk:desk", "read or write an agent's notebook, calendar, contacts and messages")
    desk.add_argument("drawer", choices=DRAWERS, type=str.lower)
    verb = desk.add_mutually_exclusive_group()
    verb.add_argument("--write", metavar="TITLE", help="a new entry, or in place of the one with this title")
    verb.add_argument("--delete", metavar="ID")
    verb.add_argument("--import", dest="source", metavar="FILE", help="an iCalendar file")
    verb.add_argument("--export", metavar="FILE", help="an iCalendar file")
    verb.add_argument("--mark-read", action="store_true", help="all of the outbox")
    desk.add_argument("--text", metavar="TEXT|@FILE", default="")
    for flag in ("--start", "--end"):
        desk.add_argument(flag, metavar="TIME", help="of a calendar entry")
    desk.add_argument("--repeat", metavar="RRULE", default="", help="such as FREQ=WEEKLY;BYDAY=MO")
    desk.add_argument("--no-wake", action="store_true", help="the calendar entries do not wake the agent")
