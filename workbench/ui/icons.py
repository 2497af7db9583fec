"""Line icons, drawn in any colour."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from workbench.resources import resource
from workbench.ui.theme import theme

_SIZES = (12, 14, 16)
_APP_SIZES = (16, 24, 32, 48, 96)  # the desktop chooses


def icon(name: str, color: QColor | None = None, size: int | None = None) -> QIcon:
    """By default in the theme's text colour, for 12 to 16 points. Ask again after a change of theme."""
    colors, sizes = theme(), (size,) if size else _APP_SIZES if name == "app" else _SIZES
    return _icon(name, (color or colors.text).name(), colors.faint.name(), sizes)


@lru_cache(maxsize=512)
def _icon(name: str, color: str, disabled: str, sizes: tuple[int, ...]) -> QIcon:
    """Drawn for each screen's own pixels, since a scaled picture is blurred."""
    ratios = {1.0, 2.0, *(screen.devicePixelRatio() for screen in QGuiApplication.screens())}
    pixels = {int(size * ratio + 0.5) for size in sizes for ratio in ratios}
    drawing, made = resource("icons", f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for ink, modes in ((color, (QIcon.Mode.Normal, QIcon.Mode.Selected)), (disabled, (QIcon.Mode.Disabled,))):
        renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", ink).encode()))
        for size in pixels:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            for mode in modes:  # the style would tint a mode that is left out
                made.addPixmap(pixmap, mode)
    return made
