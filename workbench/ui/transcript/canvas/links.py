"""A link in a model's text opens only from a menu that shows where it leads."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMenu

_SHOWN = 100


def web_address(target: str) -> str:
    """In ASCII, so that no host can pass for another. Empty for anything but a plain http(s) address."""
    url = QUrl(target, QUrl.ParsingMode.StrictMode)
    if not url.isValid() or url.scheme() not in ("http", "https") or not url.host() or url.userInfo():
        return ""
    return bytes(url.toEncoded().data()).decode()


def add_link_actions(menu: QMenu, address: str) -> None:
    host = QUrl(address).host(QUrl.ComponentFormattingOption.FullyEncoded)
    limit = max(_SHOWN, len(host) + 20)  # the host is never cut
    shown = address if len(address) <= limit else f"{address[:limit]}…"
    menu.addAction(f"Open {shown.replace('&', '&&')}", lambda: QDesktopServices.openUrl(QUrl(address)))
    menu.addAction("Copy address", lambda: QGuiApplication.clipboard().setText(address))
