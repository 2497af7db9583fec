import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.store.rulebook import Rulebook
from workbench.store.settings import change_setting, load_settings
from workbench.store.settings.editing import edit

WRITTEN = """\
# Café
max_usd = 5  # enough
checks = [
  "a",  # quick
  "b",  # slow
]

[prices."openai:a"]
input = 1
output = 2

# Never these
[rules]
deny = ["rm *"]
"""


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_a_change_leaves_every_other_byte_as_it_was(home, encoding, end):
    home.settings.write_bytes(WRITTEN.replace("\n", end).encode(encoding))
    change_setting(home, ("max_usd",), "$7")

    assert home.settings.read_bytes() == WRITTEN.replace("= 5", '= "$7"').replace("\n", end).encode(encoding)
    assert home.settings.stat().st_mode & 0o777 == 0o600


def test_comments_outlast_a_changed_list_and_a_removed_table(home):
    home.settings.write_text(WRITTEN, encoding="utf-8")
    change_setting(home, ("checks",), ["a", "b", "c"])
    change_setting(home, ("prices", "openai:a"), None)
    change_setting(home, ("max_rounds",), 3)
    found, text = load_settings(home), home.settings.read_text(encoding="utf-8")

    assert (found.checks, found.prices, found.max_rounds) == (("a", "b", "c"), {}, 3)
    assert all(kept in text for kept in ("# Café\n", '"a",  # quick', '"b",  # slow', "# Never these\n[rules]"))


@pytest.mark.parametrize(
    "text",
    [
        'providers.openai.base_url = "http://a"\nmax_rounds = 3\nauditor.effort = "low"',
        'providers = { openai = { base_url = "http://a" } }',
        '[providers]\nopenai.base_url = "http://a"\n[rules]\n[providers.openai-chat]',
        '# providers.anthropic.base_url = "http://x"\n[providers.openai]\nbase_url = "http://a"',
    ],
)
def test_a_key_is_added_and_removed_in_any_style_of_table(home, text):
    home.settings.write_text(text)
    before = load_settings(home)
    change_setting(home, ("providers", "anthropic", "base_url"), "http://b")
    change_setting(home, ("max_usd",), 2)
    urls = {name: each.base_url for name, each in load_settings(home).providers.items() if each.base_url}
    assert urls == {"openai": "http://a", "anthropic": "http://b"}

    change_setting(home, ("providers", "anthropic"), None)
    change_setting(home, ("max_usd",), None)
    assert load_settings(home) == before


def test_a_link_stays_a_link(home, project):
    (real := project / "dotfiles.toml").write_text("# mine\n")
    home.settings.symlink_to(real)
    change_setting(home, ("max_rounds",), 3)

    assert home.settings.is_symlink() and real.read_text().split() == ["#", "mine", "max_rounds", "=", "3"]


def test_a_project_s_link_to_the_user_s_file_is_not_written_through(home, project):
    home.settings.write_text("")
    (file := project / ".workbench.toml").symlink_to(home.settings)
    with pytest.raises(BadInput, match="is a link to"):
        edit(home, file, lambda _: {("autonomy",): "full"})
    assert home.settings.read_text() == ""


def test_changes_made_at_once_all_count(home):
    rules = [Rule(effect="deny", pattern=f"tool{number} *") for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda rule: Rulebook(home, None).add("user", [rule]), rules))

    assert sorted(load_settings(home).rules.deny) == [rule.pattern for rule in rules]


def test_what_an_editor_saves_in_the_middle_of_a_change_stays(home):
    def plan(values):
        if not values:
            home.settings.write_text("max_usd = 2\n")
        return {("max_rounds",): 3}

    edit(home, home.settings, plan)
    assert tomllib.loads(home.settings.read_text()) == {"max_usd": 2, "max_rounds": 3}


def test_a_broken_file_takes_only_the_changes_that_mend_it(home):
    home.settings.write_text(text := "modle = 1\nmax_usd = -1\n")
    with pytest.raises(BadInput, match="line 1"):
        change_setting(home, ("max_rounds",), 3)
    assert home.settings.read_text() == text

    change_setting(home, ("modle",), None)
    change_setting(home, ("max_usd",), 1)
    assert load_settings(home).max_usd == 1
