"""Gathers the licences of all that the stand-alone app holds."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_NOTICE = re.compile(r"(?i)licen[cs]e|copying|notice|\.spdx$")
_QT = """
Qt, PySide6 and Shiboken6 are used, unchanged, under the GNU Lesser General Public License, version 3. Its text is in
LGPL-3.txt, and that of the GPL, to which it adds, in GPL-3.txt. They are shared libraries in the folders PySide6 and
shiboken6, and you may replace them with your own builds. The Qt Company publishes their source at
https://download.qt.io/official_releases/. Qt brings ICU, under the Unicode licence, and the parts that are listed at
https://doc.qt.io/qt-6/licenses-used-in-qt.html.

PyInstaller's start-up program is under the GPL with an exception, which lets it be shipped with any program.
"""


def gather(folder: Path, sources: Iterable[str]) -> None:
    """`sources` are the files that go into the app. Each is traced to its distribution or its Debian package."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("licences"), folder)
    shipped = {Path(source) for source in sources if source}
    lines = [f"Python {platform.python_version()}: PSF-2.0"]
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    _copy([home / "LICENSE.txt" for home in homes if (home / "LICENSE.txt").exists()], folder / "python")
    for each in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = {Path(file.locate()): file for file in each.files or ()}
        if shipped & files.keys() or each.name == "pyinstaller":
            lines.append(f"{each.name} {each.version}: {_licence(each.metadata)}")
            notices = [path for path, file in files.items() if ".dist-info" in str(file) and _NOTICE.search(str(file))]
            _copy(notices, folder / each.name)
    for package in sorted({name for file in shipped if is_system_library(file) and (name := debian_package(file))}):
        lines.append(f"{package}: see its folder")
        _copy([Path("/usr/share/doc", package, "copyright")], folder / package)
    text = "\n".join(["The stand-alone Horizon Workbench holds these. Their notices are beside this file.", "", *lines])
    (folder / "README.txt").write_text(f"{text}\n{_QT}", encoding="utf-8")


def is_system_library(file: Path) -> bool:
    return file.parent.as_posix().startswith(("/lib", "/usr/lib")) and ".so" in file.name and "python" not in str(file)


def debian_package(file: Path) -> str | None:
    if not shutil.which("dpkg-query"):
        return None
    found = subprocess.run(["dpkg-query", "--search", f"*/{file.parent.name}/{file.name}"], capture_output=True)
    return found.stdout.decode().partition(":")[0] or None


def _licence(about: metadata.PackageMetadata) -> str:
    classified = [line.rpartition(":: ")[2] for line in about.get_all("Classifier", ()) if line.startswith("License")]
    names = (*about.get_all("License-Expression", ()), ", ".join(classified), *about.get_all("License", ()))
    return next((name.strip().splitlines()[0] for name in names if name.strip()), "see its folder")


def _copy(files: Iterable[Path], folder: Path) -> None:
    for file in files:
        inside = file.as_posix().partition(".dist-info/")[2].removeprefix("licenses/") or file.name
        (folder / inside).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / inside)
