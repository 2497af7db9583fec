"""Against a private bus and a stand-in program, never the machine's own."""

import shutil
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.support.runs import KEY, Script, ask, until
from tests.survival.processes import Barrier, alive, kill, service, worker

BUS = """<busconfig><listen>unix:path={}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"""


def set_environment(desk, **variables):
    desk.workbench.link.environ.update(
        {"WORKBENCH_KEEP_AWAKE": "1", "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={desk.root}/no-bus", **variables}
    )


def stand_in(desk, body):
    program = desk.root / "bin" / "systemd-inhibit"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    set_environment(desk, PATH=f"{program.parent}:{desk.environ['PATH']}")


@pytest.fixture
def desktop(desk):
    """The calls that a GNOME session manager gets."""
    jeepney = pytest.importorskip("jeepney.io.blocking")
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    from jeepney import HeaderFields, MessageType, message_bus, new_method_return

    def answer():
        with suppress(OSError):
            while call := connection.receive():
                if call.header.message_type == MessageType.method_call:
                    calls.append((call.header.fields[HeaderFields.member], call.body[-1]))
                    connection.send(new_method_return(call, "u", (7,)))

    (desk.root / "bus.conf").write_text(BUS.format(desk.root / "bus"))
    argv, calls = ["dbus-daemon", "--print-address", f"--config-file={desk.root}/bus.conf"], []
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            address = daemon.stdout.readline().strip()
            with jeepney.open_dbus_connection(address) as connection:
                connection.send_and_get_reply(message_bus.RequestName("org.gnome.SessionManager"))
                answering = threading.Thread(target=answer, daemon=True)
                answering.start()
                stand_in(desk, "exit 1")
                desk.workbench.link.environ["DBUS_SESSION_BUS_ADDRESS"] = address
                yield calls
                daemon.terminate()
                answering.join()
        finally:
            daemon.terminate()


def test_the_desktop_is_asked_not_to_sleep_while_a_run_works_and_not_while_it_waits(desk, desktop):
    inhibit, release = ("Inhibit", 4), ("Uninhibit", 7)  # the flag for suspending, and the cookie
    barrier = Barrier(Script(ask("Which?")), "manager")
    run = desk.start(barrier.script)
    barrier.reached()
    assert until(lambda: desktop) == [inhibit]

    barrier.lift()
    assert run.wait().reason == "question"
    until(lambda: desktop == [inhibit, release])
    assert run.summary().worker_pid is not None

    run.answer("This one.")
    until(lambda: desktop[:3] == [inhibit, release, inhibit])


def test_with_no_desktop_systemd_holds_the_lock_and_a_killed_worker_leaves_none(desk):
    noted = desk.root / "noted"
    stand_in(desk, f'(echo $$ "$@"; env) > {noted}.part; mv {noted}.part {noted}; shift 4; exec "$@"')
    barrier = Barrier(Script(), "manager")
    run = desk.start(barrier.script)
    barrier.reached()
    until(noted.exists)
    pid, what, *_ = noted.read_text().split()
    assert (what, alive(int(pid)), KEY in noted.read_text()) == ("--what=idle", True, False)

    kill(service(desk), worker(run))
    barrier.lift()
    until(lambda: not alive(int(pid)))


def test_a_dead_bus_and_an_inhibitor_that_hangs_do_not_hold_a_run_up(desk):
    stand_in(desk, f"touch {desk.root}/asked; while test -e {desk.root}/asked; do sleep 0.1; done")
    desk.workbench.link.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={desk.root}/no-bus"
    try:
        summary = desk.start(Script()).wait()
        assert (summary.status, summary.worker_pid, (desk.root / "asked").exists()) == ("verified", None, True)
    finally:
        (desk.root / "asked").unlink(missing_ok=True)
