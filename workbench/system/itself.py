"""How this program starts its own processes."""

import sys
from pathlib import Path


def command(module: str, *words: str, isolated: bool = False) -> list[str]:
    """Runs one of our modules. `isolated`: also deaf to PYTHONPATH and the user's site folder."""
    return [sys.executable, "-I" if isolated else "-P", "-m", module, *words]


def bare_command(module: str, *words: str) -> list[str]:
    """Runs one of our modules that needs only the standard library, with the quickest start."""
    script = Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")
    return [sys.executable, "-I", "-S", str(script), *words]


def python_folder() -> str:
    """Holds a `python3` that is sure to be there, for the demo and the bundled tasks."""
    return str(Path(sys.executable).parent)
