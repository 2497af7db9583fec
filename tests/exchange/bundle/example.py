"""One verified run with secrets and many powers, as a bundle. Its machine is gone."""

import asyncio
import shutil
import subprocess
from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace

from tests.exchange.bundle.making import PASSWORD, TOKEN
from tests.support.runs import KEY, Desk, Round, Script, shell, write
from workbench.client.exchanging.bundles import write_bundle
from workbench.core.policy.rules import Rule


@cache
def example(base):
    (root := base / "example-bundle").mkdir()
    (root / "machine").mkdir()
    with ExitStack() as stack:
        desk = Desk(root / "machine", stack)
        desk.environ["ONLY_THERE"] = desk.workbench.link.environ["ONLY_THERE"] = "a habit of that machine"
        folder = desk.workspace
        (folder / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
        (folder / ".env.example").write_text("DB_PASSWORD=\n")
        (folder / "settings.py").write_text(f"key = {KEY!r}\npassword=ask_for_it()\n")
        (folder / "wide.txt").write_text(f"key {KEY}", encoding="utf-16")
        (folder / "cache.bin").write_bytes(b"\0\1\2" + KEY.encode())
        (folder / "node_modules").mkdir()
        (folder / "link").symlink_to(folder / "settings.py")
        subprocess.run(["git", "init", "-q", "--template=", folder], check=True, env=desk.environ)
        subprocess.run(["git", "-C", folder, "config", "alias.hello", "!echo hello"], check=True, env=desk.environ)
        (folder / ".git/hooks").mkdir()
        (folder / ".git/hooks/pre-commit").write_text("#!/bin/sh\n")
        script = Script(
            Round([shell("cat .env; seq 20000"), write("a.txt", f"first {TOKEN}\n")], check="test -f a.txt"),
            Round([shell("echo MORE=1 >> .env"), write("b.txt", "marmalade\n")], check="test -f b.txt"),
        )
        rules = [Rule(effect="allow", pattern="curl *"), Rule(effect="deny", pattern="rm *")]
        loop = asyncio.new_event_loop()
        stack.callback(loop.close)
        run = loop.run_until_complete(
            desk.play(script, sandbox=False, plugins={"secrets": False}, rules=rules, checks=["test -f b.txt"])
        )
        assert run.summary().status == "verified", run.summary().detail
        notes = write_bundle(run, root / "run.workbench")
        facts = SimpleNamespace(path=root / "run.workbench", notes=notes, summary=run.summary(), folder=folder)
        facts.url = run.state().config.models.executor.base_url
        run.close()
    shutil.rmtree(root / "machine")
    return facts
