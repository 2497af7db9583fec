import os

from tests.support.runs import Script


def test_only_what_has_changed_in_the_index_is_read_again(desk, monkeypatch):
    bench, control = desk.workbench, desk.workbench.link.control
    model = bench.create(desk.spec(Script())).summary()
    control.forget(model.id)
    rows = [model.model_copy(update={"id": f"r{n}", "created_at": float(n), "status": "stopped"}) for n in range(3)]
    for row in rows:
        control.index(row)
    before = bench.runs()
    assert before == rows[::-1]

    control.index(rows[1].model_copy(update={"last_seq": 2, "status": "failed"}))
    control.forget("r2")
    changed, same = bench.runs()
    assert changed.status == "failed" and same is before[2]

    os.utime(desk.home.control, (1, 1))
    bench.runs()
    with monkeypatch.context() as patch:
        patch.setattr(control, "read", None)  # an index at rest is not even opened
        assert bench.runs() == [changed, same]
    control.forget("r1")
    assert bench.runs() == [same]
