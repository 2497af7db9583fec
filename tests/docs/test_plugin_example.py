import subprocess
import sys

from tests.docs.manual import file_example
from tests.support.runs import Round, Script, write


def test_the_manuals_plugin_installs_and_works_from_outside_the_checkout(desk):
    source, site = desk.root / "words", desk.root / "site"
    source.mkdir()
    for name in ("pyproject.toml", "workbench_words.py"):
        (source / name).write_text(file_example(name).text)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True, capture_output=True
    )
    desk.cold()
    desk.environ["PYTHONPATH"] = str(site)

    steps = [
        ("count_words", {"text": "one two three"}),
        write("abstract.md", "Lorem ipsum"),
        write("abstract.md", "Real."),
    ]
    flags = desk.flags(Script(Round(steps)))
    assert (
        desk.cli_json("run", "Go.", *flags, "--check", "verify:short abstract.md", "--foreground")["status"]
        == "verified"
    )
    told = desk.seen("executor")[-1].text
    assert "3 words" in told and "Write real text." in told
