from decimal import Decimal

import pytest

from workbench.core.errors import BadInput
from workbench.store.service_settings import ServiceSettings
from workbench.store.settings import load_settings

TYPED = """
max_usd = "$5"
daily_usd = 5.00

max_tokens = "200K"
max_time = "90m"
away = "2h"
autonomy = " Guarded"
network = "Off"
model = "OpenAI: gpt"
constraints = "Écris en français."
writable = ["~/cache"]
reviews = "Plan, result"
max_workers = "3"
storage_gb = "5 GB"
wake_webhook = { enabled = "Yes", port = "8377" }
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_are_read_as_people_type_and_save_them(home, encoding):
    home.settings.write_bytes(TYPED.replace("\n", "\r\n").encode(encoding))
    found, service = load_settings(home), ServiceSettings(home)

    assert (found.max_usd, found.daily_usd, found.max_tokens) == (Decimal(5), Decimal(5), 200_000)
    assert (found.max_time, found.away, found.autonomy, found.network) == (5400, 7200, "guarded", False)
    assert (found.model, found.constraints, found.reviews) == (
        "openai:gpt",
        ("Écris en français.",),
        ("plan", "result"),
    )
    assert (found.max_workers, found.storage_gb, found.wake_webhook.port) == (3, 5, 8377)
    assert (service.max_workers, service.webhook_port) == (3, 8377)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ('# modle = 1\n\nmodle = "x"', 3, "`modle` is not a setting. Did you mean `model`?"),
        ("max-rounds = 3", 1, "`max_rounds`?"),
        ("[plugins.browser]\nheadless = true\nenable = true", 3, "Did you mean `plugins.browser.enabled`?"),
        ("maxUsd = 3", 1, "`max_usd`?"),
        ("rounds = 3", 1, "`max_rounds`?"),
        ('[auditor]\neffort = "low"\n[manager]\nefort = "low"', 4, "`manager.effort`?"),
        ('\nauditor . "modl" = "x"', 2, "`auditor.model`?"),
        ('\nauditor_model = "x"', 2, "`auditor.model`?"),
        ('\nsearch = { service = "off", uri = "x" }', 2, "`search.url`?"),
        ('[[hooks]]\ncommand = "a"\n[[hooks]]\ncommand = "b"\ntool = "c"', 5, "`hooks.tools`?"),
        ('hooks = [\n{command = "a"},\n{command = "b", timout = 1},\n]', 3, "`hooks.timeout`?"),
        ("[rules]\nmax_usd = 5", 2, "`max_usd`? It belongs at the top of the file"),
        ('deny = ["x"]', 1, "`rules.deny`? It belongs under [rules]"),
        ("\n[rule]\ndeny = []", 2, "`rules`?"),
        ("[limits]\nmax_usd = 5", 1, "`max_usd` belongs at the top"),
        ('[providers.antropic]\nbase_url = "http://a"', 1, "`providers.anthropic`?"),
        ('[providers.openai]\nbaseurl = "http://a"', 2, "`providers.openai.base_url`?"),
        ('[projects."/a.b".rules]\nalow = []', 2, 'projects."/a.b".rules.allow'),
        ('constraints = ["""\nmodle = [\n""", \'#\']\nmodle = 1', 4, "`model`?"),
        ('api_key = "sk-SECRET"', 1, "never kept in a file"),
        ('\nautonomy = "total"', 2, "'ask', 'guarded' or 'full'"),
        ('checks = [\n  "a",\n  " ",\n]', 3, "check is empty"),
        ('model = "gpt"', 1, "PROVIDER:NAME"),
        ('model = "openai:a"\nagent = "codex"', 2, "not both"),
        ("max_tokens = 200.000", 1, "no point"),
        ('max_usd = "1,5"', 1, "ambiguous"),
        ("max_usd = 0", 1, "above zero"),
        ("max_time = nan", 1, "`max_time`"),
        ("max_time = 01:30:00", 1, "30m or 2h"),
        ("max_rounds = true", 1, "a number is expected"),
        ('\n[prices."openai:a"]\ninput = 1', 2, "output` is missing"),
        ('[hooks]\ncommand = "a"', 1, "double brackets"),
        ("\nmax_usd = $5", 2, 'between quotation marks: "$5"'),
        ("network = False", 1, "Write network = false"),
        ("model = “openai:a”", 1, "straight"),
        ("[plugins.a]\ntoken = SECRET", 2, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_file_its_line_and_its_mend(home, text, line, said):
    home.settings.write_text(text, encoding="utf-8")
    with pytest.raises(BadInput) as caught:
        load_settings(home)

    assert str(caught.value).startswith((f"{home.settings}, line {line}:", f"{home.settings}, line {line},"))
    assert said in str(caught.value) and "SECRET" not in str(caught.value)


@pytest.mark.parametrize(("text", "said"), [("#" * 2**21, "limit of 1 MB"), ("a = " + "[" * 5000, "nested")], ids="ab")
def test_a_file_past_the_limits_is_refused(home, text, said):
    home.settings.write_text(text)
    with pytest.raises(BadInput, match=said):
        load_settings(home)


def test_a_zone_a_folder_and_a_scripted_model_are_taken_as_the_flags_take_them(home, project):
    text = f"time_zone = 'america/new york'\nwritable = ['\"{project}\"']\ncapture = 'target/'\nmodel = 'Scripted:Liar'"
    home.settings.write_text(text, "utf-8")
    found = load_settings(home)
    assert (found.time_zone, found.capture, found.model) == ("America/New_York", ("target",), "scripted:liar")
    assert found.writable == (f'"{project}"',)
