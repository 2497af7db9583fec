"""Writes a settings file: whole or not at all, in its own encoding and line ends, and over nobody's change."""

import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from workbench.core.errors import BadInput
from workbench.core.inputs.encoding import UTF8, Encoding, decode, detect
from workbench.core.text import unix_lines
from workbench.store.home import Home
from workbench.store.input_files import Missing, read_bytes
from workbench.store.locks import own
from workbench.store.service_settings import LARGEST_FILE
from workbench.store.settings.files import Invalid, SettingsFile, parse
from workbench.store.settings.keys import proper
from workbench.store.settings.paths import KeyPath, Leaves, leaves, under
from workbench.system import fs

Changes = Mapping[KeyPath, Any]  # None removes a key, and a dict replaces a table
_TRIES = 5


def change_setting(home: Home, path: KeyPath, value: object) -> None:
    """Sets one key of the user's file, such as ("providers", "openai-chat", "base_url"). None removes it."""
    edit(home, home.settings, lambda _: {path: value})


def edit(home: Home, file: Path, plan: Callable[[Leaves], Changes]) -> None:
    """`plan` is given the file's values as they are at that moment. It is asked again if an editor saves meanwhile."""
    with _turn(home, file):
        target = _target(home, file)
        for _ in range(_TRIES):
            data = _bytes(file)
            if (changed := _changed(file, data, plan)) == data or _replace(home, file, target, data, changed):
                return
    raise BadInput(f"{file} keeps changing, so nothing was saved. Try again.")


def create(home: Home, file: Path, text: str) -> None:
    with _turn(home, file):
        try:
            with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _new_mode(home, file)), "wb") as new:
                try:
                    new.write(text.replace("\n", os.linesep).encode())
                    new.flush()
                except OSError:
                    file.unlink()
                    raise
        except FileExistsError:
            raise BadInput(f"{file} exists, and was left as it is. `workbench init --print` shows a new one.") from None


@contextmanager
def _turn(home: Home, file: Path) -> Iterator[None]:
    home.create()
    try:
        with own(home.root / "settings.lock", patience=20) as owned:
            if not owned:
                raise BadInput("Another process has been saving settings for 20 seconds. Try again.")
            yield
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from error


def _target(home: Home, file: Path) -> Path:
    """A link stays a link. An agent can plant one in a project, so that may lead only to another project's file."""
    target = Path(os.path.realpath(file))
    foreign = target.is_relative_to(home.root) or target == Path(os.path.realpath(home.settings))
    if file != home.settings and file.is_symlink() and (foreign or target.suffix != ".toml" or not target.is_file()):
        raise BadInput(f"{file} is a link to {target}, which is not a project's settings. Nothing was written.")
    return target


def _bytes(file: Path) -> bytes:
    with suppress(Missing):
        return read_bytes(file, LARGEST_FILE)
    return b""


def _changed(file: Path, data: bytes, plan: Callable[[Leaves], Changes]) -> bytes:
    from workbench.store.settings.rewriting import with_value

    if not (encoding := detect(data)):
        raise BadInput(f"{file} is not a text file.")
    written = encoding.decode(data[len(encoding.bom) :], "surrogateescape")
    text = old = unix_lines(written)
    values = leaves(parse(text, file))
    spelt = {proper(path[:2]): path[:2] for path in values}
    changes = {(*spelt.get(path[:2], path[:2]), *path[2:]): value for path, value in plan(values).items()}
    for path, value in _leaf_by_leaf(changes, values).items():
        text = with_value(text if text.endswith("\n") or not text else f"{text}\n", path, value)
    if text == old:
        return data
    _refuse_new_problems(file, old, text)
    text = _with_line_ends(text, written)
    changed = _encoded(text, encoding)
    if len(changed) > LARGEST_FILE:
        raise BadInput(f"{file} would be too large to read, so nothing was saved.")
    return changed


def _encoded(text: str, encoding: Encoding) -> bytes:
    """In UTF-8 if the file's own encoding cannot hold the text, or if it would then be taken for another."""
    with suppress(UnicodeEncodeError):
        data = encoding.bom + encoding.encode(text, "surrogateescape")
        if decode(data) == encoding.decode(data[len(encoding.bom) :]):
            return data
    try:
        return UTF8.encode(text)
    except UnicodeEncodeError:
        raise BadInput("The value holds bytes that are not text.") from None


def _leaf_by_leaf(changes: Changes, values: Leaves) -> Leaves:
    steps: Leaves = {}
    for path, value in changes.items():
        if isinstance(value, dict):
            steps |= {(*path, *rest): leaf for rest, leaf in leaves(value).items()}
            steps |= {each: None for each in under(values, path) if each not in steps and each != path}
        else:
            steps[path] = value
    return {path: value for path, value in steps.items() if value is None or repr(values.get(path)) != repr(value)}


def _refuse_new_problems(file: Path, old: str, new: str) -> None:
    """A file with several mistakes can be mended one by one."""
    try:
        SettingsFile(file, new)
    except Invalid as after:
        try:
            SettingsFile(file, old)
        except Invalid as before:
            if _faults(after) < _faults(before):
                return
            if _faults(after) == _faults(before):
                raise before from None
        from workbench.store.settings.problems import explain

        raise BadInput(explain(after.error, lambda _: "")) from None


def _faults(problem: Invalid) -> set[object]:
    return {(each["loc"], repr(each["input"])) for each in problem.error.errors()}


def _with_line_ends(text: str, written: str) -> str:
    """Each line keeps its own, and a new one gets the usual."""
    parts = re.split(r"(\r\n|\r|\n)", written)
    found = list(zip(parts[::2], parts[1::2], strict=False))
    ends = dict(found)
    usual = max(("\n", "\r\n", "\r"), key=[end for _, end in found].count)
    *lines, last = text.split("\n")
    return "".join(line + ends.get(line, usual) for line in lines) + last


def _replace(home: Home, file: Path, target: Path, old: bytes, new: bytes) -> bool:
    if target.exists() and not os.access(target, os.W_OK):
        raise BadInput(f"{file} is read-only, so nothing was saved.")
    kept = file != home.settings and target.exists()
    descriptor, draft = tempfile.mkstemp(".tmp", f".{target.name}.", target.parent)
    try:
        with open(descriptor, "wb") as output:
            output.write(new)
            output.flush()
            fs.flush(descriptor)
        os.chmod(draft, stat.S_IMODE(target.stat().st_mode) if kept else _new_mode(home, file))
        if _bytes(file) != old:
            return False
        fs.replace(draft, target)
        return True
    finally:
        Path(draft).unlink(missing_ok=True)


def _new_mode(home: Home, file: Path) -> int:
    return 0o600 if file == home.settings else 0o644
