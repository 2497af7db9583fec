"""The few settings that the service needs, read without the models that would double its size."""

import tomllib
from contextlib import suppress

from workbench.core.encoding import decode
from workbench.store.home import Home

MAX_WORKERS = 20


class ServiceSettings:
    """While the file is broken, what it last said holds."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._read: bytes | None = None
        self.max_workers = MAX_WORKERS
        self.webhook_port: int | None = None  # None: it is off
        self.plugins: object = None  # only to be compared
        self.refresh()

    def refresh(self) -> None:
        with suppress(OSError, ValueError):
            data = self._home.settings.read_bytes() if self._home.settings.exists() else b""
            if data == self._read or (text := decode(data)) is None:
                return
            self._read, values = data, tomllib.loads(text)
            most, webhook = values.get("max_workers"), values.get("wake_webhook")
            self.max_workers = most if isinstance(most, int) and most > 0 else MAX_WORKERS
            port = webhook.get("port", 0) if isinstance(webhook, dict) and webhook.get("enabled") is True else None
            self.webhook_port = port if isinstance(port, int) else None
            self.plugins = values.get("plugins")
