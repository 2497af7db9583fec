import hashlib
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.systems import linux_only, needs_modes
from workbench.store.objects import CHUNK, MissingObject, NoRoom, ObjectStore
from workbench.system import fs


@pytest.fixture
def store(tmp_path):
    return ObjectStore(tmp_path / "objects")


def path_of(store, ref):
    return store.root / ref[:2] / ref[2:]


@pytest.mark.parametrize("data", [b"", b"hello", b"x" * (2 * CHUNK + 1)], ids=["empty", "small", "streamed"])
def test_an_object_is_named_by_its_hash_and_stored_once(store, tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with (tmp_path / "file").open("rb") as file:
        ref = store.put_open(file)
    assert ref == store.put(data) == hashlib.sha256(data).hexdigest()
    assert (store.get(ref), store.size(ref), store.usage()) == (data, len(data), len(data))


@needs_modes
def test_objects_are_private_to_the_user(store):
    store.put(b"secret")
    store.flush()
    assert [path for path in (store.root, *store.root.rglob("*")) if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("ref", ["", "../usage", "A" * 64, "0" * 64, "0" * 64 + "\n", "\0"])
def test_a_malformed_or_unknown_ref_is_missing(store, ref):
    assert not store.has(ref)
    with pytest.raises(MissingObject):
        store.get(ref)


def test_a_file_that_changes_while_it_is_read_is_stored_under_its_true_hash(store, tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b"a" * 3 * CHUNK)

    class Restless(io.FileIO):
        def read(self, size):
            with path.open("r+b") as file:
                file.write(b"%d" % path.stat().st_size)
                file.seek(0, os.SEEK_END)
                file.write(b"b" * CHUNK)
            return super().read(size)

    with Restless(path) as file:
        ref = store.put_open(file)
    assert hashlib.sha256(store.get(ref)).hexdigest() == ref
    assert store.size(ref) == 3 * CHUNK


def test_an_object_torn_before_its_flush_is_not_trusted_and_the_next_put_mends_it(store):
    ref = store.put(b"precious")
    path_of(store, ref).write_bytes(b"prec\0\0\0\0")
    after_reboot = ObjectStore(store.root)
    assert not after_reboot.has(ref)
    after_reboot.put(b"precious")
    assert ObjectStore(store.root).get(ref) == b"precious"


def test_a_flush_covers_an_object_that_its_first_writer_never_flushed(store, monkeypatch):
    ref = store.put(b"shared")
    synced = []
    monkeypatch.setattr(fs, "flush_all", lambda root, files: synced.extend(files))
    other = ObjectStore(store.root)
    other.put(b"shared")
    other.flush()
    other.put(b"shared")
    other.flush()
    assert list(map(Path, synced)) == [path_of(store, ref)]


@pytest.mark.parametrize(("number", "calls"), [(1, 3), (100, 0)])
@linux_only
def test_few_objects_are_synced_one_by_one_and_many_at_once(store, monkeypatch, number, calls):
    synced = []
    monkeypatch.setattr(os, "fsync", synced.append)
    refs = [store.put(b"%d" % index) for index in range(number)]
    store.flush()
    assert len(synced) == calls
    assert {path_of(store, ref).stat().st_mode & 0o777 for ref in refs} == {0o400}


def test_only_a_new_object_needs_room(store):
    ref = store.put(b"12345", room=5)
    assert store.put(b"12345", room=0) == ref
    with pytest.raises(NoRoom):
        store.put(b"123456", room=5)
    assert store.usage() == 5


def test_processes_that_put_the_same_objects_at_once_share_them(store):
    script = (
        "import sys, pathlib; from workbench.store.objects import ObjectStore\n"
        "store = ObjectStore(pathlib.Path(sys.argv[1]))\n"
        "for index in range(200): store.put(b'%03d' % index)\n"
        "store.flush()"
    )
    assert store.usage() == 0
    workers = [subprocess.Popen([sys.executable, "-c", script, store.root]) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert store.usage() == 600
    assert sorted(path.read_bytes() for path in store.root.glob("??/*")) == [b"%03d" % index for index in range(200)]
