"""One address to text, in bounded time and memory."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

import httpx2

from workbench.core.inputs.encoding import decode
from workbench.core.policy.addresses import host_of
from workbench.core.text import one_line
from workbench.system import itself
from workbench.tools.base import ToolError
from workbench.tools.web import convert

SECONDS = 45.0
MOST_BYTES = 20 << 20
_MOST_REDIRECTS = 8
_HEADERS = {"User-Agent": "HorizonWorkbench", "Accept": "text/markdown, text/html, application/pdf, */*;q=0.5"}


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    kind: str
    charset: str
    data: bytes


async def download(url: str, headers: Mapping[str, str] | None = None) -> Download:
    """It stays on the address's host, which is the one that rules have judged."""
    host = host_of(url)
    async with _explained(host), httpx2.AsyncClient(headers={**_HEADERS, **(headers or {})}, timeout=SECONDS) as client:
        for _ in range(_MOST_REDIRECTS):
            async with client.stream("GET", url) as response:
                if response.next_request:
                    url = str(response.next_request.url)
                    if host_of(url) != host:
                        raise ToolError(f"It redirects to another host. If you want that, fetch {one_line(url, 2000)}")
                    continue
                if not response.is_success:
                    raise ToolError(f"{host} answered {response.status_code} {one_line(response.reason_phrase)}.")
                data = bytearray()
                async for chunk in response.aiter_bytes():
                    data += chunk
                    if len(data) > MOST_BYTES:
                        raise ToolError(f"It is larger than {MOST_BYTES >> 20} MB. Download it with a command instead.")
                kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
                return Download(url, kind, response.charset_encoding or "", bytes(data))
    raise ToolError(f"{host} redirects without end.")


async def as_text(got: Download) -> tuple[str, str]:
    """The title, if there is one, and the text."""
    start = got.data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if start.startswith(b"%pdf-") or got.kind == "application/pdf":
        title, text = await _converted("pdf", got)
    elif "html" in got.kind or (got.kind != "text/plain" and start.startswith((b"<!doctype html", b"<html"))):
        title, text = await _converted("html", got)
    else:
        title, text = "", await asyncio.to_thread(_plain, got)
    if not text.strip():
        raise ToolError("It holds no text. It may be a scan, or a page that only a browser can show.")
    if len(text) > convert.MOST_CHARACTERS:
        text = f"{text[: convert.MOST_CHARACTERS]}\n[The rest is not kept.]"
    return title, text


def _plain(got: Download) -> str:
    with contextlib.suppress(LookupError, ValueError):
        if got.charset and "\0" not in (text := got.data.decode(got.charset)):
            return text
    if (found := decode(got.data)) is None:
        raise ToolError(f"It is not text, HTML or PDF, but {one_line(got.kind) or 'binary data'}.")
    return found


async def _converted(kind: str, got: Download) -> tuple[str, str]:
    pipe, words = asyncio.subprocess.PIPE, itself.command(convert.__name__, kind, got.url, got.charset)
    process = await asyncio.create_subprocess_exec(*words, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL)
    try:
        answer = json.loads((await asyncio.wait_for(process.communicate(got.data), convert.SECONDS))[0])
    except (TimeoutError, ValueError):
        answer = {"problem": "it takes too long, or too much memory"}
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if "problem" in answer:
        raise ToolError(f"The {kind.upper()} cannot be read: {one_line(answer['problem'], 200)}.")
    return answer["title"], answer["text"]


@contextlib.asynccontextmanager
async def _explained(host: str | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(SECONDS):
            yield
    except (TimeoutError, httpx2.TimeoutException):
        raise ToolError(f"{host} did not finish answering in {SECONDS:g} s.", "timeout") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise ToolError(f"Cannot reach {host}: {one_line(str(error), 200) or type(error).__name__}.") from None
