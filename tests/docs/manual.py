"""The manual's pages and their examples. docs/contributing.md says how an example is marked."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    language: str
    text: str
    given: str | None  # the state of the run that RUN names
    not_run: str | None  # the reason

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file(self):
        """The name that its first line gives it, in a comment."""
        named = re.match(r"# (\S*\.\w+)\n", self.text)
        return named[1] if named else None

    @property
    def commands(self):
        return [line for line in self.text.replace("\\\n", " ").splitlines() if line.strip()]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def examples(*languages):
    found = []
    for page in PAGES:
        for before, token in zip([None, *tokens(page)], tokens(page), strict=False):
            if token.type in ("fence", "code_block") and (not languages or token.info in languages):
                comment = before.content if before and before.type == "html_block" else ""
                marks = dict(re.findall(r"<!-- ([a-z ]+): (.+?) -->", comment))
                line = token.map[0] + 1
                found.append(Example(page, line, token.info, token.content, marks.get("given"), marks.get("not run")))
    return found


def file_example(name):
    (found,) = [example for example in examples() if example.file == name]
    return found
