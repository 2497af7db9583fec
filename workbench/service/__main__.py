"""The entry of the background processes: `supervise`, or `work RUN` with its keys on standard input."""

import asyncio
import logging
import sys

from workbench.store import doorbell
from workbench.store.home import Home


def main(words: list[str]) -> int:
    logging.basicConfig(format="%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s")
    home = Home.default()
    if words == ["supervise"]:
        from workbench.service.supervisor import supervise

        asyncio.run(supervise(home))
        return 0
    from workbench.service.worker import work

    keys = doorbell.keys_in(doorbell.decode(sys.stdin.buffer.readline()))
    asyncio.run(work(home, words[1], keys, supervised=True))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
