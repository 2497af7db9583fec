"""Takes secrets, and who the person is, out of text that may be shown to a stranger."""

import getpass
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from workbench.core.text import REDACTED, printable
from workbench.exchange.redacting import Redactor
from workbench.workspace.environment import is_secret

_NAMED = re.compile(r"""(?<![\w-])([\w-]{2,60})["']?(?:=|: ?| = (?=["']))(?:b?["'])?""")
_VALUE = re.compile(r"""(?!Bearer |Basic )[^\s"'&,;()\[\]{}<>]{6,}""")
_WORD = re.compile(r"[\w+=-]{20,}")
_LOGIN = re.compile(r"(?<=://)[^/\s\"'<>\[]{1,700}(?=@)")
_ANYBODY = {"root", "user", "admin", "workbench"}  # these name nobody, and are words of a traceback


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Stricter than for an export, since a garbled word costs little here."""
    # A variable such as SSH_AUTH_SOCK only says where a secret is.
    variables = (value for name, value in os.environ.items() if is_secret(name, value) and not os.path.exists(value))
    text = _LOGIN.sub(REDACTED, printable(text))
    text = Redactor([*known, *variables]).text(text)
    text = _without_named(text)
    return _WORD.sub(lambda word: REDACTED if is_secret("", word[0]) else word[0], text)


def _without_named(text: str) -> str:
    """As in `api_key=…`, `?token=…` and `'x-api-key': '…'`."""
    kept, place = [], 0
    for found in _NAMED.finditer(text):
        if found.end() >= place and is_secret(found[1], "some value") and not found[1].endswith(("Error", "_tokens")):
            value = _VALUE.match(text, found.end())
            if value:
                kept += [text[place : found.end()], REDACTED]
                place = value.end()
    return "".join([*kept, text[place:]])


def anonymous(text: str) -> str:
    home = os.path.expanduser("~")
    folders = {home, os.path.realpath(home)}
    forms = {form for path in folders for form in (path, path.replace("\\", "\\\\"), path.replace("\\", "/"))}
    for form in sorted(forms, key=len, reverse=True):
        if os.path.basename(form):
            text = re.sub(rf"{re.escape(form)}(?![\w-])", "~", text, flags=re.IGNORECASE)
    names = set()
    with suppress(OSError, KeyError, ImportError):  # an account may have no name
        names.add(getpass.getuser().lower())
    for name in names - _ANYBODY:
        text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "[user]", text, flags=re.IGNORECASE)
    return text
