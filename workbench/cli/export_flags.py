"""The `export` command and its flags."""

from workbench.cli.steering_flags import AddCommand


def add_export(command: AddCommand) -> None:
    added = command("export", "exporting:export", "write a run to a file")
    added.add_argument("--format", metavar="FORMAT")
    added.add_argument("--output", metavar="FILE")
