import tracemalloc

from tests.support.runs import Round, Script, events, shell
from workbench.client import ModelSpec, RunSpec
from workbench.core.config import Limits
from workbench.core.messages import Reply, ToolCall, ToolMessage
from workbench.service.host import WorkerHost
from workbench.workspace.running.output import STORED_BYTES

ROUNDS = 200


class Builder:
    """A scripted model with no wire, for speed. It verifies one long-winded fact a round, then looks the first up."""

    def __init__(self):
        self.sizes, self.last = {}, None

    async def reply(self, request, on_delta):
        part, done = f"part{request.round}x", isinstance(request.messages[-1], ToolMessage)
        if request.role == "executor":
            name, arguments = "report", {"summary": f"Made {part}. " * 50}
        elif request.role == "auditor":
            met = {"criteria": [{"id": "c1", "met": True, "evidence": f"Saw {part}."}]}
            name, arguments = ("verdict", met) if done else ("read_file", {"path": "."})
        elif request.round <= ROUNDS:
            self.sizes[request.round] = len(request.system) + len(request.messages[0].text)
            name, arguments = (
                "assign",
                {"goal": f"Make {part} {'well ' * 20}", "criteria": [f"The {part} is {'very ' * 40}sound"]},
            )
        else:
            self.last = request
            name, arguments = ("ask_user", {"question": "More?"}) if done else ("recall", {"query": "part1x"})
        return Reply(blocks=(ToolCall(id="a", name=name, arguments=arguments),))

    async def close(self):
        pass


async def test_the_managers_prompt_stops_growing_and_it_recalls_a_fact_that_no_longer_fits(desk, monkeypatch):
    model = Builder()
    monkeypatch.setattr(WorkerHost, "_open", lambda *_: model)
    choice = ModelSpec("openai-chat:builder", desk.serve(Script()).base_url("openai-chat"))
    spec = RunSpec("Go.", desk.workspace, choice, autonomy="full", limits=Limits(max_rounds=ROUNDS + 1))
    run = await desk.go_on(desk.workbench.create(spec))

    assert (run.summary().reason, len(run.state().facts)) == ("question", ROUNDS)
    assert max(model.sizes.values()) < 25_000
    assert abs(model.sizes[ROUNDS] - model.sizes[ROUNDS // 2]) < 300
    briefing, *_, recalled = model.last.messages
    assert f"The part{ROUNDS}x is" in briefing.text and "The part1x is" not in briefing.text
    assert "The part1x is" in recalled.text and "Saw part1x." in recalled.text


async def test_a_gigabyte_of_output_passes_in_bounded_memory_and_the_run_goes_on(desk):
    script, peaks = Script(Round([shell("echo first; head -c 1000000000 /dev/zero; echo last")])), []

    def before(seen):
        if seen.role == "executor" and not seen.steps:
            tracemalloc.start()
        elif seen.role == "executor":
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()

    script.before = before
    run = await desk.play(script)

    assert run.state().status == "verified" and STORED_BYTES < peaks[0] < 100_000_000
    [shown] = desk.seen("executor")[-1].results
    assert shown.startswith("first\n") and shown.endswith("last") and len(shown) < 12_200
    [ref] = [event.output_ref for event in events(run, "tool_finished") if event.output_ref]
    assert f"{1_000_000_011 - STORED_BYTES:,} bytes not kept".encode() in run.objects.get(ref)
