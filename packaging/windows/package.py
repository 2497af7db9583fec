"""Packs the built folder as a .zip and, where Inno Setup 6 is installed, as a setup program."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

PACKAGE = "horizon-workbench"


def main(dist: Path) -> None:
    version = metadata.version(PACKAGE)
    print(shutil.make_archive(str(dist / f"{PACKAGE}-{version}-windows"), "zip", dist, PACKAGE))
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Inno Setup 6")
    if not (compiler := shutil.which("iscc") or shutil.which("iscc", path=usual)):
        print("No setup program was made: that needs Inno Setup 6.", file=sys.stderr)
        return
    script = Path(__file__).with_name("installer.iss")
    subprocess.run([compiler, "/Q", f"/DVersion={version}", f"/DDist={dist}", script], check=True)
    print(dist / f"{PACKAGE}-{version}-setup.exe")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
