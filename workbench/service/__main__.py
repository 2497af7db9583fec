"""The entry of the background processes: `supervise`, `source NAME`, or `work RUN` with its keys on standard input."""

import asyncio
import logging
import sys

from workbench.core.errors import WorkbenchError
from workbench.store.home import Home


def main(words: list[str]) -> int:
    logging.basicConfig(format="%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s")
    home = Home.default()
    try:
        if words == ["supervise"]:
            from workbench.service.supervisor import supervise

            asyncio.run(supervise(home))
        elif words[0] == "source":
            from workbench.service.plugin_source import serve_source

            serve_source(home, words[1])
        else:
            from workbench.service.worker import work

            asyncio.run(work(home, words[1], {}, supervised=True))
    except WorkbenchError as error:
        print(error, file=sys.stderr)  # the service quotes the last line to the person
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
