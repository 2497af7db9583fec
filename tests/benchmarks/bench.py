"""What all benchmarks share: a scratch desk, the peers' environment, and a row of the table."""

import math
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from tests.support.runs import Desk

PEERS = ("lh-harness==0.1.8", "langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.1.2")


@dataclass(frozen=True)
class Row:
    measure: str
    target: str
    measured: str
    holds: bool
    tenth: str = ""  # the same at a tenth of the size
    peer: str = ""  # a peer or a floor, from this same invocation


@contextmanager
def scratch_desk():
    """Its processes start as a user's do."""
    with ExitStack() as stack:
        desk = Desk(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))).resolve(), stack)
        stack.callback(desk.workbench.stop_service)
        desk.cold()
        yield desk


def cached(name):
    """A place for what is slow to make, and the same each time."""
    return platformdirs.user_cache_path("horizon-workbench-benchmarks", ensure_exists=True) / name


def peer(program):
    """Peers get an environment of their own, which is installed on first use."""
    folder = cached("peers")
    ready = folder / "ready"
    if not ready.exists() or ready.read_text().split() != list(PEERS):
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS], check=True, capture_output=True)
        ready.write_text("\n".join(PEERS))
    return folder / "bin" / program


def fill(folder, files):
    """Source files of about 1 KB, 50 to a folder, three folders deep."""
    for number in range(files):
        path = folder / f"part{number // 1000}" / f"package{number // 50 % 20}" / f"module{number % 50}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"VALUE_{line} = {number * 7919 + line}\n" for line in range(50)))


def percentile(samples, share):
    return sorted(samples)[math.ceil(len(samples) * share) - 1]


def ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


def mb(size):
    return f"{size / 1e6:,.{0 if size >= 1e8 else 2}f} MB"
