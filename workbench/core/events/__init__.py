"""Everything that can happen in a run. The log of these is the run."""

# ruff: noqa: F403
from workbench.core.events.base import *
from workbench.core.events.debugging import *
from workbench.core.events.importing import *
from workbench.core.events.memory import *
from workbench.core.events.plugins import *
from workbench.core.events.round import *
from workbench.core.events.run import *
from workbench.core.events.steering import *
from workbench.core.events.turn import *
from workbench.core.events.waking import *
