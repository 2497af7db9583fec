"""The warm process behind `nursery.Forked`. It has one thread, so that forking it is safe."""

import gc
import importlib
import json
import os
import pkgutil
import runpy
import select
import socket
import sys
import traceback
from contextlib import suppress

from tests.support import nursery

WINDOWS_ONLY = (".fs.windows", ".fs.kernel", ".system.jobs", ".jobbed")


def warm_up():
    import anthropic
    import keyring  # noqa: F401
    import openai

    import workbench
    from workbench.core.frozen import Frozen
    from workbench.store import launch
    from workbench.tools.workplace import TOOLS

    for package in pkgutil.iter_modules(workbench.__path__, "workbench."):
        if package.ispkg and package.name != "workbench.ui":
            for module in pkgutil.walk_packages(importlib.import_module(package.name).__path__, f"{package.name}."):
                if not module.name.endswith((".__main__", ".harbor_agent", *WINDOWS_ONLY)):  # Harbor is an extra
                    importlib.import_module(module.name)
    where = {"api_key": "none", "base_url": "http://127.0.0.1"}
    sdk = openai.AsyncOpenAI(**where)
    for resource in (sdk.chat.completions, sdk.responses, anthropic.AsyncAnthropic(**where).messages):
        assert resource.with_streaming_response
    for lazy in ("anyio._backends._asyncio", "sqlalchemy.dialects.sqlite", "keyring.backends.fail", "encodings.idna"):
        importlib.import_module(lazy)
    models = [Frozen]
    for model in models:
        model.model_rebuild()
        models += model.__subclasses__()
    assert all(tool.spec for tool in TOOLS)
    launch.subprocess = nursery.FORKING
    gc.freeze()


def serve(line):
    """Returns in each child, with its streams and its orders."""
    children = {}
    while True:
        for ready in select.select([line, *children], [], [])[0]:
            if ready is line:
                message, files, *_ = socket.recv_fds(line, 1, 6)
                if not message:
                    os._exit(0)
                if (pid := os.fork()) == 0:
                    return files
                report = files.pop(4)
                children[os.pidfd_open(pid)], news = (pid, report), pid
            else:
                pid, report = children.pop(ready)
                files, news = [ready, report], os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with suppress(BrokenPipeError):
                os.write(report, b"%d\n" % news)
            for file in files:
                os.close(file)


def become(stdin, stdout, stderr, orders, _report, line):
    from workbench.engine import faults

    os.setsid()
    with open(orders) as file:
        orders = json.load(file)
    for number, stream in enumerate((stdin, stdout, stderr, line)):
        os.dup2(stream, number, inheritable=number < 3)
    os.closerange(4, 4096)
    nursery.line = socket.socket(fileno=3)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.chdir(orders["cwd"])
    os.environ.clear()
    os.environ.update(orders["env"])
    faults._DIE_AT = os.environ.get("WORKBENCH_DIE_AT")
    sys.argv = orders["argv"]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def main():
    warm_up()
    line = socket.socket(fileno=0)
    files, code = serve(line), 0
    line.detach()
    try:
        become(*files)
    except SystemExit as leaving:
        code = leaving.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)  # taking the interpreter apart would copy most of its pages


if __name__ == "__main__":
    main()
