"""Flags that may be given several times."""

from argparse import _ActionsContainer


def add_repeatable(to: _ActionsContainer, flags: dict[str, tuple[str, str]]) -> None:
    """Each flag with the name of its value, and its help."""
    for flag, (metavar, about) in flags.items():
        to.add_argument(flag, metavar=metavar, action="append", default=[], help=f"{about}; repeatable")
