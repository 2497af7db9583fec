import json
import socket
import threading

import pytest

from tests.support.runs import KEY, Script
from tests.tools.equipment.helpers import living, mcp_file, started, sums
from workbench.cli.main import main
from workbench.client.doctor import Check, examine
from workbench.client.setup.providers import Providers
from workbench.store.settings import change_setting


@pytest.fixture
def doctor(desk, stand_in, monkeypatch, capsys):
    def run(*flags):
        for name, value in desk.environ.items():
            monkeypatch.setenv(name, value)
        return main(["doctor", *map(str, flags)]), capsys.readouterr().out

    return run


@pytest.fixture
def silent():
    """An address of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def test_each_problem_comes_with_its_mend_and_no_model_is_called(desk, doctor, stand_in, silent):
    stand_in("sound", "echo 1.2")
    stand_in("shy", "echo 3.4; echo 'Not logged in.' >&2")
    stand_in("broken", "echo 'No libnode.' >&2")
    stand_in("elsewhere")
    local, locked = (desk.serve(Script(), key=key).base_url("openai-chat") for key in (None, KEY))
    desk.environ["WORKBENCH_LOCAL_SERVERS"] = f"Up={local},Down={silent},Locked={locked},Other={local}/other"
    Providers(desk.workbench).set_base_url("anthropic", silent.removesuffix("/v1"))
    change_setting(desk.home, ("plugins", "gone", "enabled"), True)
    mcp_file(desk.home.mcp_servers, sums=sums(desk), lost={"command": str(desk.root / "no-such-server")})
    mcp_file(desk.workspace / ".mcp.json", theirs=sums(desk))

    code, printed = doctor("--json", "--project", desk.workspace)

    report = json.loads(printed)
    found = {each["name"]: each for each in report["findings"]}
    expected = {
        "ok": ["Settings file", "OpenAI", "Sound", "Up", "sums", "secrets"],
        "absent": ["Elsewhere", "Down", "Locked", "Other", "git"],  # Locked would have taken our key
        "warning": ["Shy", "theirs"],
        "problem": ["Broken", "anthropic", "lost", "gone"],
    }
    assert {
        status: [n for n in names if found[n]["status"] == status] for status, names in expected.items()
    } == expected
    assert (code, report["ok"]) == (1, False)
    assert all(found[name]["mend"] for name in (*expected["warning"], *expected["problem"], "Elsewhere"))
    assert "1.2" in found["Sound"]["detail"]
    assert "other-model" in found["Up"]["detail"]
    assert found["sums"]["detail"] == "9 tools, 5 read-only."
    assert (len(started(desk)), living(started(desk))) == (1, [])
    assert KEY not in printed
    assert [server.requests for server in desk.servers] == [[], []]


def test_what_is_merely_missing_is_no_failure_but_broken_settings_are(desk, doctor, stand_in):
    stand_in("elsewhere")
    del desk.environ["OPENAI_API_KEY"], desk.environ["ANTHROPIC_API_KEY"]
    code, printed = doctor()
    assert code == 0
    assert "Run `get elsewhere`." in printed
    assert "a run needs a key, an agent or a model server" in printed

    desk.home.settings.write_text("model = ")
    code, printed = doctor()
    assert code == 1
    assert "is not valid TOML" in printed
    assert "The other checks need a settings file" in printed


async def test_a_check_that_hangs_or_crashes_holds_up_no_other():
    release = threading.Event()
    checks = [
        Check("mcp", "waits", lambda check: [check.found("ok", str(release.wait(60)))]),
        Check("mcp", "hangs", lambda check: [check.found("ok", str(release.wait(60)))], 0.01, "Kick it."),
        Check("mcp", "crashes", lambda check: 1 / 0),
    ]
    found = {}
    async for check, (finding,) in examine(checks):
        found[check.name] = finding
        if len(found) == 2:
            release.set()
    assert (found["hangs"].status, found["hangs"].mend) == ("problem", "Kick it.")
    assert "ZeroDivisionError" in found["crashes"].detail
    assert (list(found)[-1], found["waits"].detail) == ("waits", "True")
