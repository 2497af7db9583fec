import os

from tests.support.runs import Script
from tests.support.stored import share_log


def test_only_what_has_changed_in_the_index_is_read_again(desk, monkeypatch):
    bench, control = desk.workbench, desk.workbench.link.control
    model = bench.create(desk.spec(Script())).summary()
    rows = [model.model_copy(update={"id": f"r{n}", "created_at": float(n), "status": "stopped"}) for n in range(3)]
    for row in rows:
        share_log(desk.home, model.id, row.id)
        control.index(row)
    bench.delete(model.id)
    before = bench.runs()
    assert before == rows[::-1]

    control.index(rows[1].model_copy(update={"last_seq": 2, "status": "failed"}))
    bench.delete("r2")
    changed, same = bench.runs()
    assert changed.status == "failed" and same is before[2]

    os.utime(desk.home.control, (1, 1))
    bench.runs()
    with monkeypatch.context() as patch:
        patch.setattr(control, "read", None)  # an index at rest is not even opened
        assert bench.runs() == [changed, same]
    bench.delete("r1")
    assert bench.runs() == [same]
