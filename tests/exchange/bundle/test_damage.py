import pytest

from tests.exchange.bundle import making as m
from workbench.client.exchanging.bundles import open_bundle
from workbench.core.errors import BadInput
from workbench.store.settings import change_setting


def _an_object(files):
    return next(name for name, data in files.items() if data == b"marmalade\n")


def _named(name):
    return lambda files: m.set_snapshot(files, m.add_tree(files, [name, "file", 0o644, 1, m.add_object(files, b"x")]))


def _nested(levels, *names):
    def change(files):
        tree = m.add_tree(files)
        for _ in range(levels):
            tree = m.add_tree(files, *([name, "folder", 0o755, 0, tree] for name in names))
        m.set_snapshot(files, tree)

    return change


DAMAGE = {
    "newer Horizon Workbench": lambda files: (m.set_manifest(files, version=2), files.update(novelty=b"")),
    "no manifest.json": lambda files: files.pop("manifest.json"),
    "manifest.json is damaged": lambda files: files.update({"manifest.json": b"[" * 100_000}),
    "no events.jsonl": lambda files: files.pop("events.jsonl"),
    "'../outside', which is no part": lambda files: files.update({"../outside": b"x"}),
    "does not match its digest": lambda files: files.update({_an_object(files): b"marmelade\n"}),
    "lacks the object .* 'b.txt'": lambda files: files.pop(_an_object(files)),
    "lacks the object '../x'": lambda files: m.set_snapshot(files, "../x"),
    "events.jsonl does not match": lambda files: m.set_manifest(files, events_sha256="0"),
    "line 3 of events.jsonl holds event 4": lambda files: m.edit_events(files, lambda lines: lines.pop(2)),
    "line 2 .* novel .* newer": lambda files: m.edit_events(files, lambda lines: lines[1].update(kind="novel")),
    "line 2 .* no event": lambda files: m.edit_events(files, lambda lines: lines[1].update(at=1e30)),
    "event 1 cannot follow": lambda files: m.edit_events(files, lambda lines: lines[0].update(lines[1], seq=1)),
    "no full path": lambda files: m.set_config(files, workspace="here"),
    "'..', which is not a file's name": _named(".."),
    "'/tmp/x', which is not a file's name": _named("/tmp/x"),
    "damaged entry for 'a'": lambda files: m.set_snapshot(files, m.add_tree(files, ["a", "device", 0, 0, ""])),
    "no list of files": lambda files: m.set_snapshot(files, m.add_object(files, b"text")),
    "more than 5,000,000 files": _nested(40, "a", "b"),
    "more than 200 folders deep": _nested(2000, "a"),
    "more than any bundle's do": lambda files: files.update({f"objects/{'0' * 64}": bytes(70 << 20)}),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_bundle_is_refused_with_its_cause_and_leaves_nothing(desk, made, cause):
    files = m.members(made.path)
    DAMAGE[cause](files)
    with pytest.raises(BadInput, match=f"odd.workbench cannot be opened: .*{cause}"):
        open_bundle(desk.workbench.link, m.zipped(desk.root / "odd.workbench", files))
    assert m.stored(desk.home) == [] and desk.workbench.runs() == []


def test_a_bundle_cannot_name_what_only_the_home_holds(desk, made):
    open_bundle(desk.workbench.link, made.path)
    files = m.members(made.path)
    del files[_an_object(files)]
    with pytest.raises(BadInput, match="lacks the object"):
        open_bundle(desk.workbench.link, m.zipped(desk.root / "odd.workbench", files))


def test_a_bundle_larger_than_the_storage_limit_is_refused(desk, made):
    change_setting(desk.home, ("storage_gb",), 0.00001)
    with pytest.raises(BadInput, match="storage_gb"):
        open_bundle(desk.workbench.link, made.path)


@pytest.mark.slow
def test_half_a_download_is_bad_input_for_both_commands(desk, made):
    (half := desk.root / "half.workbench").write_bytes(made.path.read_bytes()[:5000])
    desk.environ["QT_QPA_PLATFORM"] = "offscreen"
    for done in (desk.cli("import", half), desk.cli(half)):
        assert done.returncode == 2 and "cut short" in done.stderr and "Traceback" not in done.stderr
