import pytest

from workbench.agents import registry
from workbench.client.starting.defaults import LIMIT_KEYS
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.store.settings import Settings
from workbench.store.settings.layers import effective
from workbench.store.settings.powers import HARMLESS_AGENTS

CAREFUL = 'max_usd = 5\nmax_tokens = "1m"\nnetwork = false\nreviews = ["plan"]\nwork_in_copy = true\nprotect = ["t/"]\n'


@pytest.fixture
def layered(home, project):
    def layered(user="", theirs="", named=None, **environ):
        home.settings.write_text(user)
        (project / ".workbench.toml").write_text(theirs)
        return effective(home, environ, project, named)

    return layered


def test_the_environment_beats_the_project_and_that_the_user(layered):
    found = layered(
        'model = "openai:a"\nmax_rounds = 1\nmax_time = 60\nprotect = ["a"]\n[auditor]\neffort = "low"',
        'model = "openai:b"\nmax_rounds = 50\nprotect = ["b"]\nauditor.model = "openai:c"',
        WORKBENCH_MODEL="openai:d",
        WORKBENCH_PROTECT='["c", "d"]',
        WORKBENCH_AUDITOR_CONTEXT_WINDOW="8k",
    )
    saved = found.settings

    assert (saved.model, saved.max_rounds, saved.max_time, saved.protect) == ("openai:d", 50, 60, tuple("abcd"))
    assert (saved.auditor.model, saved.auditor.effort, saved.auditor.context_window) == ("openai:c", "low", 8000)
    sources = [found.origins((key,))[0].source for key in ("model", "max_rounds", "max_time", "autonomy")]
    assert sources == ["environment", "project", "user", "default"] and found.notes == []


def test_a_server_and_a_price_do_not_pass_to_a_model_that_they_were_not_meant_for(layered):
    user = 'model = "openai-chat:a"\nbase_url = "http://localhost:1"\nprice = "0,0"\nauditor.base_url = "http://localhost:2"'
    sibling, stranger = (layered(user, named={"": name}).settings for name in ("openai-chat:b", "anthropic:b"))

    assert (sibling.base_url, sibling.price) == ("http://localhost:1", None)
    assert (stranger.base_url, stranger.auditor.base_url) == (None, None)
    assert layered(user, 'agent = "codex"').settings.name == "agent:codex"


@pytest.mark.parametrize(
    "line",
    [
        "max_usd = 6",
        'max_tokens = "none"',
        'autonomy = "full"',
        'workflow = "linear"',
        "reviews = []",
        "sandbox = false",
        "network = true",
        "work_in_copy = false",
        'checks = ["make"]',
        'protect = ["!t/"]',
        'writable = ["~"]',
        'rebuildable = ["src"]',
        'base_url = "http://localhost:1"',
        'auditor.price = "0,0"',
        'agent = "ACP:sh x"',
        'fallback.model = "agent:acp:x"',
        'providers.openai.base_url = "http://localhost:1"',
        'prices."openai:a" = { input = 0, output = 0 }',
        'search = { service = "brave", url = "http://localhost:1" }',
        "plugins.browser.enabled = true",
        'rules.allow = ["*"]',
        'plugins.browser.executable = "x"',
        'hooks = [{ command = "x" }]',
        "daily_usd = 900",
        'projects."/a".trusted_settings.autonomy = "full"',
    ],
)
def test_a_project_s_file_gains_no_power_and_that_is_said(layered, line):
    found = layered(CAREFUL, line)

    assert found.values == layered(CAREFUL).values
    assert ".workbench.toml, line 1: " in found.notes[0] and "left out" in found.notes[0]


def test_a_project_s_file_may_tighten_with_no_ceremony(layered):
    found = layered("max_usd = 5", 'max_usd = 2\nmax_time = "1h"\nautonomy = "ask"\nnetwork = false')
    saved = found.settings

    assert (saved.max_usd, saved.max_time, saved.autonomy, saved.network, found.notes) == (2, 3600, "ask", False, [])


def test_only_a_bad_value_in_a_variable_is_an_error(layered):
    others = {"WORKBENCH_THEME": "{", "WORKBENCH_AUDITOR": "x", "WORKBENCH_HOME": "/", "WORKBENCH_MAX_USD": ""}
    assert layered(**others).values == layered().values

    notes = layered(WORKBENCH_MAX_ROUND="3", WORKBENCH_DAILY_USD="3").notes
    assert "WORKBENCH_DAILY_USD is not used" in notes[0] and "Did you mean WORKBENCH_MAX_ROUNDS?" in notes[1]
    with pytest.raises(BadInput, match="WORKBENCH_MANAGER_EFFORT: "):
        layered(WORKBENCH_MANAGER_EFFORT="huge")


def test_the_defaults_and_the_agents_named_here_are_the_product_s():
    assert {name: getattr(Settings(), key) for name, key in LIMIT_KEYS.items()} == Limits().model_dump()
    assert set(HARMLESS_AGENTS) <= set(registry.names())


def test_a_bare_number_with_three_decimals_is_taken_as_toml_means_it(layered):
    saved = layered("daily_usd = 2.125", "max_usd = 1.234").settings
    assert (float(saved.daily_usd), float(saved.max_usd)) == (2.125, 1.234)
