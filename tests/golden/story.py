"""What the runs of a golden home were asked, the scripted model that plays them, and what is shown of them."""

import hashlib
import json
import tarfile
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from tests.support.runs import Round, Script, shell, write
from workbench.client.lasting.memory import Memories
from workbench.core.deciding import checks
from workbench.evaluate.experiments.model import FORMAT
from workbench.evaluate.experiments.store import list_experiments
from workbench.exchange.bundle.layout import VERSION
from workbench.store.database import CONTROL_STEPS, LOG_STEPS
from workbench.workspace.snapshotting.trees import walk

FOLDER = Path(__file__).parent
MODEL = "openai-chat:scripted-not-a-real-model"
LESSON = "Parts are plain text files."
GOALS = {name: f"Make the parts ({name}, scripted)." for name in ("finished", "gate", "paused", "budget", "sleeping")}
_SUMMARY = "status reason title round last_seq workspace usage models nodes nodes_verified guidance alarm parent answer"


def newest_format():
    """It counts up whenever a log, the control database, a bundle or an experiment gets a new format."""
    return len(LOG_STEPS) + len(CONTROL_STEPS) + VERSION + FORMAT - 1


def _sleep(seen):
    return [("sleep", {"until": (datetime.now(UTC) + timedelta(hours=1)).isoformat(), "reason": "Until the delivery."})]


_FIRST = Round([write("a.txt", "première\n"), shell("mkdir -p sub && seq 400 | tee sub/n.txt")], check="test -f a.txt")
_SECOND = Round([write("b.txt")], check="test -f b.txt")


def model(seen):
    if GOALS["sleeping"] in seen.text:
        return Script(_FIRST, _sleep)(seen)
    return (Script(_FIRST, _SECOND) if GOALS["finished"] in seen.text else Script(_FIRST))(seen)


def unpacked(archive, into):
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "fully_trusted_filter", None)  # it is ours, and its modes matter
        tar.extractall(into)
    return into


def restored(desk, folder=FOLDER / "format-1"):
    """As from a backup, on another machine: nothing is where the logs say."""
    recorded = json.loads((folder / "shown.json").read_text(encoding="utf-8"))
    assert hashlib.sha256((folder / "home.tar.xz").read_bytes()).hexdigest() == recorded.pop("sha256")
    unpacked(folder / "home.tar.xz", desk.root)
    return SimpleNamespace(ids=recorded.pop("ids"), shown=recorded)


def shown(bench, ids):
    """Only facts, and none of the product's own wording, which may change."""
    runs = {}
    for name, run_id in ids.items():
        with closing(bench.run(run_id)) as run:
            state, records = run.state(), list(run.log.records())
            results = "".join(record.event.text for record in records if record.event.kind == "tool_finished")
            summary = run.summary().model_dump(mode="json", include=set(_SUMMARY.split()))
            files = [(path, entry.ref) for path, entry in walk(run.objects, state.tree) if entry.kind == "file"]
            runs[name] = summary | {
                "answer": state.ended and not state.imported and state.ended.answer.headline,
                "gates": [[gate.tool, gate.arguments] for gate in state.open_gates],
                "plan": {node.id: [node.title, node.status] for node in state.plan.nodes.values()},
                "facts": [fact.text for fact in checks.live_facts(state)],
                "events": " ".join(f"{kind}:{n}" for kind, n in Counter(r.event.kind for r in records).items()),
                "results": _digest(results.encode()),
                "files": {path: _digest(run.objects.get(ref)) for path, ref in files},
            }
    memory = [[item.kind, item.status, item.scope, item.text, item.pinned] for item in Memories(bench).items((), ())]
    trials = [[trial.task, trial.status, trial.run] for each in list_experiments(bench.home) for trial in each.trials]
    return {"runs": runs, "memory": memory, "trials": trials}


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:16]
