import zipfile

from workbench.evaluate.harbor.wheel import build_wheel


def test_the_wheel_for_a_trial_has_the_worker_but_no_qt_and_no_tasks_answers(tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path)) as wheel:
        names = wheel.namelist()
        about = wheel.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert "workbench/service/worker.py" in names
    assert "workbench_resources/themes/light.toml" in names  # for the HTML report
    assert any(name.startswith("workbench_resources/prompts/") for name in names)
    assert not [name for name in names if name.startswith(("workbench/ui/", "workbench_resources/tasks/"))]
    assert "Requires-Dist: anthropic==" in about and "PySide6" not in about and "pytest" not in about
