"""Finds the files that ship beside the code."""

from pathlib import Path

import workbench_resources


def resource(*parts: str) -> Path:
    return Path(workbench_resources.__file__).parent.joinpath(*parts)
