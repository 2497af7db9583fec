# PyInstaller's recipe for all three systems. packaging/build runs it, with this project installed.
import importlib.util
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from frozen import icons, licences
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE, WORK = Path(SPECPATH), Path(workpath)
NAME, VERSION = "Horizon Workbench", metadata.version("horizon-workbench")
MACOS, WINDOWS = sys.platform == "darwin", sys.platform == "win32"

NOT_STANDARD = """antigravity curses _curses _curses_panel crypt _crypt dbm _dbm _gdbm distutils ensurepip idlelib
    lib2to3 nis ossaudiodev pydoc_data readline test this tkinter _tkinter turtle turtledemo venv""".split()
NOT_OURS = (
    "pip setuptools pkg_resources uv PyInstaller PySide6.QtNetwork PySide6.QtDBus PIL.ImageQt PIL.ImageTk".split()
)
# Qt's plugins for other kinds of device, and those that need GTK or a Qt module that the window never uses.
NOT_QT = re.compile(
    r"PySide6/(Qt/)?(translations/|plugins/(egldevice|generic|network|tls|wayland-graphics|xcbgl))|opengl32sw"
    r"|q(eglfs|linuxfb|minimal|vkkhr|vnc|gtk3|pdf|tvirtualkeyboard)\w*\.(so|dll|dylib)"
    r"|Qt6?(Egl|Qml|Quick|Pdf|VirtualKeyboard|Network)"
)
# A Linux desktop's own libraries suit its drivers and fonts best. These are the ones that it may lack.
KEPT = re.compile(
    r"lib(ssl|crypto|sqlite3|ffi|bz2|lzma|expat|uuid|xcb-(cursor|icccm|image|keysyms|render-util|util))\."
)


def our_modules(package: str) -> list[str]:
    """Found as files, since many are imported by name, and importing them all here would need every extra."""
    root = Path(importlib.util.find_spec(package).origin).parent
    names = (".".join((package, *file.relative_to(root).with_suffix("").parts)) for file in root.rglob("*.py"))
    return [name.removesuffix(".__init__") for name in names if "harbor_agent" not in name]


def standard_library() -> Iterator[str]:
    for name in sorted(sys.stdlib_module_names - set(NOT_STANDARD)):
        if found := importlib.util.find_spec(name):
            below = found.submodule_search_locations
            yield from collect_submodules(name, lambda name: ".test" not in name) if below else [name]


def is_wanted(entry: tuple[str, str, str]) -> bool:
    name, source = Path(entry[0]).as_posix(), Path(entry[1])
    return not NOT_QT.search(name) and (not licences.is_system_library(source) or bool(KEPT.match(source.name)))


def program(analysis: Analysis, archive: PYZ, name: str, hooks: tuple[str, ...] = (), **options: object) -> EXE:
    """Of PyInstaller's start-up hooks only `hooks` stay. Qt's would load Qt in every process; qt.conf does its job."""
    *theirs, start = analysis.scripts
    first, unfreeze = ((script, str(HERE / f"{script}.py"), "PYSOURCE") for script in ("as_started", "unfreeze"))
    scripts = [*(hook for hook in theirs if hook[0] in hooks), unfreeze, start]
    utf8 = [("X utf8", None, "OPTION")]  # Python turns to it in the C locale, and PyInstaller would not
    return EXE([first], archive, scripts, utf8, exclude_binaries=True, name=name, upx=False, **options)


app = Analysis(
    [str(HERE / "start_workbench.py")],
    hiddenimports=[
        *our_modules("workbench"),
        *our_modules("workbench_plugins"),
        "tzdata",  # PyInstaller adds it on Windows alone, but a Linux may lack the zones, or their older names
        *(name for package in ("chardet", "dulwich", "genai_prices", "wakepy") for name in collect_submodules(package)),
        *(file.stem.partition(".")[0] for file in metadata.files("chardet") if "__mypyc" in file.name),
    ],
    datas=[
        *collect_data_files("workbench_resources", include_py_files=True, excludes=["**/__pycache__"]),
        *(file for package in ("argcomplete", "chardet") for file in collect_data_files(package)),
        *copy_metadata("horizon-workbench", recursive=True),
        *copy_metadata("opentelemetry-sdk"),
    ],
    # With the source: the keeper runs from it, plugins are found by it, and a crash report quotes it.
    module_collection_mode={"workbench": "pyz+py", "workbench_plugins": "pyz+py"},
    excludes=[*NOT_STANDARD, *NOT_OURS],
)
python = Analysis(
    [str(HERE / "start_python.py")], hiddenimports=list(standard_library()), excludes=NOT_STANDARD + NOT_OURS
)

icon = icons.write_all_sizes(WORK / ("app.icns" if MACOS else "app.ico")) if MACOS or WINDOWS else None
archive, hooks = PYZ(app.pure), ("pyi_rth_cryptography_openssl", "pyi_rth_pkgutil")
programs = [program(app, archive, "workbench", hooks, icon=icon), program(python, PYZ(python.pure), "python3")]
if MACOS or WINDOWS:  # a macOS bundle starts the first one
    programs.insert(0, program(app, archive, NAME, hooks, icon=icon, console=False))

files = [entry for entry in (*app.binaries, *app.datas, *python.binaries, *python.datas) if is_wanted(entry)]
files = [entry for entry in files if not entry[0].endswith("direct_url.json")]  # it names the builder's folder
licences.gather(WORK / "licences", [entry[1] for entry in (*files, *app.pure)])
folder = COLLECT(*programs, files, Tree(str(WORK / "licences"), "licences"), upx=False, name="horizon-workbench")

if MACOS:
    BUNDLE_TYPE = "local.horizon.workbench.bundle"
    bundle = BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=icon,
        version=VERSION,
        bundle_identifier="local.horizon.workbench",
        info_plist={
            "CFBundleExecutable": NAME,
            "CFBundleVersion": VERSION,
            "LSApplicationCategoryType": "public.app-category.developer-tools",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": f"{NAME} run",
                    "CFBundleTypeRole": "Viewer",
                    "CFBundleTypeIconFile": "app.icns",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [BUNDLE_TYPE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": BUNDLE_TYPE,
                    "UTTypeDescription": f"{NAME} run",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {
                        "public.filename-extension": ["workbench"],
                        "public.mime-type": ["application/x-horizon-workbench"],
                    },
                }
            ],
        },
    )
    Path(bundle.name, "Contents", "Resources", "qt.conf").write_text(
        "[Paths]\nPrefix = Frameworks/PySide6/Qt\nPlugins = plugins\n"
    )
else:
    Path(folder.name, "qt.conf").write_text(f"[Paths]\nPrefix = _internal/PySide6{'' if WINDOWS else '/Qt'}\n")
