"""The stand-alone `workbench`. It also runs our background processes, as `python -m` would."""

import os
import runpy
import sys

from workbench.system.itself import RUN_MODULE

for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
    if getattr(sys, stream) is None:  # Windows gives a windowed program none
        setattr(sys, stream, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115

module = "workbench"
if sys.argv[1:2] == [RUN_MODULE] and sys.argv[2:]:
    module = sys.argv[2]
    del sys.argv[1:3]
runpy.run_module(module, run_name="__main__")
