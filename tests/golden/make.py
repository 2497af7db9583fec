"""Makes the golden home of a new format: `python -m tests.golden.make`. It needs Linux with bubblewrap.

The real product makes it, driven by a scripted model on the loopback server. A golden home is never made again or
edited, since it stands for what people have on their disks. Each later format adds its own beside the earlier ones.
"""

import getpass
import hashlib
import json
import lzma
import os
import shutil
import socket
import sys
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tests.evaluate.experiments.tasks import acting, make_task
from tests.golden import shapes
from tests.golden.story import FOLDER, GOALS, LESSON, MODEL, model, newest_format, shown, unpacked
from tests.support.runs import Desk, write
from tests.support.stored import stored_bytes
from workbench.client import ModelSpec, RunSpec, Workbench
from workbench.client.exchanging.bundles import open_bundle, write_bundle
from workbench.client.forks.forking import ForkSpec
from workbench.client.lasting.memory import Memories
from workbench.core.config import Limits
from workbench.core.money import Price
from workbench.evaluate.experiments.control import create_experiment
from workbench.evaluate.experiments.model import Setup
from workbench.evaluate.experiments.runner import run_experiment
from workbench.memory.items import USER
from workbench.system import itself

ROOT = Path("/tmp/workbench-golden")  # the logs record it, so it says nothing of any machine
_AROUND = ('""', "  ", "//", '/"', "@:", '="')


def live(desk):
    """Returns the runs' ids by name."""
    bench, price = desk.workbench, Price(input=1, output=2, cached=0.5)
    spec = ModelSpec(MODEL, desk.serve(model).base_url("openai-chat"), price=price)

    def start(name, **more):
        (folder := ROOT / name).mkdir()
        (folder / "notes.txt").write_text("Grüße\r\n")
        run = bench.create(RunSpec(GOALS[name], folder, spec, **{"autonomy": "full", "time_zone": "UTC", **more}))
        run.resume()
        run.wait()
        return run

    runs = {"finished": start("finished", constraints=["Keep notes.txt as it is."], checks=["test -f a.txt"])}
    memory = Memories(bench)
    memory.approve(*(item.id for item in memory.items()))
    memory.add(LESSON, USER, pinned=True)
    memory.add("When parts are made", str(ROOT / "paused"), "skill", name="make-parts", body="Write one file each.")
    runs["gate"] = start("gate", autonomy="ask")
    runs["paused"] = paused = start("paused", breakpoints=["tool:shell"])
    paused.debugger.step()
    paused.wait()
    paused.say("Keep the parts small.")
    runs["budget"] = start("budget", limits=Limits(max_rounds=1))
    runs["sleeping"] = start("sleeping")
    written = runs["finished"].log.after(0, kinds=["tool_finished"])
    at = next(record.seq for record in written if record.event.tool == "write_file")
    runs["fork"] = runs["finished"].fork(ForkSpec(at=at, into=ROOT / "fork", guidance=["Try it once more."]))
    write_bundle(runs["finished"], ROOT / "finished.workbench")
    write_bundle(runs["budget"], ROOT / "opened.workbench")
    runs["opened"] = open_bundle(bench.link, ROOT / "opened.workbench")
    make_task(ROOT / "tasks")
    spec = replace(spec, base_url=desk.serve(acting(write("done.txt"))).base_url("openai-chat"))
    setup = Setup(folder=str(ROOT / "tasks"), models=(spec,), workflows=("linear",))
    runs["trial"] = bench.run(run_experiment(bench, create_experiment(bench, setup, "Scripted").id).trials[0].run)
    for run in runs.values():
        run.close()
    return {name: run.id for name, run in runs.items()}


def pack(archive):
    def plain(member):
        parts = Path(member.name).parts
        if {"scratch", "user", "tmp", "leases", "my project"} & set(parts) or member.name.endswith(
            (".lock", ".log", "-shm")
        ):
            return None
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(ROOT.iterdir()):
            tar.add(path, path.name, filter=plain)


def refuse_traces(root):
    own = [str(Path.cwd()), sys.prefix, f"{Path.home()}/"]
    # A short name would be found by chance among compressed bytes.
    own += [f"{before}{name}{after}" for name in (socket.gethostname(), getpass.getuser()) for before, after in _AROUND]
    own += [value for name, value in os.environ.items() if len(value) > 12 and not name.startswith("PYTHON_KEY")]
    for file in (path for path in root.rglob("*") if path.is_file()):
        data = stored_bytes(file)
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as bundle:
                data = b"".join(map(bundle.read, bundle.namelist()))
        if found := [text for text in own if text.encode() in data]:
            at = data.index(found[0].encode())
            sys.exit(f"{file} holds {found[0]}, which is this machine's: {data[max(0, at - 200) : at + 100]}")


def main():
    target = FOLDER / f"format-{newest_format()}"
    if target.exists():
        sys.exit(f"{target} is there, and is never made again.")
    ROOT.mkdir()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, ROOT)
        draft = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        desk = Desk(ROOT, stack)
        desk.cold()
        stack.enter_context(patch.object(itself, "python_folder", lambda: "/usr/bin"))  # a trial's PATH names it
        desk.workbench = Workbench(desk.home, desk.environ | {"PATH": "/usr/bin:/bin"})
        try:
            ids = live(desk)
        finally:
            desk.workbench.stop_service()
        pack(archive := draft / "home.tar.xz")
        refuse_traces(unpacked(archive, draft / "searched"))
        digest = hashlib.sha256(archive.read_bytes()).hexdigest()
        recorded = {"sha256": digest, "ids": ids, **shown(desk.workbench, ids)}
        target.mkdir()
        shutil.copy(archive, target)
        (target / "shown.json").write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        (target / "shapes.txt.xz").write_bytes(lzma.compress("\n".join(shapes.lines()).encode()))


if __name__ == "__main__":
    main()
