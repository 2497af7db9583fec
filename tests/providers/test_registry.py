import socket
import subprocess
import sys
from typing import get_args

import pytest

from tests.providers.line import KEY, Line
from tests.support.model_server import MODELS, ModelServer, Say
from workbench.providers import endpoint
from workbench.providers.prices import known_price
from workbench.providers.registry import SUGGESTED, ConnectionReport, check_connection


def test_no_sdk_is_imported_before_the_first_request():
    script = """
import sys
from workbench.core.config import ModelChoice
from workbench.providers import prices, registry
registry.open_model(ModelChoice(provider="anthropic", name="m"), None, bytes)
print(sorted({"anthropic", "openai", "genai_prices"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.parametrize(("key", "sent"), [(f" {KEY}\n", KEY), (None, "no-key")])
async def test_nothing_in_the_environment_reaches_a_server(line: Line, monkeypatch, key: str | None, sent: str):
    with ModelServer(lambda _: Say()) as ambient:
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE"):
            monkeypatch.setenv(f"ANTHROPIC_{name}", "ambient")
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        for maker in ("anthropic", "openai"):
            monkeypatch.setenv(f"{maker.upper()}_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Token: ambient")
            monkeypatch.setenv(f"{maker.upper()}_BASE_URL", ambient.base_url(maker))
        if key:
            monkeypatch.setitem(endpoint._DEFAULT_URLS, line.provider, line.server.base_url(line.provider))
        line.configure(key=key, **({"base_url": None} if key else {}))
        await line.ask()
    assert ambient.requests == []
    assert line.last.headers["authorization"] == f"Bearer {sent}"
    assert "ambient" not in str(line.last.headers)


async def test_a_hosted_model_without_a_key_names_the_variable(line: Line, monkeypatch):
    monkeypatch.setitem(endpoint._DEFAULT_URLS, line.provider, line.server.base_url(line.provider))
    line.configure(key=None, base_url=None)
    error = await line.failure()
    assert (error.problem, line.server.requests) == ("auth", [])
    assert ("ANTHROPIC_API_KEY" if line.provider == "anthropic" else "OPENAI_API_KEY") in str(error)
    assert await check_connection(line.provider, None, None) == ConnectionReport(False, str(error))


async def test_a_mangled_key_or_url_is_named_before_anything_is_sent(line: Line):
    line.configure(key="test-key-…-0123456789")
    assert (await line.failure()).problem == "auth"
    line.configure(base_url=line.server.base_url(line.provider).removeprefix("http://"))
    error = await line.failure()
    assert (error.problem, line.server.requests) == ("rejected", [])
    assert "base URL" in str(error)


async def test_a_connection_check_lists_the_models_and_spends_nothing(line: Line):
    line.server.key = KEY
    report = await check_connection(line.provider, line.choice.base_url, KEY)
    assert (report.ok, report.models, line.server.requests) == (True, MODELS, [])
    assert report.message.endswith("which offers 2 models.")


async def test_a_failed_connection_check_says_why(line: Line):
    line.server.key = KEY
    url = line.choice.base_url
    for base_url, key, cause in (
        (url, "wrong-key-0123456789", "refused the key (HTTP 401)"),
        (url, None, "needs a key"),
        (f"{url}/extra", KEY, "Check the base URL"),
    ):
        report = await check_connection(line.provider, base_url, key)
        assert (report.ok, report.models) == (False, ())
        assert cause in report.message and "0123456789" not in report.message


async def test_a_connection_check_gives_up_on_a_silent_server(provider: str):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        report = await check_connection(provider, f"http://{address}", KEY, seconds=0.3)
    assert report == ConnectionReport(False, f"{address} sent nothing for 0.3 s.")


def test_suggested_models_are_known_to_the_sdks_and_the_defaults_have_prices():
    from anthropic.types import Model
    from openai.types import ChatModel

    assert set(SUGGESTED["anthropic"]) <= set(get_args(get_args(Model)[0]))
    assert set(SUGGESTED["openai"]) <= set(get_args(ChatModel))
    assert all(known_price(provider, SUGGESTED[provider][0], None) for provider in ("anthropic", "openai"))
