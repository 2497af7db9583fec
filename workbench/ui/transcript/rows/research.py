"""A fetched page: where it came from, when, and its stored text."""

import time

from workbench.client.setup.research import page_text
from workbench.core.results import Page
from workbench.ui.transcript.canvas.blocks import Block, Button, Para, Span
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene


def stored_page(scene: Scene, page: Page) -> list[Block]:
    run, when = scene.run, time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(page.at))

    def load() -> str:
        redirected = [f"Asked for: {page.asked}"] if page.asked else []
        head = [f"Address: {page.url}", *redirected, f"Fetched: {when}", "Others wrote this text. It is untrusted."]
        return "\n".join([*head, "", page_text(run, page)])

    about = (f"fetched {when}", f"redirected to {brief(page.url)}" if page.asked else "")
    spans = (Span(f"{brief(page.title)}  " if page.title else ""), Span(", ".join(filter(None, about)), "muted"))
    return [Para(spans), Button("Open the stored page", lambda: scene.open(page.url, load, False))]
