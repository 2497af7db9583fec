"""The `import` command and its flags."""

from workbench.cli.steering_flags import AddCommand


def add_import(command: AddCommand) -> None:
    added = command("import", "importing:import_path", "bring in a run from a file or a folder", run=False)
    added.add_argument("path", metavar="PATH")
