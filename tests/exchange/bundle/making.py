"""Takes a bundle apart, and puts it together again with a change."""

import hashlib
import json
import zipfile

PASSWORD = "correct-horse-battery"
TOKEN = "ghp_" + "a1B2" * 9


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def set_manifest(files, **changes):
    files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | changes).encode()


def edit_events(files, change):
    lines = [json.loads(line) for line in files["events.jsonl"].splitlines()]
    change(lines)
    files["events.jsonl"] = data = b"".join(json.dumps(line).encode() + b"\n" for line in lines)
    set_manifest(files, events=len(lines), events_sha256=hashlib.sha256(data).hexdigest())


def add_object(files, data):
    files[f"objects/{(ref := hashlib.sha256(data).hexdigest())}"] = data
    return ref


def add_tree(files, *rows):
    return add_object(files, b"tree 1\n" + json.dumps(sorted(rows), separators=(",", ":")).encode())


def set_snapshot(files, tree):
    """Of the first one."""
    edit_events(files, lambda lines: next(x for x in lines if x["kind"] == "snapshot_taken")["event"].update(tree=tree))


def set_config(files, **changes):
    edit_events(files, lambda lines: lines[0]["event"]["config"].update(changes))


def stored(home):
    return sorted([*home.runs.glob("*"), *home.objects.glob("??/*"), *home.objects.glob("*.part")])
