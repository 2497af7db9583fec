from tests.support.runs import KEY, Script
from workbench.client import Workbench
from workbench.store.home import Home


def test_a_home_too_long_for_a_socket_address_still_gets_its_keys_and_runs(desk):
    desk.home = Home(desk.root.joinpath(*["a long näme, with ? and #" * 4] * 3))
    desk.environ["WORKBENCH_HOME"] = str(desk.home.root)
    desk.workbench = Workbench(desk.home, desk.environ)
    spec = desk.spec(Script())
    desk.server.key = KEY

    assert desk.workbench.start(spec).wait().status == "verified"
