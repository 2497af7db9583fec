"""Signs the .app, and packs it in a disk image.

Without CODESIGN_IDENTITY the signature is ad hoc, and another Mac asks before it opens the app. Nothing is notarised.
"""

import os
import platform
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

NAME = "Horizon Workbench"


def main(dist: Path) -> None:
    app = dist / f"{NAME}.app"
    image = dist / f"horizon-workbench-{metadata.version('horizon-workbench')}-macos-{platform.machine()}.dmg"
    (app / "Contents" / "MacOS" / "python").symlink_to("python3")
    # Again, since that link and qt.conf came after PyInstaller's signature.
    subprocess.run(
        ["codesign", "--force", "--deep", "--sign", os.environ.get("CODESIGN_IDENTITY", "-"), app], check=True
    )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ditto", app, Path(folder, app.name)], check=True)
        Path(folder, "Applications").symlink_to("/Applications")
        options = ("-volname", NAME, "-srcfolder", folder, "-format", "UDZO", "-ov")
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    print(image)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
