"""Line icons, drawn in any colour."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from workbench.resources import resource
from workbench.ui.theme import theme

_SIZES = (12, 14, 16, 24, 32, 48, 96)


def icon(name: str, color: QColor | None = None) -> QIcon:
    """By default in the theme's text colour. Ask again after a change of theme."""
    return _icon(name, (color or theme().text).name(), theme().faint.name())


@lru_cache(maxsize=512)
def _icon(name: str, color: str, disabled: str) -> QIcon:
    drawing, made = resource("icons", f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for ink, modes in ((color, (QIcon.Mode.Normal, QIcon.Mode.Selected)), (disabled, (QIcon.Mode.Disabled,))):
        renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", ink).encode()))
        for size in _SIZES:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            for mode in modes:  # the style would tint a mode that is left out
                made.addPixmap(pixmap, mode)
    return made
