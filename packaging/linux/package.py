"""Packs the built folder as a .tar.gz and, where Debian's tools are, as a .deb."""

import gzip
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from email.utils import formatdate
from importlib import metadata
from pathlib import Path
from string import Template

from frozen import icons, licences

HERE = Path(__file__).parent
PACKAGE = "horizon-workbench"
VERSION = metadata.version(PACKAGE)
# The project has no address. Whoever publishes a package sets DEBEMAIL.
MAINTAINER = f"The Horizon Workbench project <{os.environ.get('DEBEMAIL', 'nobody@horizon-workbench.invalid')}>"
COMPLETIONS = {
    "bash": "bash-completion/completions/workbench",
    "zsh": "zsh/vendor-completions/_workbench",
    "fish": "fish/vendor_completions.d/workbench.fish",
}


def output(*words: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{words[0]} failed with code {done.returncode}.")
    return done.stdout


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())


def filled(template: str, **values: object) -> str:
    return Template((HERE / template).read_text(encoding="utf-8")).substitute(values, version=VERSION)


def libraries_in(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*.so*") if file.is_file() and not file.is_symlink()]


def tidy(app: Path) -> None:
    """A Python that was compiled by hand names its builder's folders, and holds its debugging symbols."""
    (app / "python").symlink_to("python3")
    for file in (*libraries_in(app), *app.glob("_internal/*.dist-info/**/*")):
        file.chmod(0o755 if file.is_dir() else 0o644)
    for library in libraries_in(app):
        if library.name.startswith("libpython") or library.parent.name == "lib-dynload":
            output("strip", "--strip-unneeded", "--remove-section=.comment", library)
            output("patchelf", "--remove-rpath", library)


def add_desktop_files(share: Path) -> None:
    put(share / "applications" / f"{PACKAGE}.desktop", filled(f"{PACKAGE}.desktop"))
    put(share / "mime" / "packages" / f"{PACKAGE}.xml", filled("mime.xml"))
    put(share / "metainfo" / "local.horizon.workbench.metainfo.xml", filled("metainfo.xml", day=time.strftime("%F")))
    put(share / "icons" / "hicolor" / "scalable" / "apps" / f"{PACKAGE}.svg", icons.SVG.read_text(encoding="utf-8"))
    for size in icons.SIZES:
        (folder := share / "icons" / "hicolor" / f"{size}x{size}" / "apps").mkdir(parents=True)
        icons.drawn(size).save(folder / f"{PACKAGE}.png")


def add_documents(share: Path, workbench: Path) -> None:
    licence = (HERE.parents[1] / "LICENSE").read_text(encoding="utf-8").strip()
    put(share / "doc" / PACKAGE / "copyright", filled("copyright", licence=licence))
    change = f"{PACKAGE} ({VERSION}) unstable; urgency=medium\n\n  * Release {VERSION}.\n\n"
    put(share / "doc" / PACKAGE / "changelog.gz", f"{change} -- {MAINTAINER}  {formatdate(localtime=True)}\n")
    put(share / "lintian" / "overrides" / PACKAGE, filled("lintian-overrides"))
    page = f'.TH WORKBENCH 1 "" "{VERSION}"\n.SH NAME\nworkbench \\- supervise AI agents on long jobs\n.SH USAGE\n.nf\n'
    put(share / "man" / "man1" / "workbench.1.gz", page + output("env", "COLUMNS=72", workbench, "--help"))
    for shell, path in COMPLETIONS.items():
        put(share / path, output(workbench, "completion", shell))


def needed_packages(app: Path, scratch: Path) -> str:
    """What Debian has, it should also update. So those libraries are taken out, and depended on."""
    for library in (app / "_internal").glob("lib*.so*"):
        own = Path("/usr/lib", f"{platform.machine()}-linux-gnu", library.name)
        if not library.is_symlink() and licences.is_system_library(own) and licences.debian_package(own):
            library.unlink()
    put(scratch / "debian" / "control", f"Source: {PACKAGE}\n\nPackage: {PACKAGE}\nArchitecture: any\n")
    libraries = libraries_in(app)
    private = {f"-l{library.parent}" for library in libraries if library.name.startswith("lib")}
    options = ("-O", "--ignore-missing-info", "--warnings=0", *sorted(private))
    return output("dpkg-shlibdeps", *options, app / "workbench", *libraries, folder=scratch).partition("=")[2].strip()


def build_deb(built: Path, scratch: Path) -> Path:
    root = scratch / "root"
    app = shutil.copytree(built, root / "usr" / "lib" / PACKAGE, symlinks=True)
    (root / "DEBIAN").mkdir()
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / "workbench").symlink_to(f"../lib/{PACKAGE}/workbench")
    add_desktop_files(root / "usr" / "share")
    add_documents(root / "usr" / "share", app / "workbench")
    libraries, architecture = needed_packages(app, scratch), output("dpkg", "--print-architecture").strip()
    files = sorted(file.relative_to(root) for file in root.rglob("*") if file.is_file() and not file.is_symlink())
    put(root / "DEBIAN" / "md5sums", output("md5sum", *files, folder=root))
    size = output("du", "-sk", "--apparent-size", root / "usr").split()[0]
    control = filled("control", architecture=architecture, maintainer=MAINTAINER, size=size, libraries=libraries)
    put(root / "DEBIAN" / "control", control)
    deb = built.with_name(f"{PACKAGE}_{VERSION}_{architecture}.deb")
    output("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", root, deb)
    return deb


def main(dist: Path) -> None:
    tidy(dist / PACKAGE)
    archive = dist / f"{PACKAGE}-{VERSION}-linux-{platform.machine()}.tar.gz"
    output("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, PACKAGE, folder=dist)
    print(archive)
    if not shutil.which("dpkg-shlibdeps"):
        print("No .deb was made: that needs Debian's package dpkg-dev.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as scratch:
        print(build_deb(dist / PACKAGE, Path(scratch)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
