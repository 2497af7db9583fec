"""Commands that open the window. They import little, since the first paint waits for it."""

import os
import sys
from argparse import Namespace

from workbench.core.errors import BadInput
from workbench.store.home import Home
from workbench.ui import no_window
from workbench.ui.single import SCREENS, HandedOver, Wish, be_first


def window(arguments: Namespace, *, demo: bool = False) -> int:
    given = getattr(arguments, "run", None)
    bundle = given and not given.isalnum() and _is_bundle(given)
    run_id = _found(given) if given and not bundle else None
    if sys.platform == "linux" and not any(os.environ.get(name) for name in SCREENS):
        raise BadInput(f"There is no display to open the window on. {no_window.INSTEAD}")
    if bundle:
        from workbench.cli.commands.running import unbundled

        run_id = unbundled(arguments.run)
    try:
        with be_first(Home.default(), Wish(run_id, demo, os.environ.get("XDG_ACTIVATION_TOKEN", ""))) as listener:
            try:
                from workbench.ui.app import open_window
            except ImportError as error:
                raise BadInput(no_window.not_imported(error)) from error
            return open_window(run_id, demo=demo, listener=listener)
    except HandedOver:
        print("workbench: The window is already open, and has been brought forward.", file=sys.stderr)
        return 0


def demo(arguments: Namespace) -> int:
    if not arguments.headless and not arguments.json:
        return window(arguments, demo=True)
    from workbench.cli.commands import running

    return running.demo(arguments)


def _is_bundle(given: str) -> bool:
    from workbench.store.input_files import typed_path

    path = typed_path(given)
    return path.name.lower().endswith(".workbench") or os.path.isfile(path)


def _found(given: str) -> str:
    from workbench.client import Workbench

    return Workbench().run(given).id
