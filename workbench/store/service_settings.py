"""The few settings that the service needs, read without the models that would double its size."""

from contextlib import suppress

from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.core.inputs.documents import parse_toml
from workbench.store.home import Home
from workbench.store.input_files import MB, read_text

MAX_WORKERS = 20
LARGEST_FILE = MB
_ON = ("true", "on", "yes", "y", "t", "1")  # as the models read a switch


class ServiceSettings:
    """While the file is broken, what it last said holds."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._read: str | None = None
        self.max_workers = MAX_WORKERS
        self.webhook_port: int | None = None  # None: it is off
        self.plugins: object = None  # only to be compared
        self.refresh()

    def refresh(self) -> None:
        with suppress(OSError, BadInput):
            path = self._home.settings
            if (text := read_text(path, LARGEST_FILE) if path.exists() else "") == self._read:
                return
            self._read = text
            values = parse_toml(text, str(path))
            webhook = table if isinstance(table := values.get("wake_webhook"), dict) else {}
            self.plugins = values.get("plugins")
            on = str(webhook.get("enabled")).strip().lower() in _ON
            port = parse_count(str(webhook.get("port", 0))) if on else None
            self.webhook_port = port if port is None or port < 2**16 else self.webhook_port
            self.max_workers = parse_count(str(values.get("max_workers", MAX_WORKERS))) or self.max_workers
