import shutil

from workbench.store.control import Control
from workbench.store.home import Home

STOP = '{"verb": "stop"}'


def test_a_worker_still_hears_a_stop_after_the_database_was_put_back_from_a_copy(tmp_path):
    home = Home(tmp_path)
    worker = Control(home)
    assert worker.next_command("run") is None
    shutil.copy(home.control, tmp_path / "copy")
    (tmp_path / "copy").replace(home.control)
    command = Control(home).send("run", STOP)
    assert worker.next_command("run") == worker.next_command("run") == (command, STOP)
