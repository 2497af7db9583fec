"""Start, watch, steer and fork runs from a script.

    run = Workbench().start(RunSpec("Make the tests pass.", "~/project", "anthropic:NAME", checks=["pytest"]))
    print(run.wait().status)

The names in `__all__`, with the members that docs/python.md lists, are public: later versions only add to them.
The rest of this package serves the window and the command line, which are both thin layers over it.
"""

from workbench.client.debugger import Debugger
from workbench.client.planner import Planner, PlanNode
from workbench.client.run import Run
from workbench.client.starting.spec import ModelSpec, RunSpec
from workbench.client.watching import Event
from workbench.client.workbench import SettingLeftOut, Workbench
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.gates import Gate
from workbench.core.results import FileChange
from workbench.core.summary import Summary, UsageSummary

__all__ = [
    "BadInput",
    "Debugger",
    "Event",
    "FileChange",
    "Gate",
    "ModelSpec",
    "PlanNode",
    "Planner",
    "Run",
    "RunSpec",
    "SettingLeftOut",
    "Summary",
    "UsageSummary",
    "Workbench",
    "WorkbenchError",
]
