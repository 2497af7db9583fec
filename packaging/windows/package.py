"""Packs the built folder as a .zip and, where Inno Setup is installed, as a setup program."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

PACKAGE = "horizon-workbench"


def find_compiler() -> str | Path | None:
    """Inno Setup does not put itself on the PATH, and may be installed for one user or for all."""
    places = (r"%LOCALAPPDATA%\Programs", "%PROGRAMFILES%", "%PROGRAMFILES(X86)%")
    found = (file for place in places for file in Path(os.path.expandvars(place)).glob("Inno Setup */ISCC.exe"))
    return shutil.which("iscc") or max(found, key=lambda file: file.parent.name, default=None)


def main(dist: Path) -> None:
    version = metadata.version(PACKAGE)
    print(shutil.make_archive(str(dist / f"{PACKAGE}-{version}-windows"), "zip", dist, PACKAGE))
    if not (compiler := find_compiler()):
        print("No setup program was made: that needs Inno Setup 6.3 or newer.", file=sys.stderr)
        return
    script = Path(__file__).with_name("installer.iss")
    subprocess.run([compiler, "/Q", f"/DVersion={version}", f"/DDist={dist}", script], check=True)
    print(dist / f"{PACKAGE}-{version}-setup.exe")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
