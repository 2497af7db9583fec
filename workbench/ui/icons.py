"""Line icons, drawn in any colour."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from workbench.resources import resource
from workbench.ui.theme import theme

_SIZES = (12, 14, 16, 24, 32, 48, 64, 128)


def icon(name: str, color: QColor | None = None) -> QIcon:
    """By default in the theme's text colour. Ask again after a change of theme."""
    return _icon(name, (color or theme().text).name())


@lru_cache(maxsize=512)
def _icon(name: str, color: str) -> QIcon:
    drawing = resource("icons", f"{name}.svg").read_text(encoding="utf-8").replace("currentColor", color)
    renderer, made = QSvgRenderer(QByteArray(drawing.encode())), QIcon()
    for size in _SIZES:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        painter = QPainter(pixmap)
        renderer.render(painter)
        painter.end()
        made.addPixmap(pixmap)
        made.addPixmap(pixmap, QIcon.Mode.Selected)  # or the style would tint it
    return made
