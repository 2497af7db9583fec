"""Starts the service of the home that it is given. Windows has no `env` to put before a command at login."""

import os
import sys

from workbench.client import Workbench
from workbench.client.processes import background

if __name__ == "__main__":
    os.environ["WORKBENCH_HOME"] = sys.argv[1]
    background.start(Workbench())
