"""Start, watch and steer runs. The window and the command line are both thin layers over this package."""

from workbench.client.run import Run
from workbench.client.spec import ModelSpec, RunSpec
from workbench.client.workbench import Workbench

__all__ = ["ModelSpec", "Run", "RunSpec", "Workbench"]
