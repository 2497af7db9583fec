import asyncio
import re

import pytest

from tests.support.rig import KEY, MACHINES, put, until
from workbench.core.config import Limits
from workbench.core.messages import ToolCall
from workbench.workspace.running.output import STORED_BYTES

everywhere = pytest.mark.parametrize("machine", MACHINES)


@everywhere
async def test_a_command_runs_in_the_workspace_and_reports_its_exit_code(rig):
    result = await rig.shell("pwd; echo oops >&2; echo made > made.txt; exit 3")
    assert (result.outcome, result.exit_code) == ("error", 3)
    assert result.text == f"{rig.workspace}\noops\n[Exit code 3]"
    assert (rig.workspace / "made.txt").read_text() == "made\n"
    assert await rig.says("true") == "[Exit code 0, no output]"


@everywhere
async def test_commands_get_the_recorded_variables_and_none_of_the_workers(rig, monkeypatch):
    monkeypatch.setenv("ONLY_IN_WORKER", "1")
    rig.environment |= {"RECORDED": "a b\nc", "SLIPPED_IN": f"x{KEY}"}
    assert await rig.says('echo "$RECORDED|$ONLY_IN_WORKER|$SLIPPED_IN|"') == "a b\nc|||"


@everywhere
async def test_a_timeout_ends_children_that_hide_or_ignore_signals(rig):
    hiding = f"trap '' TERM; (env -i setsid {rig.nap} &); nohup {rig.nap} >/dev/null 2>&1 & echo begun; {rig.nap}"
    result = await rig.shell(hiding, timeout=1)
    assert (result.outcome, result.exit_code) == ("timeout", None)
    assert "Timed out after 1 s" in result.text
    assert rig.nappers() == []


@everywhere
async def test_cancelling_a_call_ends_its_whole_tree(rig):
    call = asyncio.create_task(rig.shell(f"(env -i setsid {rig.nap} &); {rig.nap}"))
    await until(lambda: len(rig.nappers()) == 2)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert rig.nappers() == []


@everywhere
async def test_a_child_that_holds_the_pipe_is_ended_and_the_model_is_told(rig):
    text = await rig.says(f"setsid {rig.nap} & echo done")
    assert text.startswith("done\n[Ended 1 background job") and "start_process" in text
    assert rig.nappers() == []


async def test_the_runs_limit_is_the_default_timeout(rig):
    await rig.open(limits=Limits(command_seconds=0.2))
    assert "Timed out after 0.2 s" in (await rig.shell(rig.nap, timeout=0)).text


@pytest.mark.parametrize("machine", ["overlays", "sandbox off"])
async def test_input_pagers_and_editors_hold_nothing_up(rig):
    rig.environment |= {"PAGER": "less", "EDITOR": "vi"}
    put(rig.workspace / "a.txt", "a\n")
    text = await rig.says("cat; read -r x || echo no input; $EDITOR a.txt; $PAGER a.txt; read -r y </dev/tty || true")
    assert text.startswith("no input\na\n")


async def test_a_flood_is_stored_up_to_the_cap_and_shown_as_head_and_tail(rig):
    result = await rig.shell("echo first; yes 0123456789 | head -c 50000000; echo; echo last")
    assert result.text.startswith("first\n") and result.text.endswith("\nlast")
    assert 12_000 <= len(result.text) < 12_200
    stored = rig.objects.get(result.output_ref).decode()
    assert STORED_BYTES <= len(stored) < STORED_BYTES + 200
    assert f"{50_000_012 - STORED_BYTES:,} bytes not kept" in stored


async def test_read_output_goes_on_where_the_excerpt_stops_even_after_a_restart(rig):
    result = await rig.shell("seq 10000")
    name, offset = re.search(r'read_output\(id="(\w+)", offset=(\d+)\)', result.text).groups()
    await rig.place.close()
    await rig.open()
    page = await rig.call("read_output", id=name, offset=int(offset))
    whole = "".join(f"{n}\n" for n in range(1, 10001))
    assert page.text == f"{whole[4000:16000]}\n[Characters 4000 to 16000 of {len(whole)}. Go on with offset=16000.]"
    assert (await rig.call("read_output", id=name, offset=len(whole))).outcome == "invalid"
    assert (await rig.call("read_output", id=rig.objects.put(b"of another run"))).outcome == "invalid"


async def test_binary_output_and_escapes_are_harmless(rig):
    assert await rig.says(r"printf 'a\xff\0b \033[31mred\033[0m \033]0;title\007é'") == "a\ufffd\ufffdb red é"


async def test_a_key_reaches_neither_the_model_nor_the_store(rig):
    put(rig.workspace / ".env", f"{KEY}\n")
    result = await rig.shell(
        "fold -w1 .env | while read -r c; do printf %s $c; done; seq 9000; grep --color=always 345 .env"
    )
    assert result.text.count("[key hidden]") == 2
    assert KEY[:12] not in result.text + rig.objects.get(result.output_ref).decode()


@pytest.mark.parametrize("machine", ["overlays", "sandbox off"])
async def test_a_command_too_long_for_an_argument_runs(rig):
    assert await rig.says(f"wc -c <<'END'\n{'é' * 90_000}\nEND") == "180001"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"cmd": "ls"}, "`command` is missing\nCall it as shell(command: string, timeout?: number)."),
        ({"command": "ls", "timeout": "soon"}, "`timeout`: Input should be a valid number"),
        ({"command": "echo a\0b"}, "NUL"),
        ({"command": " "}, "empty"),
    ],
)
async def test_a_wrong_call_is_invalid_and_says_how_to_mend_it(rig, arguments, advice):
    result = await rig.call("shell", **arguments)
    assert result.outcome == "invalid" and advice in result.text


async def test_each_role_has_only_its_own_tools(rig):
    view = await rig.view()
    assert [spec.name for spec in rig.place.tools("auditor")] == [
        "shell",
        "read_file",
        "search",
        "read_output",
        "read_process",
    ]
    assert rig.place.tools("manager") == []
    assert (await rig.call("write_file", view, path="a", content="")).outcome == "invalid"
    broken = await rig.place.run_tool("executor", ToolCall(id="c", name="read_process", broken="{"), None)
    assert broken.outcome == "invalid"
