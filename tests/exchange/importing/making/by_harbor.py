"""ATIF files, written by Harbor's own converters and models. Run it with a Python that has Harbor."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from harbor.agents.installed.claude_code import ClaudeCode
from harbor.models.trajectories import Trajectory

FIXTURES = Path(sys.argv[1])


def write(name, trajectory):
    (FIXTURES / "atif" / name).write_text(json.dumps(trajectory.to_json_dict(), ensure_ascii=False, indent=1) + "\n")


def trajectory(name, *steps, **more):
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    return Trajectory(agent={"name": name, "version": "1.0", "model_name": "scripted"}, steps=numbered, **more)


def user(message, **more):
    return {"source": "user", "message": message, **more}


def agent(message, *results, **more):
    calls = [{"tool_call_id": f"c{n}", "function_name": "bash", "arguments": {"command": f"step {n}"}} for n in (1, 2)]
    acted = {"tool_calls": calls, "observation": {"results": list(results)}} if results else {}
    metrics = {"prompt_tokens": 100, "cached_tokens": 40, "completion_tokens": 10, "cost_usd": 0.25}
    return {"source": "agent", "message": message, "metrics": metrics, **acted, **more}


def totals(calls):
    return {"total_prompt_tokens": 100 * calls, "total_completion_tokens": 10 * calls, "total_cost_usd": 0.25 * calls}


with tempfile.TemporaryDirectory() as logs:
    shutil.copytree(FIXTURES / "claude", Path(logs, "sessions/projects/project"))
    write("from-claude.json", ClaudeCode(logs_dir=Path(logs)).convert_trajectory(Path(logs)))

picture = {"type": "image", "source": {"media_type": "image/png", "path": "dot.png"}}
sound = {"type": "audio", "source": {"media_type": "audio/wav", "path": "hum.wav"}}
asking = user([{"type": "text", "text": "Name the colour."}, picture, sound], timestamp="2026-01-02T03:04:05Z")
delegating = agent(
    "I will ask.",
    {"source_call_id": "c1", "content": [picture], "subagent_trajectory_ref": [{"trajectory_id": "inner"}]},
    {"source_call_id": "c2", "content": "Asked.", "subagent_trajectory_ref": [{"trajectory_path": "helper.json"}]},
    reasoning_content="Two opinions are better.",
    timestamp="2026-01-02T03:04:09Z",
)
root = trajectory(
    "painter",
    {"source": "system", "message": "You name colours."},
    asking,
    delegating,
    subagent_trajectories=[trajectory("eye", user("Look."), agent("It is red."), trajectory_id="inner")],
    continued_trajectory_ref="trajectory.cont-1.json",
    final_metrics=totals(3),
)
write("trajectory.json", root)
write("helper.json", trajectory("critic", user("Judge."), agent("Rather crimson.")))
# As Terminus writes it: the totals run on, and one screen answers all the calls.
copied = user("Name the colour.", is_copied_context=True)
later = copied, user("Go on."), agent("Checking.", {"content": "One screen."}), agent("Red.")
write("trajectory.cont-1.json", trajectory("painter", *later, final_metrics=totals(5)))
