import re
import tomllib
from pathlib import Path
from typing import get_args, get_origin

from pydantic import BaseModel

from workbench.store.settings import Settings
from workbench.store.settings.files import SettingsFile
from workbench.store.settings.keys import KEYS, RECORDS, only_for_user
from workbench.store.settings.models import SLOTS
from workbench.store.settings.template import template

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/settings.md").read_text(encoding="utf-8")


def fields(model, above=()):
    for name, field in model.model_fields.items():
        kind, path = field.annotation, (*above, name)
        if get_origin(kind) is dict:
            kind, path = get_args(kind)[1], (*path, "*")
        elif get_origin(kind) is tuple:
            kind = get_args(kind)[0]
        yield from fields(kind, path) if isinstance(kind, type) and issubclass(kind, BaseModel) else [path]


def test_every_key_of_the_models_is_explained():
    assert {key.path for key in KEYS} == {path for path in fields(Settings) if path[0] not in RECORDS}


def test_the_page_has_every_key_and_every_variable():
    names = {key.name.replace("*", "NAME") for key in KEYS if key.path[0] not in SLOTS} | {*SLOTS, *RECORDS}
    assert {name for name in names if f"`{name}`" not in PAGE} == set()

    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "workbench").rglob("*.py"))
    variables = {name for text in sources for name in re.findall(r"WORKBENCH_[A-Z][A-Z_]+", text)}
    assert {name for name in variables if name not in PAGE} == set()


def test_the_page_s_examples_load():
    examples = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) >= 2 and all(SettingsFile(Path("example"), text).written for text in examples)


def test_the_file_of_init_sets_nothing_and_has_a_working_example_of_every_key():
    for project in (False, True):
        text = template(project=project)
        assert tomllib.loads(text) == {}
        live, found = re.sub("(?m)^# ", "", text), set()
        for rival in ("model", "agent"):
            file = SettingsFile(Path("example"), re.sub(rf"(?m)^(\w+\.)?{rival} = .*", "", live))
            found |= {(path[0], "*", *path[2:]) if len(path) == 3 else path for path in file.written}
            found |= {("hooks", name) for hook in file.written.get(("hooks",), ()) for name in hook}
        assert found - {("hooks",)} == {key.path for key in KEYS if not (project and only_for_user(key.path))}
