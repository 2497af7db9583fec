"""Stored images: decoded with care, as a thumbnail, and at full size."""

from io import BytesIO

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QDialog, QLabel, QScrollArea, QSizePolicy, QWidget

from workbench.client.run import Run
from workbench.core.text import one_line
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import theme
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.text import Label, tip

_MOST_PIXELS = 40_000_000
_THUMBNAIL = QSize(280, 170)


def read_image(run: Run, ref: str, within: tuple[int, int] = (8000, 8000)) -> QImage:
    """Blocks. Through Pillow: Qt would also read SVG, which can name other files."""
    import PIL.Image

    try:
        with PIL.Image.open(BytesIO(run.objects.get(ref)), formats=("PNG", "JPEG", "GIF", "WEBP")) as opened:
            if opened.width * opened.height > _MOST_PIXELS:
                raise ValueError("it is too large.")
            small = opened.convert("RGBA")
    except (OSError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise ValueError("it is not a sound PNG, JPEG, GIF or WebP file.") from error
    small.thumbnail(within)
    return QImage(small.tobytes(), small.width, small.height, QImage.Format.Format_RGBA8888).copy()


class PictureViewer(QDialog):
    def __init__(self, run: Run, ref: str, title: str, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(one_line(title, 100).replace("[*]", "[*][*]"))
        self.picture: QLabel = Label("Loading…", "quiet")
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setAccessibleName(one_line(title, 100))
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setWidget(self.picture)
        self.setLayout(column(area))
        self.resize(480, 320)
        self._tasks = Tasks(self)
        self._tasks.spawn(self._load(run, ref))

    async def _load(self, run: Run, ref: str) -> None:
        try:
            image = await in_thread(read_image, run, ref)
        except (*MENDABLE, ValueError) as error:
            self.picture.setText(f"The image cannot be shown: {error}")
            return
        self.picture.setPixmap(QPixmap.fromImage(image))
        room = self.screen().availableGeometry()
        place = QRect(
            room.topLeft(), (image.size() + QSize(16, 16)).expandedTo(self.size()).boundedTo(room.size() * 0.9)
        )
        place.moveCenter(room.center())
        self.setGeometry(place)


class Thumbnail(QAbstractButton):
    """A click, or Space, enlarges it."""

    def __init__(self, run: Run, ref: str, title: str) -> None:
        super().__init__()
        self.image, self._words = QImage(), "Loading the image…"
        self.setAccessibleName(one_line(title, 100))
        self.setToolTip(tip(f"{title}\nClick to enlarge."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_THUMBNAIL.height())  # whatever it holds, so that loading moves nothing
        self.clicked.connect(lambda: PictureViewer(run, ref, title, self).show())
        self._tasks = Tasks(self)
        self._tasks.spawn(self._load(run, ref))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().window)
            if self.image.isNull():
                painter.setPen(theme().muted)
                painter.drawText(
                    self.rect(), int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap), self._words
                )
            else:
                size = self.image.size()
                area = QRect(
                    self.rect().topLeft(), size.scaled(size.boundedTo(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
                )
                area.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self.image)
            painter.setPen(theme().accent if self.hasFocus() else theme().border)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    async def _load(self, run: Run, ref: str) -> None:
        try:
            self.image = await in_thread(read_image, run, ref, (2 * _THUMBNAIL.width(), 2 * _THUMBNAIL.height()))
        except (*MENDABLE, ValueError) as error:
            self._words = f"The image cannot be shown: {error}"
        self.update()
