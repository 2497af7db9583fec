"""Points the links and the installed packages of a copy at the copy, where they named the original."""

import os
import re
import shlex
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.system import fs, paths
from workbench.workspace.changes.inplace import writable
from workbench.workspace.copying.filecopy import is_direct
from workbench.workspace.snapshotting.trees import label

_LARGEST_SCRIPT = 1 << 20
_LONGEST_SHEBANG = 127
_PACKAGES = ("*.pth", "*.egg-link", "*editable*.py", "*.dist-info/direct_url.json")
_SITES = ("lib*/*/site-packages", "Lib/site-packages")
_IN_VIRTUALENV = ("pyvenv.cfg", "bin/*", "Scripts/*", *(f"{site}/{name}" for site in _SITES for name in _PACKAGES))


class Move:
    def __init__(self, copy: Path, original: Path) -> None:
        """`original` may be spelled with links, as it then may be in the files."""
        self.copy, self.original = copy, Path(os.path.realpath(original))
        self._names = sorted({str(self.original), os.path.abspath(original)}, key=len, reverse=True)
        # On Windows, git writes a path with forward slashes, and a string doubles the others.
        spellings = [name.replace(os.sep, sep) for name in self._names for sep in {"/", os.sep, repr(os.sep)[1:-1]}]
        ends = re.escape(f"/{os.sep}\"':\r\n")
        self._named = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, spellings))})(?=[{ends}]|$)")

    def moved(self, path: str | Path) -> Path | None:
        """The copy's counterpart of a path in the original."""
        name = next((name for name in self._names if Path(path).is_relative_to(name)), None)
        return self.copy / Path(path).relative_to(name) if name else None

    def origin(self, path: Path) -> Path:
        return self.original / path.relative_to(self.copy)

    def renamed(self, text: str, spell: Callable[[str, str], str] = lambda path, _: path) -> str:
        """`spell` gets the copy's path and the character before it, and escapes the path to suit."""

        def own(found: re.Match[str]) -> str:
            path = str(self.copy) if os.sep in found[0] else self.copy.as_posix()
            return spell(path, text[found.start() - 1 : found.start()])

        return self._named.sub(own, text)


def relocate(move: Move) -> list[str]:
    """Returns a sentence for each link that no longer leads where it did."""
    links: list[Path] = []
    scripts: list[Path] = []
    for folder, entries in listings(move.copy):
        links += sorted(Path(entry) for entry in entries.values() if fs.is_link(entry))
        if "pyvenv.cfg" in entries or "conda-meta" in entries:
            scripts += (file for pattern in _IN_VIRTUALENV for file in Path(folder).glob(pattern))
        elif folder.endswith(f"{os.sep}node_modules{os.sep}.bin"):
            scripts += (Path(folder, name) for name in entries)
    for script in scripts:
        _relocate_script(script, move)
    for link in links:  # these first, so that a link that only leads through one of them stays as it is
        if target := move.moved(fs.readlink(link)):
            _point(link, target)
    return list(_roundabout_links(links, move))


def listings(root: Path) -> Iterator[tuple[str, dict[str, os.DirEntry[str]]]]:
    """Each folder that can be read, before those in it. Unlike `os.walk`, it tells links with no look at each."""
    ahead = [str(root)]
    while ahead:
        folder = ahead.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
            ahead += [entry.path for entry in entries.values() if not fs.is_link(entry) and entry.is_dir()]
        except OSError:
            continue
        yield folder, entries


def rewrite(file: Path, change: Callable[[str], str]) -> bool:
    """True if it changed. Only a small text file that is reached through no link does."""
    if not (is_direct(file) and file.is_file() and file.stat().st_size < _LARGEST_SCRIPT):
        return False
    text, mode = paths.decode(file.read_bytes()), stat.S_IMODE(file.stat().st_mode)
    if "\0" in text or (changed := change(text)) == text:
        return False
    file.chmod(mode | stat.S_IWUSR)
    file.write_bytes(paths.encode(changed))
    file.chmod(mode)
    return True


def _roundabout_links(links: list[Path], move: Move) -> Iterator[str]:
    """Those that leave the folder: to come back under another name, or to reach a neighbour of the original."""
    for link in links:
        if (leads := Path(os.path.realpath(link))).is_relative_to(move.copy):
            continue
        led = Path(os.path.realpath(move.origin(link.parent) / fs.readlink(link)))
        if target := move.moved(leads) or move.moved(led):
            _point(link, target)
        elif led != leads and os.path.exists(led):
            name = label(link.relative_to(move.copy).as_posix())
            yield f"{name} is a relative link to {label(str(led))}, which it does not reach from the copy."


def _point(link: Path, target: Path) -> None:
    with writable(link.parent):
        fs.unlink(link)
        fs.symlink(str(target), link, to_folder=target.is_dir)


def _relocate_script(file: Path, move: Move) -> None:
    def change(text: str) -> str:
        if file.suffix in (".py", ".json") and not text.startswith("#!"):
            return move.renamed(text, _for_string)
        if file.name in ("activate", "activate.csh", "activate.fish") or text.startswith("#!/bin/sh"):
            return move.renamed(text, _for_shell)
        first, _, rest = text.partition("\n")
        if first.startswith("#!") and (moved := move.renamed(first)) != first:
            return f"{_shebang(moved, str(move.copy))}\n{move.renamed(rest, _for_string)}"
        return move.renamed(text)

    if rewrite(file, change) and file.suffix == ".py":
        for compiled in filter(is_direct, (file.parent / "__pycache__").glob(f"{file.stem}.*.pyc")):
            with writable(compiled.parent):
                compiled.unlink()  # the same size and second would pass for the same source


def _shebang(line: str, copy: str) -> str:
    """The kernel takes no space in the path, and no long one, so such a script starts through the shell."""
    if not line.startswith(f"#!{copy}") or "python" not in line:
        return line
    if len(os.fsencode(line)) <= _LONGEST_SHEBANG and not re.search(r"\s", copy):
        return line
    program, *options = line[2 + len(copy) :].split()
    return f"#!/bin/sh\n'''exec' {shlex.join([copy + program, *options])} \"$0\" \"$@\"\n' '''"


def _for_string(path: str, quote: str) -> str:
    return path.replace("\\", "\\\\").replace(quote, f"\\{quote}") if quote in ("'", '"') else path


def _for_shell(path: str, quote: str) -> str:
    if quote == "'":
        return path.replace("'", "'\"'\"'")
    return re.sub(r'(["$`\\])', r"\\\1", path) if quote in ('"', ":") else shlex.quote(path)
