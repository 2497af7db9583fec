"""A client's own short task on a run's files, such as a bisection."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from workbench.store.home import ERRAND, Home
from workbench.store.locks import own
from workbench.store.objects import ObjectStore
from workbench.workspace.copying.removal import remove_tree


@contextmanager
def errand(home: Home, like: str | None = None) -> Iterator[tuple[str, ObjectStore]]:
    """Its id, and a store whose new objects last as long as it does. `like`: a run in the same folder."""
    name, objects = ERRAND + secrets.token_hex(4), ObjectStore(home.objects)
    home.scratch(name).mkdir(mode=0o700, parents=True)
    try:
        if like:
            with suppress(OSError):  # it only saves reading every file again
                shutil.copyfile(home.stat_cache(like), home.stat_cache(name))
        with own(home.worker_lock(name)):
            yield name, objects
    finally:
        objects.leases.release()
        remove_tree(home.run(name))
