"""Search services that a person configures."""

import html
import json
import re
from dataclasses import dataclass
from urllib.parse import urlencode

from workbench.core.config import BRAVE_KEY, Search
from workbench.core.text import one_line
from workbench.tools.base import ToolError
from workbench.tools.web.fetching import download

_BRAVE = "https://api.search.brave.com"
_MOST_HITS = 10


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str


async def search(service: Search, query: str, key: str | None) -> list[Hit]:
    base = (service.url or _BRAVE).rstrip("/")
    if service.service == "searxng":
        url, headers = f"{base.removesuffix('/search')}/search?{urlencode({'q': query, 'format': 'json'})}", {}
        mend = "Check its address, and that `json` is among its formats."
    elif key:
        url, headers = f"{base}/res/v1/web/search?{urlencode({'q': query})}", {"X-Subscription-Token": key}
        mend = f"Check {BRAVE_KEY}."
    else:
        raise ToolError(f"Brave Search has no key. The person must set {BRAVE_KEY}.")
    try:
        body = json.loads((await download(url, {**headers, "Accept": "application/json"})).data)
        results = body["results"] if service.service == "searxng" else body.get("web", {}).get("results", [])
        return [
            Hit(
                _plain(hit.get("title"), 200),
                one_line(hit["url"], 2000),
                _plain(hit.get("content") or hit.get("description"), 500),
            )
            for hit in results[:_MOST_HITS]
        ]
    except ToolError as error:
        raise ToolError(f"The search failed: {error.message} {mend}", error.outcome) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ToolError(f"The search service answered with something other than results. {mend}") from None


def _plain(text: str | None, limit: int) -> str:
    return one_line(html.unescape(re.sub(r"</?(?:strong|b|em)>", "", text or "")), limit)
