"""Providers' servers, keys and prices."""

import asyncio
from argparse import Namespace

from workbench.cli.printing import answer
from workbench.cli.prompts import ask_key
from workbench.client import ModelSpec, Workbench
from workbench.client.setup.providers import Providers
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import PROVIDERS, checked_url, parse_price
from workbench.store import keys


def list_providers(arguments: Namespace) -> int:
    providers = Providers(Workbench())
    urls = {name: providers.base_url(name) for name in PROVIDERS}
    rows = [{"provider": name, "base_url": url, "key": providers.key_source(name, url)} for name, url in urls.items()]
    lines = [f"{row['provider']}: {row['base_url'] or 'its own server'}; key: {row['key'] or 'none'}" for row in rows]
    return answer(arguments.json, rows, "\n".join(lines))


def set_provider(arguments: Namespace) -> int:
    providers = Providers(Workbench())
    if arguments.base_url is None and not arguments.key and not arguments.forget_key:
        raise BadInput("Give --base-url, --key or --forget-key.")
    if arguments.base_url is not None:
        providers.set_base_url(arguments.provider, arguments.base_url)
    url = providers.base_url(arguments.provider)
    if arguments.forget_key:
        providers.forget_key(arguments.provider, url)
    if arguments.key:
        keys.save(arguments.provider, url, ask_key())
    return list_providers(arguments)


def check_provider(arguments: Namespace) -> int:
    from workbench.providers.registry import check_connection

    providers = Providers(Workbench())
    url = checked_url(arguments.base_url) if arguments.base_url else providers.base_url(arguments.provider)
    report = asyncio.run(check_connection(arguments.provider, url, providers.key(arguments.provider, url)))
    if not report.ok:
        raise BadInput(report.message)
    return answer(arguments.json, {"models": report.models}, "\n  ".join([report.message, *report.models]))


def price(arguments: Namespace) -> int:
    providers = Providers(Workbench())
    if arguments.price:
        providers.set_price(arguments.model, parse_price(arguments.price))
    known = providers.resolve(ModelSpec(arguments.model)).price
    if known is None:
        return answer(arguments.json, {"price": None}, f"The price of {arguments.model} is unknown.")
    words = f"${known.input} in, ${known.output} out, ${known.cached} cached, per million tokens"
    return answer(arguments.json, {"price": known.model_dump(mode="json")}, words)
