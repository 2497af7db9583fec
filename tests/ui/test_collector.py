import subprocess
import sys

_PROGRAM = """
import gc, weakref
from workbench.ui import collector

class Ring:
    def __init__(self):
        self.own = self

gc.disable()
ring = Ring()
alive, collect = weakref.ref(ring), collector.Generations()
del ring
burst = [[] for _ in range(50_000)]
collect()
assert alive()
collector._SWEEP_SECONDS = collector._LONGEST_UNSWEPT = -1
collect()
assert not alive()
"""


def test_a_cycle_that_was_set_aside_is_freed_by_the_next_sweep():
    subprocess.run([sys.executable, "-c", _PROGRAM], check=True)  # it changes the whole process's collector
