"""Small files that only the user may read."""

import tempfile
from pathlib import Path

from workbench.system import fs


def write_private(path: Path, content: bytes) -> None:
    """Whole or not at all. A link at `path` is replaced, not followed. Raises OSError."""
    descriptor, draft = tempfile.mkstemp(".tmp", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            fs.flush(descriptor)
        fs.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
