"""The entry of the background processes: `supervise`, `source NAME`, or `work RUN` with its keys on standard input."""

import asyncio
import sys

from workbench.diagnostics.background import run_logged
from workbench.store.home import Home

_NAMES = {"supervise": "service", "source": "source", "work": "worker"}


def main(words: list[str]) -> int:
    home = Home.default()
    keys: dict[str, str] = {}  # a worker adds those that it is handed

    def serve() -> None:
        if words == ["supervise"]:
            from workbench.service.supervisor import supervise

            asyncio.run(supervise(home))
        elif words[0] == "source":
            from workbench.service.plugin_source import serve_source

            serve_source(home, words[1])
        else:
            from workbench.service.worker import work

            asyncio.run(work(home, words[1], keys, supervised=True))

    return run_logged(home, " ".join([_NAMES[words[0]], *words[1:]]), serve, keys.values)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
