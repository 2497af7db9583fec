"""The commands that look into a run's past, and their flags."""

from workbench.cli.steering_flags import AddCommand


def add_looking(command: AddCommand) -> None:
    command("diff", "reading:diff", "show what a run has changed").add_argument("path", metavar="PATH", nargs="?")
