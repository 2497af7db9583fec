"""Serves the workspace to the browser alone. With file: addresses, it could read the whole machine."""

import contextlib
import os
import secrets
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, urlsplit


class Pages:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._host = f"{secrets.token_hex(8)}.localhost"  # other users of the machine do not know it
        self._server: ThreadingHTTPServer | None = None

    def address(self, given: str) -> str | None:
        """For a path or a file: address. None if the workspace has nothing there to show."""
        try:
            parts = urlsplit(given)
            path = (self._workspace / unquote(parts.path)).resolve()
            if parts.scheme not in ("", "file") or not _is_shown(path, self._workspace) or not path.exists():
                return None
        except (OSError, ValueError, RuntimeError):
            return None
        if self._server is None:
            self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self._host, self._workspace))
            threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        origin, inside = f"{self._host}:{self._server.server_port}", path.relative_to(self._workspace).parts
        return parts._replace(scheme="http", netloc=origin, path="/" + quote("/".join(inside))).geturl()

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()


def _is_shown(real: Path, workspace: Path) -> bool:
    """Not what a link leads out to, and no hidden file, such as .env."""
    return real.is_relative_to(workspace) and not any(part[0] == "." for part in real.relative_to(workspace).parts)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, host: str, workspace: Path, *connection: Any) -> None:
        self._host, self._workspace = host, workspace
        with contextlib.suppress(ConnectionError):
            super().__init__(*connection, directory=str(workspace))

    def send_head(self) -> BinaryIO | None:
        if self.headers.get("Host", "").partition(":")[0] != self._host or "%00" in self.path:
            self.send_error(403)
            return None
        asked = self.translate_path(self.path)
        reals = [Path(os.path.realpath(os.path.join(asked, name))) for name in ("", "index.html", "index.htm")]
        if not all(_is_shown(real, self._workspace) for real in reals) or not (reals[0].is_file() or reals[0].is_dir()):
            # Chromium asks for an icon by itself, and a 404 would stand in the console as the page's error.
            self.send_response(204 if self.path == "/favicon.ico" else 404)
            self.end_headers()
            return None
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
