"""The harness's own time for a round, against LongHorizon-Harness.

Both play the same round: the manager assigns, the executor reports and the auditor judges, each at once, and no file
changes. The peer calls a shell script three times. We call the real SDK three times, on a scripted server on loopback,
and scan the workspace. Beside that stands a working round of ours, which the peer has no match for: one more call
writes a file, which is snapshotted, and a check runs in the sandbox. Round 250 is compared with round 25 on those.
"""

import json
import re
import statistics
import subprocess
from functools import partial
from itertools import pairwise

from tests.benchmarks.bench import Row, fill, ms, peer, scratch_desk
from tests.support.model_server import Say
from tests.support.runs import write
from workbench.core.config import Limits

SMALL, LARGE = 20, 20_000
_STAND_IN = """#!/bin/sh
read -r first
case "$first" in
    *"manager agent"*) say='Current task state:\\nbegun\\nTask contract:\\ngo on\\nNext: cli\\nTask: one more part' ;;
    *auditor*) say='Status: incomplete\\nIntegrity: clean\\nContract audit: aligned\\nAudit facts: none' ;;
    *) say=done ;;
esac
printf '{"type":"result","is_error":false,"result":"%s"}\\n' "$say"
"""


def script(seen, working=True):
    if seen.role == "manager":
        number = re.findall(r"This is round (\d+)", seen.opening)[-1]
        criteria = [{"text": f"Part {number} is in place", "check": "test -d part0"}]
        call = "assign", {"goal": f"Make part {number}", "criteria": criteria}
    elif seen.role == "executor":
        part = re.findall(r"Make part \d+", seen.opening)[-1]
        call = ("report", {"summary": "It is made."}) if seen.steps or not working else write("latest.txt", part)
    else:
        call = "verdict", {"criteria": [{"id": "c1", "met": True, "evidence": "The check passed."}]}
    return Say(calls=[call])


def ours(files, rounds, *, working):
    """Each round's seconds, and the bytes of its manager's prompt."""
    with scratch_desk() as desk:
        fill(desk.workspace, files)
        run = desk.start(partial(script, working=working), limits=Limits(max_rounds=rounds + 1))
        summary = run.wait()
        assert (summary.nodes_verified, summary.protection.level) == (rounds + 1, "sandbox"), summary.detail
        starts = [record.at for record in run.log.records(kinds=["round_started"])]
        prompts = [len(json.dumps(seen.body)) for seen in desk.seen("manager")]
        return [after - before for before, after in pairwise(starts)], prompts


def theirs(files, rounds):
    with scratch_desk() as desk:
        fill(desk.workspace, files)
        (tools := desk.root / "bin").mkdir()
        (tools / "claude").write_text(_STAND_IN)
        (tools / "claude").chmod(0o755)
        flags = ["--agent", "claude_code", "--no-dashboard", "--runs-root", desk.root / "lh"]
        subprocess.run(
            [peer("lh-harness"), "run", "--task", "Make the parts.", "--max-rounds", str(rounds + 1), *flags],
            cwd=desk.workspace,
            env={"PATH": f"{tools}:/usr/bin:/bin", "HOME": desk.environ["HOME"], "LANG": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        (log,) = (desk.root / "lh").glob("*/*/role_orchestration/events.jsonl")
        events = map(json.loads, log.read_text().splitlines())
        starts = [event["ts"] for event in events if event["event"] == "manager_round_start"]
        assert len(starts) == rounds + 1
        return [after - before for before, after in pairwise(starts)]


def usual(times):
    """The first round loads the SDK and builds the view, once for the run."""
    return statistics.mean(times[1:])


def against_the_peer(name, files, share, rounds):
    mine, tenth = (usual(ours(size, 20, working=False)[0]) for size in (files, files // 10))
    other, working = usual(theirs(files, rounds)), usual(ours(files, 20, working=True)[0])
    measured = f"{ms(mine)}, {mine / other:.2f} ×; a working round {ms(working)}, {working / other:.2f} ×"
    return Row(name, f"{share} × the peer", measured, mine <= share * other, ms(tenth), f"lh-harness {ms(other)}")


def measure():
    yield against_the_peer(f"Harness time per round, {SMALL} files", SMALL, 0.5, 20)
    yield against_the_peer(f"The same with {LARGE:,} files", LARGE, 0.1, 6)
    times, prompts = ours(SMALL, 255, working=True)
    early, late = (statistics.median(times[number - 6 : number + 5]) for number in (25, 250))
    growth = prompts[249] / prompts[24]
    yield Row(
        "Round 250 against round 25",
        "time 1.3 ×, manager's prompt 2 ×",
        f"{ms(late)}, {late / early:.2f} ×; prompt {prompts[249]:,} bytes, {growth:.2f} ×",
        late <= 1.3 * early and growth <= 2,
        f"{ms(early)}; {prompts[24]:,} bytes",
    )
