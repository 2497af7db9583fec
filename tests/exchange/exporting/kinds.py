"""Runs of every kind, played by a scripted model, and the secrets and markup that are strewn over one of them."""

import json
from decimal import Decimal

from PIL import Image

from tests.agents.toy import REPORT, Toy
from tests.support.model_server import Fault, Say
from tests.support.runs import Round, Script, shell, write
from workbench.agents import registry
from workbench.client import ModelSpec
from workbench.client.exchanging.bundles import open_bundle
from workbench.client.exchanging.exporting import export_run
from workbench.client.exchanging.importing import import_run
from workbench.client.forks.forking import ForkSpec
from workbench.core import commands
from workbench.core.money import Price
from workbench.core.policy.rules import Rule

KINDS = (
    *("eventful", "mid_turn", "forked", "new", "stopped", "failed"),
    *("compacted", "agent", "linear", "imported", "foreign", "bundled"),
)
TOKEN = "ghp_" + "a1B2c3" * 6  # known by its form
LATE_KEY = "learned-only-after-the-run"  # known by its value
FILED = "known-from-a-credential-file"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
PRICED = ModelSpec(price=Price(input=Decimal(3), output=Decimal(15), cached=Decimal(1)))


async def every_kind(desk, monkeypatch):
    def spec(name, script, **more):
        (folder := desk.root / name).mkdir()
        return desk.spec(script, workspace=folder, **{"model": PRICED, "plugins": {"secrets": False}, **more})

    async def play(*given, **more):
        return await desk.go_on(desk.workbench.create(spec(*given, **more)))

    runs = await _eventful(desk, spec)
    runs["new"] = desk.workbench.create(spec("new", Script()))
    runs["stopped"] = await play("stopped", Script(Round([write("a")])), autonomy="ask")
    await desk.go_on(runs["stopped"], commands.Stop())
    runs["failed"] = await play("failed", Script([("give_up", {"reason": "No way."})]), model=ModelSpec())
    runs["linear"] = await play("linear", Script(), workflow="linear")

    wordy, script = [Say("word " * 900, calls=[shell(f"seq {n} 900")]) for n in range(6)], Script(Round())
    script.before = lambda seen: wordy.pop() if wordy and seen.role == "executor" else None
    runs["compacted"] = await play("compacted", script, model=ModelSpec(context_window=8000))

    toy = Toy()
    toy.sessions = [[("used", 100, 5000), ("ask", "touch a"), REPORT, ("used", 150, 7000)]]
    monkeypatch.setitem(registry._BACKENDS, "toy", lambda: toy)
    runs["agent"] = await play("agent", Script(Round()), executor=ModelSpec("agent:toy"))

    desk.environ["SERVICE_TOKEN"] = desk.workbench.link.environ["SERVICE_TOKEN"] = LATE_KEY
    export_run(runs["eventful"], "atif", desk.root / "ours.json")
    (desk.root / "theirs.json").write_text(json.dumps(_FOREIGN))
    for name, file in (("imported", "ours.json"), ("foreign", "theirs.json")):
        runs[name] = desk.workbench.run(import_run(desk.workbench.link, desk.root / file).run_id)
    bundle = export_run(runs["eventful"], "bundle", desk.root / "run.workbench")
    runs["bundled"] = open_bundle(desk.workbench.link, bundle.path)
    return runs


async def _eventful(desk, spec):
    """A retry, a failed round, an edited and a denied call, twin ids, broken arguments, an image and guidance."""
    code = f'def greet():\n    return "{MARKUP} {TOKEN} {LATE_KEY} {FILED}"\n'
    twins = Say(f"Two at once. {MARKUP}", "Let me think.", [shell("echo ONE"), ("shell", "{")], ids=["same", "same"])
    script = Script(
        Round([twins, write("gate1.txt", "model's\n"), write("gate2.txt")], check="test -f greet.py", met=False),
        Round(
            [write("greet.py", code), write(".env", "PIN=4711\n"), write("<b>.txt"), shell("cat greet.py")],
            check="test -f greet.py",
            node="n1",
            looks=[("read_file", {"path": "shot.png"})],
        ),
    )
    faults = [Fault(529, retry_after=0.01)]
    script.before = lambda seen: faults.pop() if faults else None
    rules = [Rule(effect="ask", pattern="write_file:gate*")]
    asked = spec("eventful", script, goal=f"Greet. {MARKUP} {TOKEN}", rules=rules, checks=["test -f shot.png"])
    (asked.workspace / ".netrc").write_text(f"machine a login b password {FILED}\n")
    Image.new("RGB", (320, 120), "teal").save(asked.workspace / "shot.png")
    run = await desk.go_on(desk.workbench.create(asked))
    runs = {"eventful": run, "mid_turn": run.fork(ForkSpec(into=desk.root / "held"))}
    await desk.go_on(runs["mid_turn"], commands.Resume())
    for command in (
        commands.Say(text="Use tabs."),
        commands.Approve(arguments={"path": "gate1.txt", "content": "person's\n"}),
        commands.Deny(reason="Not that one."),
    ):
        await desk.go_on(run, command)
    wrote = next(each for each in run.log.records(kinds=["tool_finished"]) if each.event.subject == "greet.py")
    runs["forked"] = await desk.go_on(run.fork(ForkSpec(at=wrote.seq, into=desk.root / "fork")), commands.Resume())
    return runs


_FOREIGN = {
    "schema_version": "ATIF-v1.4",
    "session_id": "s",
    "agent": {"name": "other", "version": "1", "model_name": "their-model"},
    "steps": [
        {"step_id": 1, "source": "user", "message": "Count the files."},
        {
            "step_id": 2,
            "source": "agent",
            "message": "Three.",
            "metrics": {"prompt_tokens": 10, "completion_tokens": 2},
        },
        {"step_id": 3, "source": "user", "message": "And the folders?"},
        {"step_id": 4, "source": "agent", "message": "None."},
    ],
    "final_metrics": {"total_prompt_tokens": 50, "total_completion_tokens": 9, "total_cost_usd": 0.5},
}
