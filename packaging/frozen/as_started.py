"""Runs before PyInstaller's own start-up, which changes the environment."""

import os
import sys

sys.environ_as_started = dict(os.environ)  # type: ignore[attr-defined]
