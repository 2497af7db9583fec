"""A run as one page, which loads nothing and runs nothing."""

from pathlib import Path

from workbench.exchange.exporting.html import changes, history, standing
from workbench.exchange.exporting.html.landmarks import Landmarks
from workbench.exchange.exporting.html.page import Page
from workbench.exchange.exporting.source import Source
from workbench.exchange.writing import replacing
from workbench.system.about import version


def write_report(source: Source, path: Path) -> list[str]:
    """Returns what is left out, which the page says too."""
    page, marks = Page(source), Landmarks.of(source)
    text = page.render(
        state=source.state,
        summary=source.summary,
        version=version(),
        marks=marks,
        **standing.sections(source, page, marks),
        rounds=history.rounds(source, page, marks),
        changes=changes.section(source, page),
        screenshots=history.screenshots(source, page, marks),
        turns=history.turns(source, page, marks),
    )
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
    return page.left_out
