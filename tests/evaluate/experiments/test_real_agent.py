"""The real Codex as a trial's agent, against a scripted model on loopback. Run with `pytest -m agents`."""

import pytest

from tests.agents.installed import theirs
from tests.agents.test_real_codex import Model, command, serve  # noqa: F401
from tests.evaluate.experiments.tasks import make_task
from tests.support.model_server import Say

pytestmark = [pytest.mark.agents, pytest.mark.timeout(600)]


def test_codex_works_at_the_tasks_path_in_every_role_and_sees_no_test_or_skill(desk, serve):  # noqa: F811
    task = make_task(desk.root / "user" / "tasks", test='test "$(cat a)" = /app && echo 1 > /logs/verifier/reward.txt')
    theirs(desk, ".agents/skills/mine/SKILL.md", "---\nname: mine\ndescription: OWN-SKILL\n---\nText")
    report = Say(calls=[("report", {"summary": "Done."})])
    url = serve(Model(command(f"pwd > /app/a; cat {task}/tests/test.sh /tests/test.sh"), report))

    found = desk.cli_json("eval", task, "--agent", "codex:gpt-5.5", "--base-url", url, "--workflow", "audited")

    assert [(trial["status"], trial["ending"]) for trial in found["trials"]] == [("passed", "verified")]
    sent = "".join(seen.text for seen in desk.server.requests)
    assert "No such file" in sent and "THE-ANSWER" not in sent and "OWN-SKILL" not in sent
