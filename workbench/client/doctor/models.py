"""What can hold a role: keys, agent programs and model servers."""

import asyncio
from collections.abc import Iterator, Mapping
from functools import partial

import httpx2

from workbench.api.model import ModelError
from workbench.client.doctor.findings import Check, Finding
from workbench.client.setup.agents import AgentEntry, add_plugins_agents, list_agents, probe_agent
from workbench.client.setup.providers import Providers
from workbench.client.starting.models import base_url_of
from workbench.client.workbench import Workbench
from workbench.core.config import KEY_VARIABLES, Provider
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import PROVIDERS, checked_url
from workbench.core.text import count, one_line
from workbench.extensions.loading import cause, patiently
from workbench.providers.endpoint import Endpoint
from workbench.providers.loose import mapping, mappings, string
from workbench.providers.registry import check_connection
from workbench.store.settings import Settings

LOCAL_VARIABLE = "WORKBENCH_LOCAL_SERVERS"
USUAL_SERVERS = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "llama.cpp": "http://127.0.0.1:8080/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "vLLM": "http://127.0.0.1:8000/v1",
}
_KEYED: tuple[Provider, ...] = ("anthropic", "openai")
_LOCAL_SECONDS, _LISTING_SECONDS = 5, 30
_TRY = "Try it in a terminal."


def checks(workbench: Workbench, settings: Settings, local: Mapping[str, str] | None) -> list[Check]:
    providers, environ = Providers(workbench), workbench.link.environ
    urls = {provider: base_url_of(provider, settings, environ) for provider in PROVIDERS}
    locked = "Unlock the system's keyring."
    found = [Check("keys", PROVIDERS[name], partial(_key, providers, name), if_silent=locked) for name in _KEYED]
    found += _agent_checks(settings, environ)
    found += [Check("servers", name, partial(_server, providers, name, url)) for name, url in urls.items() if url]
    known = {url.rstrip("/").replace("//localhost:", "//127.0.0.1:") for url in urls.values() if url}
    usual = local_servers(environ) if local is None else local
    return found + [Check("servers", name, partial(_local, url)) for name, url in usual.items() if url not in known]


def local_servers(environ: Mapping[str, str]) -> dict[str, str]:
    if LOCAL_VARIABLE not in environ:
        return USUAL_SERVERS
    entries = [entry.partition("=") for entry in environ[LOCAL_VARIABLE].split(",") if entry.strip()]
    try:
        return {name.strip(): checked_url(url).rstrip("/") for name, _, url in entries}
    except BadInput as error:
        raise BadInput(f"{LOCAL_VARIABLE} takes NAME=URL, parted by commas. {error}") from error


def _agent_checks(settings: Settings, environ: Mapping[str, str]) -> list[Check]:
    def listed() -> list[AgentEntry]:
        add_plugins_agents(settings)
        return [entry for entry in list_agents(environ) if ":" not in entry.name]

    try:
        entries = asyncio.run(patiently(listed, _LISTING_SECONDS))
    except Exception as error:  # a plugin may hang or fail
        why, mend = f"They cannot be listed: {cause(error)}", "Turn off the plugin that is at fault."
        return [Check("agents", "Agents", lambda check: [check.found("problem", why, mend)])]
    return [Check("agents", each.title, partial(_agent, each, environ), 75, _TRY) for each in entries]


def _key(providers: Providers, provider: Provider, check: Check) -> Iterator[Finding]:
    url, variable = providers.base_url(provider), KEY_VARIABLES[provider]
    mend = f"Set {variable}, or save one in Settings or with `workbench provider set {provider} --key`."
    if (source := providers.key_source(provider, url)) is None:
        yield check.found("absent", "No key.", mend)
        return
    try:
        Endpoint(provider, None, providers.key(provider, url)).check()
    except ModelError as error:
        yield check.found("problem", str(error), mend)
        return
    place = {"environment": variable, "keyring": "the system's keyring", "memory": "memory"}[source]
    yield check.found("ok", f"There is a key in {place}. `workbench provider test {provider}` tries it.")


def _agent(entry: AgentEntry, environ: Mapping[str, str], check: Check) -> Iterator[Finding]:
    if entry.missing:
        why, _, mend = entry.missing.partition(". ")
        yield check.found("absent", f"{why.removesuffix('.')}.", mend)
        return
    probe = asyncio.run(probe_agent(entry.name, environ))
    version = f"Version {one_line(probe.version, 80)}." if probe.version else ""
    if not probe.problem:
        yield check.found("ok", f"It runs. {version}".strip())
    else:  # one that gives its version does start, and may merely never have been logged in to
        mend = probe.mend or _TRY
        yield check.found("warning" if version else "problem", f"{probe.problem} {version}".strip(), mend)


def _server(providers: Providers, provider: Provider, url: str, check: Check) -> Iterator[Finding]:
    report = asyncio.run(check_connection(provider, url, providers.key(provider, url), seconds=30))
    mend = f"Start the server, or change its address or key in Settings or with `workbench provider set {provider}`."
    yield check.found("ok", report.message) if report.ok else check.found("problem", report.message, mend)


def _local(url: str, check: Check) -> Iterator[Finding]:
    """Anything may listen on such a port, so it is sent no key."""
    use = f"To use it: `workbench provider set openai-chat --base-url {url}`"
    try:
        answer = httpx2.get(f"{url}/models", timeout=_LOCAL_SECONDS, trust_env=False)
        if answer.status_code == 401:
            yield check.found("absent", f"What answers at {url} wants a key.", f"{use}, with `--key`.")
            return
        body = mapping(answer.json())
    except httpx2.HTTPError:
        yield check.found("absent", f"Nothing answers at {url}.")
        return
    except ValueError:
        body = {}
    names = [one_line(string(entry.get("id")), 60) for entry in mappings(body.get("data"))]
    if "data" not in body:
        yield check.found("absent", f"What answers at {url} is no model server.")
    elif names:
        listed = ", ".join(names[:4]) + ", …" * (len(names) > 4)
        yield check.found("ok", f"{url} offers {count(len(names), 'model')}: {listed}", f"{use}.")
    else:
        yield check.found("warning", f"{url} offers no model.", "Download or load one in that program.")
