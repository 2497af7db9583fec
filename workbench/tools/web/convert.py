"""HTML and PDF as text. It runs as a process of its own, since a strange file can keep a parser busy for ever.

python -m workbench.tools.web.convert html|pdf ADDRESS CHARSET < file > {"title": …, "text": …}
"""

import io
import json
import re
import sys
from urllib.parse import urljoin

from workbench.system.children import limit_this_process

SECONDS = 60
MOST_CHARACTERS = 2_000_000
_MEMORY = 2 << 30
_UNREAD = "script, style, noscript, template, svg, canvas, iframe, nav, title, meta, link, [hidden]"


def from_html(data: bytes, address: str, charset: str) -> tuple[str, str]:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(data, "html.parser", from_encoding=charset or None)
    title = soup.title.get_text() if soup.title else ""
    if base := soup.select_one("base[href]"):
        address = _absolute(address, str(base["href"]))
    for tag in soup.select(_UNREAD):
        tag.extract()
    for link in soup.select("a[href]"):
        target = str(link["href"])
        link["href"] = "" if target.startswith(("#", "javascript:", "data:")) else _absolute(address, target)
    for image in soup.select("img"):
        image.replace_with(f"[image: {image['alt']}]" if image.get("alt") else "")
    # Nothing is escaped, so that a quotation can be found in the text as it stands.
    converter = MarkdownConverter(heading_style="ATX", escape_asterisks=False, escape_underscores=False, bullets="-")
    return title, re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", converter.convert_soup(soup)).strip()


def from_pdf(data: bytes) -> tuple[str, str]:
    from pypdf import PdfReader

    reader, pages, length = PdfReader(io.BytesIO(data)), [], 0
    for number, page in enumerate(reader.pages, 1):
        if text := page.extract_text().strip():
            pages.append(f"[Page {number}]\n{text}")
        if (length := length + len(text)) > MOST_CHARACTERS:
            break
    return str((reader.metadata and reader.metadata.title) or ""), "\n\n".join(pages)


def _absolute(address: str, target: str) -> str:
    try:
        return urljoin(address, target)
    except ValueError:
        return ""


def main() -> None:
    limit_this_process(SECONDS, _MEMORY)
    sys.setrecursionlimit(20_000)  # tags that are never closed nest deeply
    (kind, address, charset), data = sys.argv[1:], sys.stdin.buffer.read()
    try:
        title, text = from_pdf(data) if kind == "pdf" else from_html(data, address, charset)
        json.dump({"title": title, "text": text[: MOST_CHARACTERS + 1]}, sys.stdout)
    except Exception as error:  # parsers raise errors of many kinds
        json.dump({"problem": str(error) or type(error).__name__}, sys.stdout)


if __name__ == "__main__":
    main()
