"""A client's own short task on a run's files, such as a bisection."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from workbench.client.processes.link import Link
from workbench.store.home import ERRAND, make_private_folder
from workbench.store.locks import own
from workbench.store.objects import ObjectStore
from workbench.workspace.copying.removal import remove_tree


@contextmanager
def errand(link: Link, like: str | None = None) -> Iterator[tuple[str, ObjectStore]]:
    """Its id, and a store whose new objects last as long as it does. `like`: a run in the same folder."""
    link.control.require_usable()
    home, name = link.home, ERRAND + secrets.token_hex(4)
    objects = ObjectStore(home.objects)
    for folder in (home.run(name).parent, home.run(name), home.scratch(name)):
        make_private_folder(folder)
    try:
        if like:
            with suppress(OSError):  # it only saves reading every file again
                shutil.copy(home.stat_cache(like), home.stat_cache(name))
        with own(home.worker_lock(name)):
            yield name, objects
    finally:
        objects.leases.release()
        remove_tree(home.run(name))
