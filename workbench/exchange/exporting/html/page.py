"""The templates. Every value that they print is redacted and escaped, and every list has its share of the page."""

import base64
import hashlib
import json
import tomllib
from collections.abc import Iterable
from datetime import UTC, datetime

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from workbench.core.money import format_usd
from workbench.core.text import count, duration, excerpt, one_line, printable, size, visible
from workbench.core.verdicts import check_outcome
from workbench.exchange.exporting.source import Source
from workbench.resources import resource

_LONGEST_VALUE = 20_000


class _Compiled(BytecodeCache):
    """Compiling the templates takes longer than filling them, so a process does it once."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()


class Page:
    def __init__(self, source: Source) -> None:
        self._redactor = source.redactor
        self.left_out: list[str] = []
        self._templates = Environment(
            loader=FileSystemLoader(resource("report")),
            bytecode_cache=_COMPILED,
            autoescape=True,
            undefined=StrictUndefined,
            finalize=self._shown,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= {
            "clip": lambda text, limit: excerpt(self._hide(text).strip("\n").rstrip(), limit),
            "line": lambda text, limit=100: one_line(self._hide(text), limit),
            "exact": lambda text: visible(self._redactor.text(text)),
            "plain": lambda value: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1),
            "counted": count,
            "duration": duration,
            "usd": format_usd,
            "number": "{:,}".format,
            "outcome": check_outcome,
            "moment": lambda at: f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC",
        }
        self._parts = self._templates.get_template("parts.html").module

    def part(self, name: str, *values: object) -> Markup:
        return Markup(getattr(self._parts, name)(*values))

    def fit(self, parts: Iterable[Markup], room: int) -> list[Markup]:
        """The first of them, up to `room` bytes. The others are never made."""
        kept = []
        for part in parts:
            if (room := room - size(part)) < 0:
                break
            kept.append(part)
        return kept

    def leave_out(self, shown: int, total: int, noun: str, which: str = "the latest") -> str:
        """Notes it for the foot of the page, and returns the words for the section."""
        if shown >= total:
            return ""
        kept = f" The page has room for {which} {shown:,}." if shown and which else ""
        self.left_out.append(f"Left out: {total - shown:,} of {count(total, noun)}.{kept}")
        return self.left_out[-1]

    def render(self, **values: object) -> str:
        style = _style()
        digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
        template = self._templates.get_template("report.html")
        return template.render(style=Markup(style), style_hash=Markup(digest), left_out=self.left_out, **values)

    def _shown(self, value: object) -> object:
        if isinstance(value, Markup | int | float):
            return value
        return "" if value is None else excerpt(self._hide(str(value)), _LONGEST_VALUE)

    def _hide(self, text: str) -> str:
        """Escapes go first, since a colour in the middle of a key would disguise it."""
        return self._redactor.text(printable(text))


def _style() -> str:
    """In the window's colours. Paper always gets the light ones."""
    light, dark = (
        " ".join(
            f"--{name.replace('_', '-')}: {colour};"
            for name, colour in tomllib.loads(resource("themes", f"{theme}.toml").read_text("utf-8")).items()
        )
        for theme in ("light", "dark")
    )
    themes = f":root {{ {light} }}\n@media screen and (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}\n"
    return themes + resource("report", "report.css").read_text("utf-8")
