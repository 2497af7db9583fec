"""An error as a server reported it, in a status or inside a stream."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from workbench.providers.loose import mapping, mappings, string

_LONGEST = 4000
_WAIT_IN_WORDS = re.compile(r"(?:try again|retry) in (?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)")


@dataclass(eq=False)
class Failure(Exception):
    message: str
    status: int | None = None  # None: inside a stream, with no status of its own
    codes: tuple[str, ...] = ()  # the error's type, code and the like
    param: str = ""
    window: object = None  # llama.cpp names its context size in a field
    headers: Mapping[str, str] = field(default_factory=dict)
    implied: int | None = None  # the status that its code stands for
    late: bool = False  # the model may have been at work already

    @classmethod
    def parse(cls, body: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> Failure:
        """Reads the many shapes of an error body."""
        if isinstance(body, list):  # Gemini
            body = next(iter(mappings(body)), {})
        error = mapping(body).get("error") or body
        fields = mapping(error) or mapping(body)
        said = fields.get("message") or fields.get("detail") or error or ""
        upstream = string(mapping(fields.get("metadata")).get("raw"))  # OpenRouter wraps its provider's words
        message = f"{said if isinstance(said, str) else json.dumps(said)} {upstream}".strip()
        code = fields.get("code")
        if status is None and re.fullmatch(r"[45]\d\d", str(code)):
            status = int(str(code))
        names = (fields.get("type"), code, mapping(fields.get("details")).get("error_code"))
        codes = tuple(name for name in names if isinstance(name, str))
        return cls(message, status, codes, string(fields.get("param")), fields.get("n_ctx"), headers or {})

    @property
    def words(self) -> str:
        return " ".join((self.message[:_LONGEST], *self.codes, self.param)).lower()

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words, re.DOTALL) is not None

    def figure(self, *patterns: str) -> int | None:
        """The number that the first matching pattern has in place of `#`."""
        for pattern in patterns:
            if found := re.search(pattern.replace("#", r"(\d{1,3}(?:,\d{3})+|\d{1,12})"), self.words):
                return int(found[1].replace(",", ""))
        return None

    @property
    def retry_after(self) -> float | None:
        header = self.headers.get("retry-after", "")
        waits = (_seconds(self.headers.get("retry-after-ms", ""), 1000), _seconds(header), _until(header))
        return next((wait for wait in waits if wait is not None), self._wait_in_words())

    def _wait_in_words(self) -> float | None:
        found = _WAIT_IN_WORDS.search(self.words)
        return found and 60 * int(found[1] or 0) + float(found[2]) / (1000 if found[3] == "ms" else 1)


def _seconds(text: str, per_second: int = 1) -> float | None:
    try:
        wait = float(text) / per_second
    except ValueError:
        return None
    return max(0.0, wait) if math.isfinite(wait) else None


def _until(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
