"""The app's icon in the formats that the systems want, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from workbench.resources import resource

SVG = resource("icons", "app.svg")
SIZES = (16, 24, 32, 48, 64, 128, 256, 512)


def drawn(size: int) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))


def write_all_sizes(path: Path) -> str:
    """As an .ico or an .icns, by the suffix."""
    drawn(1024).save(path, append_images=[drawn(size) for size in SIZES])
    return str(path)
