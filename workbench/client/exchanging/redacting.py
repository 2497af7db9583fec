"""Gathers the secrets that a run's exports must not hold."""

import os
from collections.abc import Callable
from contextlib import suppress

from workbench.agents.registry import key_provider
from workbench.client.processes.link import Link
from workbench.client.run import Run
from workbench.client.setup.variables import secrets_of_servers
from workbench.core.config import BRAVE_KEY
from workbench.core.errors import WorkbenchError
from workbench.exchange.bundle.survey import survey
from workbench.exchange.redacting import Redactor
from workbench.store import keys
from workbench.workspace.environment import is_secret


def redactor_for(run: Run, alive: Callable[[], None] = lambda: None) -> Redactor:
    """It also knows what the run's credential files held at any time. `alive` is called often, and may raise."""
    return Redactor(known_secrets(run) | survey(run.objects, run.log.records(), alive).secrets)


def own_secrets(link: Link) -> set[str]:
    # A variable such as SSH_AUTH_SOCK only says where a secret is.
    variables = {value for name, value in link.environ.items() if is_secret(name, value) and not os.path.exists(value)}
    return {*link.keys.values(), *variables}


def known_secrets(run: Run) -> set[str]:
    """Today's keys, which a log that was imported or written earlier may not have been cleaned of."""
    link, config = run.link, run.state().config
    known: set[str | None] = {*own_secrets(link)}
    servers = {(provider, model.base_url) for model in config.models.all() if (provider := key_provider(model))}
    known |= {keys.saved(provider, base_url) for provider, base_url in servers}
    if config.search and config.search.service == "brave":
        known.add(keys.saved_variable(BRAVE_KEY))
    with suppress(WorkbenchError, OSError):  # its MCP files may be gone by now
        known |= secrets_of_servers(link, config)[1]
    with suppress(OSError, ValueError):
        known.add(link.home.webhook_token.read_text().strip())
    return set(filter(None, known))
