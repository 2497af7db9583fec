"""Makes the fixture `job/` with the real Harbor and a scripted model. WORKBENCH_TEST_HARBOR_PYTHON must be set.

python -m tests.evaluate.harbor.make_job
"""

import json
import re
import shutil
import tempfile
from pathlib import Path

from tests.evaluate.harbor.real_jobs import AGENT, Job, playing, solve, variant
from tests.support.model_server import ModelServer

FIXTURE = Path(__file__).with_name("job")
_KEPT = ("config.json", "result.json", "trajectory.json", "test-stdout.txt")


def main(folder):
    variant(folder / "tasks", "solved")
    variant(folder / "tasks", "lies")
    variant(folder / "tasks", "ungraded", test="true")
    with ModelServer(playing({"solved": [solve()]})) as server:
        ours = {"name": AGENT, "model_name": "openai/scripted", "base_url": server.base_url("openai")}
        agents = [{**ours, "kwargs": {"workflow": "linear", "price": "3,15"}}, {"name": "oracle"}]
        (folder / "job.json").write_text(json.dumps({"agents": agents, "datasets": [{"path": "tasks"}]}))
        job = Job(folder, "job", "--config", "job.json")
    shutil.rmtree(FIXTURE, ignore_errors=True)
    for file in job.folder.rglob("*"):
        if file.name in _KEPT and (text := file.read_text().replace(str(folder), "/harbor")):
            if file.suffix == ".json":
                text = re.sub(
                    r'("exception_traceback": )"(?:[^"\\]|\\.)*"', r'\1""', text
                )  # it names the machine's files
                text = json.dumps(json.loads(text)) + "\n"
            (copy := FIXTURE / file.relative_to(job.folder)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
