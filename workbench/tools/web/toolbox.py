"""The executor fetches and searches. The auditor reads what was fetched, as it then was."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from pydantic import BaseModel, Field

from workbench.api.tools import Offer, Output
from workbench.core.calling.schema import parameters
from workbench.core.config import BRAVE_KEY, RunConfig
from workbench.core.deciding import research
from workbench.core.messages import Json, Role
from workbench.core.policy.addresses import host_of
from workbench.core.results import Page
from workbench.core.text import one_line
from workbench.store.objects import ObjectStore
from workbench.tools.base import ToolError, parsed
from workbench.workspace.running.output import clean

SHOWN = 9_000
_MOST_PASSAGES, _AROUND = 8, 300


class _Read(BaseModel):
    url: str
    offset: int | None = Field(None, ge=0, description="The character to start at, in the stored copy.")
    find: str = Field("", description="Show only the passages with these words, in this order.")


_FETCH = Offer(
    "web_fetch",
    "Fetch a web page or a PDF as text. It is stored, and the auditor checks your citations against it.",
    parameters(_Read),
    read_only=True,
)
_SEARCH = Offer(
    research.SEARCH,
    "Search the web. Fetch a result before you rely on it or cite it.",
    parameters(research.Query),
    read_only=True,
)
_READ = Offer("read_page", "Read a page that the executor fetched, as it then was.", parameters(_Read), read_only=True)


class WebToolbox:
    name = "The web"

    def __init__(
        self,
        config: RunConfig,
        objects: ObjectStore,
        pages: Callable[[], Mapping[str, Page]],
        variable: Callable[[str], str | None],
        secrets: Callable[[], Sequence[str]],
    ) -> None:
        self._config, self._objects, self._pages = config, objects, pages
        self._variable, self._secrets = variable, secrets

    async def tools(self, role: Role) -> Sequence[Offer]:
        if role != "executor":
            return [_READ] if self._pages() else []
        if not self._config.sandbox.network:
            return []
        return [_FETCH, _SEARCH] if research.can_search(self._config) else [_FETCH]

    async def call(self, role: Role, name: str, arguments: Json) -> Output:
        if name == research.SEARCH:
            return await self._search(parsed(research.Query, arguments).query)
        asked = parsed(_Read, arguments)
        url = asked.url.strip().partition("#")[0]
        page, fresh = self._stored(url), None
        if name == _FETCH.name and not (page and (asked.offset or asked.find)):
            page = fresh = await self._fetch(url)
        if page is None:
            near = [key for key in self._pages() if host_of(key) == host_of(url)][-20:]
            raise ToolError(f"That page was never fetched.{' From its host: ' if near else ''}{', '.join(near)}")
        text = await asyncio.to_thread(lambda: self._objects.get(page.ref).decode())
        part = (
            await asyncio.to_thread(_passages, text, asked.find)
            if asked.find.strip()
            else _part(text, asked.offset or 0)
        )
        return Output(f"{research.page_line(page)}\n\n{part}", untrusted=True, page=fresh)

    async def close(self) -> None:
        pass

    def _stored(self, url: str) -> Page | None:
        pages = self._pages()
        alike = (
            p for p in reversed(list(pages.values())) if url.rstrip("/") in (p.url.rstrip("/"), p.asked.rstrip("/"))
        )
        return pages.get(url) or next(alike, None)

    async def _fetch(self, url: str) -> Page:
        from workbench.tools.web import fetching

        if not host_of(url) or len(url) > 2000:
            raise ToolError("Give a whole address that starts with http:// or https://, with no password.", "invalid")
        got = await fetching.download(url)
        title, text = await fetching.as_text(got)

        def store() -> Page:
            safe = clean(text.encode(errors="replace"), self._secrets())
            heading = one_line(clean(title.encode(errors="replace"), self._secrets()), 150)
            ref, asked = self._objects.put(safe.encode()), url if url != got.url else ""
            return Page(url=got.url[:2000], asked=asked, title=heading, at=round(time.time()), ref=ref)

        return await asyncio.to_thread(store)

    async def _search(self, query: str) -> Output:
        from workbench.tools.web import services

        service = self._config.search
        if service is None or service.service == "provider":  # the engine makes that one, as a model call
            raise ToolError("No search service is set up for this caller.")
        key = await asyncio.to_thread(self._variable, BRAVE_KEY) if service.service == "brave" else None
        hits = await services.search(service, query, key)
        lines = (f"{number}. {hit.title}\n{hit.url}\n{hit.snippet}" for number, hit in enumerate(hits, 1))
        return Output("\n\n".join(lines), untrusted=True) if hits else Output("Nothing was found.")


def _part(text: str, offset: int) -> str:
    if offset >= len(text):
        return f"[The page has only {len(text)} characters.]"
    end = min(offset + SHOWN, len(text))
    if end - offset == len(text):
        return text
    more = f"Go on with offset={end}, or use `find`." if end < len(text) else "That is the end."
    return f"{text[offset:end]}\n[Characters {offset} to {end} of {len(text)}. {more}]"


def _passages(text: str, words: str) -> str:
    """Case, line breaks, punctuation and the addresses of links do not count."""
    plain = re.sub(r"\]\([^()\s]{1,2000}\)", lambda link: " " * len(link[0]), text)
    pattern = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", words)[:60])) or re.escape(words)
    starts = [found.start() for found in islice(re.finditer(pattern, plain, re.IGNORECASE), _MOST_PASSAGES)]
    spans = ((max(0, start - _AROUND), start + min(len(words), 400) + _AROUND) for start in starts)
    shown = "\n\n".join(f"[At offset {start}]\n{text[start:end]}" for start, end in spans)
    return shown or "[The page does not have these words in this order. Try fewer.]"
