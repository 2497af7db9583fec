"""An event's body in a log: its JSON as text or, if it is long, as a zlib stream in a blob.

Every field is written, so no old log depends on today's defaults. The service reads bodies too, so this stays light.
"""

import zlib

_LONG = 600  # bytes; a shorter one would save less room than it costs time to read


def pack(text: str) -> str | bytes:
    data = text.encode()
    return text if len(data) < _LONG else zlib.compress(data)


def unpack(body: str | bytes) -> str:
    """Raises ValueError if it is damaged."""
    try:
        return zlib.decompress(body).decode() if isinstance(body, bytes) else body
    except zlib.error as error:
        raise ValueError(error) from error
