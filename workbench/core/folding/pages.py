"""Keeps the latest pages that were fetched, for the auditor."""

from workbench.core.events import Event, ToolFinished
from workbench.core.frozen import replace
from workbench.core.state import State

MOST_PAGES = 1000


def fold_pages(state: State, event: Event) -> State:
    if not isinstance(event, ToolFinished) or event.page is None:
        return state
    kept = [(url, page) for url, page in state.pages.items() if url != event.page.url][1 - MOST_PAGES :]
    return replace(state, pages=dict([*kept, (event.page.url, event.page)]))
