"""The browser plugin. `-m browser` needs Chromium and npx, which fetches Playwright MCP."""

import http.client
import io
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image
from workbench_plugins.browser.pages import Pages

from tests.support.rig import put
from tests.support.runs import Round, Script, events, write
from tests.tools.equipment.helpers import replays, results
from workbench.core.config import Limits
from workbench.store.settings import change_setting

PAGE = """<!doctype html><title>Lamp</title><body style="background: red">
<button onclick="document.body.style.background = 'lime'; localStorage.lit = 'yes'">Light</button>"""
ON = {"browser": True}
STAND_IN = """
import json, runpy, sys
sys.argv[1:] = ["pids", "0"]
source = open(SERVER).read().split("note(os.getpid())")
exec(source[0])
TOOLS = dict.fromkeys(["browser_" + n for n in "navigate click take_screenshot run_code_unsafe".split()], "A tool.")
picture = call("picture", {})["content"][:1]
def call(name, arguments):
    page = f"### Page\\n- Page URL: {arguments['url']}" if "url" in arguments else json.dumps(arguments)
    return {"content": picture if "screenshot" in name else [{"type": "text", "text": page}]}
exec(source[1])
"""


def browser(tool, **arguments):
    return f"mcp__browser__{tool}", arguments


@pytest.mark.browser
async def test_real_chromium_checks_a_page_and_the_auditors_screenshot_is_in_the_verdict(desk):
    npm = {name: value for name, value in os.environ.items() if name.lower().startswith("npm_config")}
    usual = {"npm_config_userconfig": str(Path.home() / ".npmrc"), "npm_config_cache": str(Path.home() / ".npm")}
    desk.workbench.link.environ |= {**usual, **npm, "PATH": os.environ["PATH"]}
    assert shutil.which("npx"), "this test needs Node.js"
    opening, click = browser("navigate", url="lamp.html"), browser("click", target="button")
    stored = browser("evaluate", function="() => localStorage.lit ?? 'dark'")
    script = Script(Round([write("lamp.html", PAGE), opening, click, stored]))
    script.rounds[0].looks = [opening, stored, click, browser("take_screenshot", filename=f"{desk.workspace}/x.png")]
    script.closing = Round(looks=[opening, stored])
    run = await desk.play(script, "anthropic", plugins=ON, limits=Limits(max_rounds=2))

    assert not events(run, "turn_started")[1].problems
    assert run.summary().status == "verified" and replays(run)
    done, looks = results(run), results(run, "auditor")
    assert {each.outcome for each in (*done, *looks)} == {"ok"}, [each.text for each in (*done, *looks)]
    assert 'button "Light" [ref=' in done[1].text and '"yes"' in done[3].text
    assert '"dark"' in looks[1].text and '"dark"' in looks[5].text
    (shot,) = events(run, "verdict_reached")[0].verdict.screenshots
    assert shot.caption.endswith("/lamp.html")
    assert Image.open(io.BytesIO(run.objects.get(shot.image.ref))).convert("RGB").getpixel((600, 400)) == (0, 255, 0)
    assert '"type": "image"' in desk.seen("auditor")[4].text
    assert os.listdir(desk.workspace) == ["lamp.html"] and not psutil.Process().children(recursive=True)


async def test_with_a_stand_in_for_playwright_each_role_gets_only_what_is_safe_for_it(desk):
    server = repr(str(Path(__file__).with_name("sums_server.py")))
    command = [sys.executable, "-IS", str(put(desk.root / "stand_in.py", STAND_IN.replace("SERVER", server)))]
    change_setting(desk.home, ("plugins", "browser"), {"command": command, "executable": "true"})
    click, far = browser("click", target="e1", filename="x"), browser("navigate", url="https://far.invalid/")
    steps = [write("a.html"), far, click, browser("navigate", url=f"file://{desk.root}/stand_in.py")]
    looks = [far, click, browser("navigate", url="a.html#top"), click, browser("take_screenshot")]
    run = await desk.play(Script(Round(steps, looks=looks)), plugins=ON)

    assert [each.outcome for each in results(run)] == ["ok", "ok", "ok", "invalid"]
    assert results(run)[2].text.endswith('{"target": "e1"}') and "unsafe" not in desk.seen("executor")[0].text
    assert [each.outcome for each in results(run, "auditor")[:5]] == ["ok", "denied", "ok", "ok", "ok"]
    (shot,) = events(run, "verdict_reached")[0].verdict.screenshots
    assert shot.caption.endswith("/a.html#top") and os.listdir(desk.workspace) == ["a.html"]
    assert events(run, "turn_started")[1].tools["mcp__browser__click"], "under `guarded` a click asks"

    offline = await desk.play(Script(Round()), plugins=ON, network=False)
    assert "network off" in events(offline, "turn_started")[1].problems[0]


def test_the_workspace_is_served_to_the_browser_alone_without_hidden_files_or_links_out(tmp_path):
    workspace = put(tmp_path / "work/a b.html", "PAGE").parent
    put(workspace / ".env")
    put(workspace / "site/other.txt")
    for link in ("out.html", "site/index.html"):
        (workspace / link).symlink_to(put(tmp_path / "private"))
    pages = Pages(workspace)
    url = urlsplit(pages.address("a b.html"))

    def get(path, host=url.netloc):
        connection = http.client.HTTPConnection("127.0.0.1", url.port)
        connection.request("GET", path, headers={"Host": host})
        with connection.getresponse() as response:
            return response.read() if response.status == 200 else response.status

    try:
        assert (get(url.path), get(url.path, "localhost")) == (b"PAGE", 403)
        assert {get(path) for path in ("/.env", "/out.html", "/site/", "/../private")} == {404}
    finally:
        pages.close()
