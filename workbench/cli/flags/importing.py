"""The `import` command and its flags."""

from workbench.cli.flags.subcommands import Commands

FORMATS = ("atif", "lh-harness", "claude-code", "codex", "bundle", "harbor-job")


def add_import(command: Commands) -> None:
    added = command("import", "importing:import_path", "bring in a run from a file or a folder", run=False)
    added.add_argument("path", metavar="PATH", help="a trajectory, a transcript, a bundle, or a run's or job's folder")
    added.add_argument(
        "--format", choices=FORMATS, type=str.lower, help="read it as this, in place of the format that is detected"
    )
