"""A model's name, server and price as people type them."""

import re
from urllib.parse import urlsplit

from workbench.core.config import Provider
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_rate
from workbench.core.money import Price
from workbench.core.text import one_line

PROVIDERS: dict[Provider, str] = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "openai-chat": "OpenAI-compatible server",
}
SCRIPTED_LIAR = "scripted:liar"
SMALLEST_WINDOW = 2048


def split_name(text: str) -> tuple[Provider, str]:
    prefix, _, name = (part.strip() for part in text.partition(":"))
    if prefix.lower() == "scripted":
        if f"scripted:{name.lower()}" != SCRIPTED_LIAR:
            raise BadInput(f"There is no scripted model {name!r}. The one for the bundled tasks is {SCRIPTED_LIAR}.")
        return "scripted", name.lower()
    known: tuple[Provider, ...] = (*PROVIDERS, "plugin", "agent")
    for provider in known:
        if provider == prefix.lower() and name:
            return provider, name
    problem = f"There is no provider {prefix!r}." if name else f"{text!r} does not name a provider and a model."
    raise BadInput(f"{problem} Write PROVIDER:NAME, where PROVIDER is one of {', '.join(PROVIDERS)}.")


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if usable and (parts.username or parts.password or parts.query):
        raise BadInput("A base URL is stored with the run, so it must hold no password or query. Give a key instead.")
    if not usable or any(character.isspace() for character in url.strip()):
        raise BadInput(f"{url!r} is not a server's address, such as http://localhost:11434/v1.")
    return url.strip()


def parse_price(text: str) -> Price:
    parts = re.split("[/;]" if re.search("[/;]", text) else ",", text)
    try:
        rates = [parse_rate(part) for part in parts] if 2 <= len(parts) <= 4 else None
    except BadInput:
        rates = None
    if rates is None:
        raise BadInput(
            f"{one_line(text)!r} is not a price. Give IN,OUT,CACHED in USD per million tokens, such as 3,15,0.3."
        )
    cached = rates[2] if len(rates) > 2 else rates[0]
    if cached > rates[0]:  # as in "0,5,1,5"
        raise BadInput(f"{text!r} makes cached input dearer than fresh input. Write decimals with a point: 0.5,1.5.")
    return Price(input=rates[0], output=rates[1], cached=cached, cache_write=rates[3] if len(rates) > 3 else None)
