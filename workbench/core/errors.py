"""Errors whose message is written for the person."""


class WorkbenchError(Exception):
    """Something that a person can mend. The message names the cause and is shown without a traceback."""


class BadInput(WorkbenchError):
    """What the person typed, chose or supplied cannot be used."""
