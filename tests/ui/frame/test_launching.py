import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.runs import Script, until
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.ui.preferences import Preferences
from workbench.ui.single import HandedOver, Wish, address, be_first

FRAME = """
import sys, workbench.cli.main, workbench.cli.commands.opening, workbench.ui.app as app
qt = app.QApplication([])
app.MainWindow().grab()
print(*sorted({"pydantic", "asyncio", "workbench.client"} & set(sys.modules)))
"""


def test_the_first_paint_waits_for_neither_the_client_nor_pydantic(desk):
    environ = desk.environ | {"QT_QPA_PLATFORM": "offscreen"}
    assert subprocess.check_output([sys.executable, "-c", FRAME], env=environ, text=True).split() == []


@pytest.mark.skipif(sys.platform != "linux", reason="xcb is Linux's")
def test_a_platform_that_qt_cannot_load_is_explained_and_not_a_crash(desk, tmp_path):
    (tmp_path / "libxcb-cursor.so.0").write_text("not a library")
    environ = desk.environ | {"QT_QPA_PLATFORM": "xcb", "LD_LIBRARY_PATH": str(tmp_path), "SHELL": "/bin/true"}
    done = subprocess.run([sys.executable, "-m", "workbench"], env=environ, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "lacks a system library" in done.stderr and "sudo apt install libegl1" in done.stderr


def test_a_stale_socket_in_a_long_home_is_replaced_by_a_private_one_that_takes_the_wish(tmp_path):
    home, wish = Home(tmp_path / ("é" * 100) / "a home"), Wish("abc")
    home.create()
    doorbell.listen(address(home)).close()

    def launch_again():
        with pytest.raises(HandedOver), be_first(home, wish):
            pass

    with be_first(home, Wish()) as listener, ThreadPoolExecutor(1) as threads:
        assert {stat.S_IMODE(file.stat().st_mode) for file in home.root.glob("window-*")} == {0o600}
        second = threads.submit(launch_again)
        with listener.accept()[0] as knock:
            assert doorbell.decode(knock.recv(1000))["run"] == "abc"
            knock.sendall(doorbell.encode({"granted": True}))
        second.result()
    assert not address(home).exists()


def test_a_window_that_does_not_answer_keeps_nobody_out(tmp_path, capsys):
    with be_first(Home(tmp_path), Wish()) as listener:
        listener.close()
        with be_first(Home(tmp_path), Wish(), patience=0.05) as second:
            assert second is None
    assert "does not answer" in capsys.readouterr().err


@pytest.mark.slow
def test_of_two_launches_at_once_one_stays_and_opens_the_run_bundle_and_demo_of_later_ones(desk, tmp_path):
    run, bundle = desk.workbench.create(desk.spec(Script())), tmp_path / "a run.workbench"
    environ = desk.environ | {"QT_QPA_PLATFORM": "offscreen", "SHELL": "/bin/true"}
    command, seen = [sys.executable, "-m", "workbench"], {None}
    subprocess.run([*command, "export", run.id, "-o", bundle], env=environ, check=True)
    both = [subprocess.Popen(command, env=environ) for _ in range(2)]
    try:
        until(lambda: any(process.poll() == 0 for process in both))
        for wish in (run.id, bundle, "demo"):
            subprocess.run([*command, wish], env=environ, check=True, timeout=60)
            until(lambda: Preferences.load(desk.home).run not in seen)
            seen.add(Preferences.load(desk.home).run)
        assert run.id in seen and len(seen) == 4
        assert sorted(process.poll() is None for process in both) == [False, True]
    finally:
        for process in both:
            process.terminate()
    assert [process.wait(30) for process in both] == [0, 0]
