"""Measures the product against its targets, and prints a Markdown table.

    python -m tests.benchmarks [NAME…] [--json FILE]

Each module that has a `measure()` is one benchmark. Run them on an idle machine. The exit code is 1 if a row misses.
"""

import argparse
import dataclasses
import importlib
import json
import os
import platform
import sys
from pathlib import Path

NAMES = ("rounds", "log_size", "tokens", "launch", "commands", "long_run", "streaming", "forks", "crowds")
HEADINGS = ("Measure", "Target", "Measured", "At a tenth", "Peer or floor", "Holds")


def line(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(NAMES)}; by default all")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows there")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)!r}")
    os.environ |= {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring", "WORKBENCH_KEEP_AWAKE": "0"}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}", end=", ")
    print(f"load {os.getloadavg()[0]:.1f} at the start\n")
    line(HEADINGS)
    line(["---"] * len(HEADINGS))
    rows = []
    for name in arguments.names or NAMES:
        for row in importlib.import_module(f"tests.benchmarks.{name}").measure():
            rows.append(row)
            line((row.measure, row.target, row.measured, row.tenth, row.peer, "yes" if row.holds else "**no**"))
    if arguments.json:
        arguments.json.write_text(json.dumps(list(map(dataclasses.asdict, rows)), indent=2))
    return 0 if all(row.holds for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
