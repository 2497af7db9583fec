"""No default test runs the benchmarks, so a rename in the product could break them unnoticed."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_every_benchmark_can_be_imported():
    names = [f"tests.benchmarks.{path.stem}" for path in HERE.glob("*.py") if path != Path(__file__)]
    code = f"import tests.survival.soak, {', '.join(names)}"
    done = subprocess.run([sys.executable, "-c", code], cwd=HERE.parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
