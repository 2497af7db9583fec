"""Adds a command, with what most of them take: a run, and `--json`."""

from argparse import ArgumentParser


class Commands:
    """Those below one parser. Calling it adds one."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._group = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    @property
    def names(self) -> list[str]:
        return list(self._group.choices)

    def __call__(self, name: str, handler: str, about: str, *, run: bool = True) -> ArgumentParser:
        """`handler` is MODULE:FUNCTION in `workbench.cli.commands`."""
        added = self.bare(name, about)
        added.set_defaults(handler=handler)
        added.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        if run:
            added.add_argument("run", metavar="RUN", help="a run's id, or the start of it")
        return added

    def group(self, name: str, about: str) -> "Commands":
        return Commands(self.bare(name, about))

    def bare(self, name: str, about: str) -> ArgumentParser:
        return self._group.add_parser(name, help=about, description=about, allow_abbrev=False)
