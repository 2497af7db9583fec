"""Pictures in a form that every provider accepts. One that it rejected would spoil the rest of the turn."""

import io
import os
from typing import BinaryIO, NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError

from workbench.tools.base import ToolError

LONGEST_SIDE = 1568  # providers scale anything larger down, and some reject it in a request with many images
MOST_BYTES = 1_000_000  # each one is sent again with every later request of its turn
MOST_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO")  # none of which starts another program
_ORIENTATION = 0x0112


class Picture(NamedTuple):
    media_type: str
    data: bytes
    caption: str


def prepare(file: BinaryIO, name: str) -> Picture | None:
    """None if the file is no image."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            return _fit(image, file, name)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except ToolError:
        raise
    except Exception as error:  # Pillow's decoders raise errors of many kinds
        raise ToolError(f"{name} is a damaged image, and cannot be shown.") from error


def _fit(image: Image.Image, file: BinaryIO, name: str) -> Picture:
    if image.width * image.height > MOST_PIXELS:
        raise _too_large(name)
    animated = getattr(image, "is_animated", False)
    image.load()
    caption = f"{name}: a {image.format} image of {image.width}x{image.height} pixels"
    plain = image.mode in ("RGB", "RGBA", "L", "P") and not animated and image.getexif().get(_ORIENTATION, 1) == 1
    small = max(image.size) <= LONGEST_SIDE and file.seek(0, os.SEEK_END) <= MOST_BYTES
    if image.format in ("PNG", "JPEG") and plain and small:
        file.seek(0)
        return Picture(f"image/{image.format.lower()}", file.read(MOST_BYTES), f"{caption}.")
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):  # a plain conversion would clip it to white
        upright = upright.convert("I").point(lambda value: value / 256)
    fitted = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    fitted.info.clear()
    fitted.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    media_type, data = _encode(fitted, photo=image.format == "JPEG")
    caption += f", shown at {fitted.width}x{fitted.height}" if fitted.size != image.size else ""
    return Picture(media_type, data, f"{caption}{', first frame only' if animated else ''}.")


def _encode(image: Image.Image, *, photo: bool) -> tuple[str, bytes]:
    if not photo and len(data := _save(image, "PNG")) <= MOST_BYTES:
        return "image/png", data
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    for quality in (85, 60, 35, 15):
        if len(data := _save(flat, "JPEG", quality=quality)) <= MOST_BYTES:
            break
    return "image/jpeg", data


def _save(image: Image.Image, kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def _too_large(name: str) -> ToolError:
    return ToolError(f"{name} has more than {MOST_PIXELS:,} pixels. Make a smaller copy, and read that.")
