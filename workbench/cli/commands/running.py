"""Commands that start a run or wait for one."""

import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING

from workbench.cli import inputs
from workbench.cli.printing import print_summary
from workbench.cli.progress import Progress, counting
from workbench.cli.prompts import ask_person
from workbench.client import Run, RunSpec, Workbench
from workbench.client.lasting.agenda import key_warning
from workbench.client.starting.defaults import named_models, with_defaults
from workbench.core.commands import Resume
from workbench.core.summary import Summary
from workbench.core.text import one_line, printable
from workbench.store.locks import owner
from workbench.store.settings import PROJECT_FILE

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

_EXIT_CODES = {"verified": 0, "imported": 0, "claimed": 1, "failed": 1, "stopped": 1}
_WAITS = 3


def unbundled(path: str) -> str:
    from workbench.client.exchanging.bundles import open_bundle

    with counting("Opening") as progress, closing(open_bundle(Workbench().link, path, progress)) as opened:
        return opened.id


def run(arguments: Namespace) -> int:
    workbench = Workbench()
    spec = inputs.run_spec(arguments)
    if spec.defaults:
        found = workbench.effective(spec.workspace, named_models(spec))
        spec = _told(spec, found)
    if arguments.foreground:
        return _work_here(workbench.create(spec), arguments, 0)
    return _follow(workbench.start(spec), arguments, 0)


def _told(spec: RunSpec, found: "Effective") -> RunSpec:
    """A project's file never shapes a run in silence."""
    used = found.keys_from("project")
    notes = [f"{PROJECT_FILE} has defaults for {one_line(', '.join(used), 400)}."] if used else []
    for note in (*notes, *found.notes):
        print(f"workbench: {printable(note)}", file=sys.stderr)
    return with_defaults(spec, found)


def demo(arguments: Namespace) -> int:
    return _follow(Workbench().start_demo(), arguments, 0)


def wait(arguments: Namespace) -> int:
    found = Workbench().run(arguments.run)
    return _follow(found, arguments, found.log.last_seq())


def resume(arguments: Namespace) -> int:
    caps, found = inputs.caps(arguments), Workbench().run(arguments.run)
    seen = found.log.last_seq()
    if arguments.foreground and not found.state().ended and not owner(found.link.home.worker_lock(found.id)):
        return _work_here(found, arguments, seen, Resume(caps=caps))
    if not found.state().imported:  # which has ended, and takes no command
        found.resume(caps)
    return _follow(found, arguments, seen)


def step(arguments: Namespace) -> int:
    found = Workbench().run(arguments.run)
    seen = found.log.last_seq()
    found.debugger.step(arguments.stride or "into")
    return _follow(found, arguments, seen)


def follow_up(arguments: Namespace) -> int:
    text, caps, found = inputs.text_or_file(arguments.text), inputs.caps(arguments), Workbench().run(arguments.run)
    seen = found.log.last_seq()
    found.follow_up(text, caps)
    arguments.detach = not arguments.wait
    return _follow(found, arguments, seen)


def _follow(followed: Run, arguments: Namespace, seen: int) -> int:
    if getattr(arguments, "detach", False):
        print_summary(followed.summary(), arguments.json)
        return 0
    try:
        while True:
            with Progress(followed, seen, quiet=arguments.json) as progress:
                summary = followed.wait(on_poll=progress.update)
            seen = summary.last_seq
            if summary.status == "sleeping" and (warning := key_warning(followed)):
                print(f"workbench: {warning}", file=sys.stderr)
            if arguments.json or not ask_person(followed, summary):
                return _conclude(summary, arguments)
    except KeyboardInterrupt:
        print(f"\nThe run goes on. `workbench wait {followed.id}` follows it; `stop` ends it.", file=sys.stderr)
        raise


def _work_here(served: Run, arguments: Namespace, seen: int, first: Resume | None = None) -> int:
    import asyncio
    import threading

    from workbench.client.setup.variables import offer_variables
    from workbench.service.worker import work

    offer_variables(served.link, served.state().config)
    done = threading.Event()

    def show() -> None:
        with Progress(served, seen, quiet=arguments.json) as progress:
            while not done.wait(0.1):
                progress.update(served.summary())
            progress.update(served.summary())

    with ThreadPoolExecutor(1) as threads:
        shown = threads.submit(show)
        try:
            asyncio.run(work(served.link.home, served.id, served.link.keys, supervised=False, first=first))
        finally:
            done.set()
        shown.result()
    return _conclude(served.summary(), arguments)


def _conclude(summary: Summary, arguments: Namespace) -> int:
    print_summary(summary, arguments.json)
    return _EXIT_CODES.get(summary.status, _WAITS)
