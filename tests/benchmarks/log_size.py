"""The bytes that a run keeps for its steps, against LangGraph's SQLite saver with `DeltaChannel`.

A step is a call through the real SDK to a scripted server on loopback, and a shell command in the sandbox that prints
1,000 bytes of the standard library's source, other ones each time. Ours come 50 to a round, so the manager's and the
auditor's turns count too. All that the ended run leaves in `log.db` and among the objects is weighed, but for the
snapshot of the input files. The peer gets the same calls and outputs as messages, with its default settings, by
which it stores all messages at every 100th update. Its size with no such snapshot is shown beside that.
"""

import json
import subprocess
import sysconfig
from pathlib import Path

from tests.benchmarks.bench import Row, mb, peer, scratch_desk
from tests.support.runs import Round, Script, events, shell

STEPS, STEP_BYTES, PER_ROUND = 1000, 1000, 50
_PEER = """
import json, sys, uuid
from typing import Annotated, TypedDict
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

steps = json.load(sys.stdin)

def extended(messages, writes):
    return [*messages, *(message for write in writes for message in write)]

class State(TypedDict):
    messages: Annotated[list, DeltaChannel(extended, **json.loads(sys.argv[2]))]

def model(state):
    command = steps[len(state["messages"]) // 2][0]
    call = {"name": "shell", "args": {"command": command}, "id": "call_" + uuid.uuid4().hex[:8]}
    return {"messages": [AIMessage("", tool_calls=[call])]}

def tool(state):
    output = steps[len(state["messages"]) // 2 - 1][1]
    return {"messages": [ToolMessage(output, tool_call_id=state["messages"][-1].tool_calls[0]["id"])]}

graph = StateGraph(State).add_node(model).add_node(tool).add_edge(START, "model").add_edge("model", "tool")
graph.add_conditional_edges("tool", lambda state: "model" if len(state["messages"]) < 2 * len(steps) else END)
with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
    config = {"configurable": {"thread_id": "1"}, "recursion_limit": 3 * len(steps)}
    last = graph.compile(checkpointer=saver).invoke({"messages": [HumanMessage("Make the parts.")]}, config)
    assert len(last["messages"]) == 2 * len(steps) + 1
"""


def made_steps(count):
    """Each command, and what it prints."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    text = b"".join(file.read_bytes() for file in files).decode("ascii", "ignore")
    return [(f"cat pages/{n}.txt", text[n * STEP_BYTES : (n + 1) * STEP_BYTES]) for n in range(count)]


def play(desk, steps):
    (desk.workspace / "pages").mkdir()
    for command, output in steps:
        (desk.workspace / command.split()[1]).write_text(output)
    calls = [shell(command) for command, _ in steps]
    rounds = [Round(calls[n : n + PER_ROUND], "test -d pages") for n in range(0, len(calls), PER_ROUND)]
    run = desk.start(Script(*rounds))
    assert run.wait().status == "verified"
    printed = [event.text for event in events(run, "tool_finished") if event.subject.startswith("cat ")]
    assert all(output.strip() in text for (_, output), text in zip(steps, printed, strict=True))
    return run


def ours(steps):
    with scratch_desk() as desk:
        run = play(desk, steps)
        inputs = {output.encode() for _, output in steps}
        objects = [data for file in desk.home.objects.glob("??/*") if (data := file.read_bytes()) not in inputs]
        objects = [data for data in objects if not data.startswith(b"tree ")]
        return sum(file.stat().st_size for file in desk.home.run(run.id).glob("log.db*")) + sum(map(len, objects))


def theirs(steps, **settings):
    with scratch_desk() as desk:
        command = [peer("python"), "-c", _PEER, desk.root / "peer.db", json.dumps(settings)]
        subprocess.run(command, input=json.dumps(steps), text=True, env={"HOME": desk.environ["HOME"]}, check=True)
        return sum(file.stat().st_size for file in desk.root.glob("peer.db*"))


def measure():
    steps = made_steps(STEPS)
    mine, tenth, other = ours(steps), ours(steps[: STEPS // 10]), theirs(steps)
    yield Row(
        f"Log of {STEPS:,} steps of 1 KB, search index included",
        "0.4 × the peer",
        f"{mb(mine)}, {mine / other:.2f} ×",
        mine <= 0.4 * other,
        mb(tenth),
        f"LangGraph {mb(other)}; with no snapshots {mb(theirs(steps, snapshot_frequency=10**6))}",
    )
