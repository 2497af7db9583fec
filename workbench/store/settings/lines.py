"""On which line each key and item of a TOML text stands. Neither tomllib nor tomlkit tells."""

import re
from collections import Counter
from collections.abc import Iterator

from workbench.store.settings.paths import undotted

Place = tuple[str | int, ...]
_TOKEN = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\]++|\\.)*+"'
    r"|'[^']*+'"
    r"|#[^\n]*+|[\[\]{}=,\n]"
    r"""|[^\s\[\]{}=,#"']++""",
    re.DOTALL,
)


class Lines:
    """Takes only valid TOML."""

    def __init__(self, text: str) -> None:
        self._first: dict[Place, int] = {}
        self._tokens, self._token, self._line = _tokens(text), "\n", 1
        self._read()

    def of(self, place: Place) -> int | None:
        """For what is missing, the line of the nearest table that is there."""
        return next((self._first[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self._first), None)

    def _read(self) -> None:
        table: Place = ()
        arrays: Counter[Place] = Counter()
        while self._skip("\n"):
            if self._token != "[":
                self._pair(table)
                continue
            self._take()
            listed = self._token == "["
            self._skip("[")
            names, table = self._key("]"), ()
            for depth, name in enumerate(names, 1):
                table = (*table, name)
                if listed and depth == len(names):
                    arrays[table] += 1
                if arrays[table]:
                    table = (*table, arrays[table] - 1)
            self._note(table)
            self._skip("]")

    def _pair(self, table: Place) -> None:
        place = (*table, *self._key("="))
        self._take()
        self._value(place)

    def _value(self, place: Place) -> None:
        self._note(place)
        if closing := {"[": "]", "{": "}"}.get(self._token):
            self._take()
            number = 0
            while self._skip("\n", ",") not in (closing, ""):
                if closing == "}":
                    self._pair(place)
                else:
                    self._value((*place, number))
                number += 1
        self._take()
        while self._token not in ("\n", ",", "]", "}", ""):  # a date and its time
            self._take()

    def _key(self, end: str) -> Place:
        text = ""
        while self._token not in (end, ""):
            text += self._take()
        return undotted(text)

    def _note(self, place: Place) -> None:
        for length in range(1, len(place) + 1):
            self._first.setdefault(place[:length], self._line)

    def _skip(self, *tokens: str) -> str:
        while self._token in tokens:
            self._take()
        return self._token

    def _take(self) -> str:
        taken = self._token
        self._token, self._line = next(self._tokens, ("", self._line))
        return taken


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if not token.startswith("#"):
            yield token, line
        line += token.count("\n")
