"""A program and its arguments, typed on one line."""

import shlex

from workbench.core.errors import BadInput


def split_command(text: str, *, backslashes: bool) -> list[str]:
    """`backslashes`: they part folders, as on Windows, and escape nothing."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if backslashes else "\\"
    try:
        return list(words)
    except ValueError as error:
        raise BadInput(f"The command cannot be read: {str(error).lower()}.") from error
