"""The commands that delete or relocate a stored run."""

from workbench.cli.flags.subcommands import Commands


def add_stored(command: Commands) -> None:
    command("delete", "stored:delete", "delete a run's record and snapshots; its folder stays")
    relocate = command("relocate", "stored:relocate", "tell a run where its folder is now; no file is moved")
    relocate.add_argument("folder", metavar="DIR")
    relocate.add_argument("--project", metavar="DIR", help="of a fork or a copy: where its original is now")
    relocate.add_argument("--base-url", metavar="URL", help="where its models' own server is now")
