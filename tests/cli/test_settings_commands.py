import json
from dataclasses import replace

import pytest

from tests.support.runs import Round, Script, write
from workbench.cli import inputs
from workbench.cli.main import main
from workbench.cli.parser import parse
from workbench.client import ModelSpec, RunSpec
from workbench.client.workbench import SettingLeftOut
from workbench.core.agenda import Standing
from workbench.core.config import TrialOf
from workbench.core.errors import BadInput
from workbench.core.money import NANO


@pytest.fixture
def here(desk, monkeypatch):
    for name in ("HOME", "WORKBENCH_HOME", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, desk.environ[name])
    monkeypatch.chdir(desk.workspace)
    desk.home.create()
    desk.file = desk.workspace / ".workbench.toml"
    return desk


@pytest.fixture
def settings(here, capsys):
    def settings(*words):
        capsys.readouterr()
        assert main(["settings", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return settings


def test_init_writes_each_file_once_and_a_set_key_stands_by_its_explanation(here, settings, capsys):
    assert main(["init"]) == main(["init", "--project"]) == 0
    before = here.home.settings.read_text()
    settings("set", "max-usd", "$2")
    assert main(["init"]) == main(["init", "."]) == 2 and "exists" in capsys.readouterr().err

    assert here.home.settings.read_text() == before.replace('# max_usd = "$5"\n', '# max_usd = "$5"\nmax_usd = "$2"\n')
    assert here.home.settings.stat().st_mode & 0o777 == 0o600 and "hooks" not in here.file.read_text()
    assert settings("unset", "max_usd")["value"] is None and here.home.settings.read_text() == before


def test_each_value_is_shown_with_where_it_comes_from(here, settings, monkeypatch, capsys):
    settings("set", "max_rounds", "7")
    settings("set", "plugins.webhook.url", "http://localhost:1/SECRET")
    settings("set", "max_time", "90m", "--project", ".")
    monkeypatch.setenv("WORKBENCH_AUTONOMY", "Ask")
    assert settings("set", "autonomy", "full")["where"] == "WORKBENCH_AUTONOMY"

    shown = settings()["settings"]
    assert shown["max_rounds"] == {"value": 7, "source": "user", "where": f"{here.home.settings}, line 1"}
    assert (shown["max_time"]["value"], shown["max_time"]["source"]) == (5400, "project")
    assert main(["settings"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "max_time 90m project (.workbench.toml, line 1)" in printed and "SECRET" not in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["set", "max_round", "3"], "Did you mean `max_rounds`?"),
        (["get", "modle"], "Did you mean `model`?"),
        (["unset", "modle"], "Did you mean `model`?"),
        (["set", "max_usd", "five"], "not an amount"),
        (["set", "model", "a", "b"], "one value"),
        (["set", "daily_usd", "5", "--project", "."], "only your own file"),
        (["set", "auditor", "openai:a"], "such as `auditor.model`"),
        (["set", "model", "openai:\udcff"], "not text"),
        (["trust"], "There is no"),
    ],
)
def test_a_refused_change_writes_nothing(here, capsys, words, cause):
    assert main(["settings", *words]) == 2 and cause in capsys.readouterr().err
    assert not here.home.settings.exists() and not here.file.exists()


def test_trust_covers_the_values_that_were_there_and_those_that_the_person_sets(here, settings):
    here.file.write_text('checks = ["a"]\nautonomy = "full"\n')
    assert [each["key"] for each in settings("trust")["trusted"]] == ["autonomy", "checks"]
    here.file.write_text('checks = ["a", "b"]\nautonomy = "full"\nsandbox = false\n')
    settings("set", "--project", ".", "base_url", "http://localhost:1")

    shown = settings()
    values = [shown["settings"][key]["value"] for key in ("checks", "autonomy", "sandbox", "base_url")]
    assert values == [["a"], "full", True, "http://localhost:1"]
    assert [each["value"] for each in shown["untrusted"]] == [["b"], False]
    here.file.write_text('autonomy = "full"\n')
    assert "no longer has the trusted check `a`" in settings()["notes"][0]
    settings("distrust")
    assert settings("get", "autonomy")["value"] == "guarded"


def test_a_table_that_is_unset_takes_its_trust_with_it(here, settings):
    settings("set", "prices.openai:a.1", "1,2", "--project", ".")
    text = here.file.read_text()
    assert settings()["untrusted"] == []
    settings("unset", "prices.openai:a.1", "--project", ".")
    here.file.write_text(text)
    assert len(settings()["untrusted"]) == 3


def test_flags_and_scripts_get_the_same_defaults_and_win_over_them(here):
    here.home.settings.write_text('model = "openai:a"\nprice = "1,2"\nmax_usd = 5\nmax_time = "2h"\nchecks = ["a"]')
    here.file.write_text('max_rounds = 40\nautonomy = "ask"\nconstraints = ["Be brief."]\ncapture = ["target"]')

    def config(*flags):
        return here.workbench.check(inputs.run_spec(parse(["run", "Go.", "--workspace", ".", *flags])))[0]

    usual, spec = config(), RunSpec("Go.", here.workspace)
    assert usual == here.workbench.check(spec)[0]
    assert (usual.limits.max_rounds, usual.limits.max_nano_usd, usual.autonomy) == (40, 5 * NANO, "ask")
    assert (usual.models.auditor.price.output, usual.constraints) == (2, ("Be brief.",))
    assert "target" not in usual.rebuildable

    own = config("--max-rounds", "25", "--autonomy", "guarded", "--max-usd", "none", "--check", "b")
    assert (own.limits.max_rounds, own.limits.max_nano_usd, own.limits.max_seconds) == (25, None, 7200)
    assert (own.autonomy, own.checks) == ("guarded", ("a", "b"))
    assert config("--no-defaults", "--model", "openai:b").checks == ()
    assert here.workbench.check(replace(spec, standing=Standing()))[0].limits.round_cap is None
    trial = replace(spec, model="openai:b", trial=TrialOf(experiment="e", task="t"))
    assert here.workbench.check(trial)[0].constraints == ()


def test_a_run_says_what_the_project_s_file_gave_and_what_was_left_out(here, capsys):
    url = here.serve(Script(Round([write("a.txt")]))).base_url("openai-chat")
    here.home.settings.write_text(f'model = "openai-chat:other"\nbase_url = "{url}"')
    here.file.write_text('model = "openai-chat:test-model"\nchecks = ["false"]')
    with pytest.warns(SettingLeftOut, match="line 2: checks"):
        config, _ = here.workbench.check(RunSpec("Go.", here.workspace))
    assert config.models.manager.name == "test-model"

    assert main(["run", "Go.", "--workspace", ".", "--foreground", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["status"] == "verified"
    assert all(
        said in printed.err for said in ("defaults for model", "would run a command", "workbench settings trust")
    )


def test_a_provider_or_a_price_is_changed_under_whatever_spelling_the_file_has(here, settings):
    here.home.settings.write_text('[prices."OpenAI:gpt-4.1"]  # mine\ninput = 1\noutput = 2\n')
    assert settings("set", "Prices.openai:gpt-4.1.Input", "$3")["value"] == 3
    assert here.home.settings.read_text() == '[prices."OpenAI:gpt-4.1"]  # mine\ninput = "$3"\noutput = 2\n'
    settings("unset", "prices.OPENAI:gpt-4.1")
    assert here.workbench.settings().prices == {}
    assert settings("set", "providers.OpenAI.base_url", "http://example.invalid/v1")["source"] == "user"


@pytest.mark.parametrize("key", ["max-usd", "Max_Usd", "auditor.base-url", "maxUsd"])
def test_unset_removes_a_misspelt_key_and_leaves_the_right_one(here, settings, key):
    here.home.settings.write_text(f"max_usd = 5\n{key} = 6\n")
    settings("unset", key)
    assert here.home.settings.read_text() == "max_usd = 5\n"


def test_eval_falls_back_on_the_saved_model_and_gives_its_server_to_no_other(here, monkeypatch):
    here.home.settings.write_text('model = "openai-chat:a"\nbase_url = "http://example.invalid/v1"\nprice = "3,15"\n')
    setups = []

    def refuse(_, setup, name):
        setups.append(setup)
        raise BadInput("Far enough.")

    monkeypatch.setattr("workbench.evaluate.experiments.control.create_experiment", refuse)
    assert main(["eval", "--bundled", "--effort", "low"]) == main(["eval", "--bundled", "--model", "openai:b"]) == 2
    (saved,), (named,) = (setup.models for setup in setups)
    assert saved == ModelSpec("openai-chat:a", "http://example.invalid/v1", "low", "3,15")
    assert named == ModelSpec("openai:b")
