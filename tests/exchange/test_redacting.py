import json
import re
from urllib.parse import quote

import pytest

from plugins.secrets import _KINDS
from workbench.core.events import GuidanceGiven
from workbench.core.text import REDACTED
from workbench.exchange import credentials
from workbench.exchange.redacting import Redactor

BODY = "aB3dE6gH9j" * 7
PRIVATE = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}\nab==\n-----END RSA PRIVATE KEY-----"
CREDENTIALS = [
    *(PRIVATE, "AKIA" + "AB3D" * 4, "AIza" + BODY[:35], "npm_" + BODY[:36], "hf_" + "aB" * 17),
    *(
        start + BODY
        for start in ("ghp_", "glpat-", "sk-ant-api03-", "sk-proj-", "xoxb-123456-", "sk_live_", "pypi-AgE")
    ),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]


def test_the_samples_cover_all_that_the_secrets_guard_knows():
    assert [kind for kind, pattern in _KINDS.items() if not re.search(pattern, " ".join(CREDENTIALS))] == []


@pytest.mark.parametrize("credential", CREDENTIALS, ids=lambda credential: credential[:8])
def test_a_credential_is_hidden_whole_also_in_json_and_after_a_colour(credential):
    hide = Redactor().text
    assert hide(f"key={credential} next") == f"key={REDACTED} next"
    assert hide(json.dumps(f"a\n{credential}\n")) == json.dumps(f"a\n{REDACTED}\n")
    assert hide(f"\x1b[1m{credential}") == f"\x1b[1m{REDACTED}"


def test_a_private_key_is_hidden_in_a_diff_and_where_its_end_is_cut_off():
    for text in (PRIVATE.replace("\n", "\n+"), PRIVATE[:150], PRIVATE[:150].replace("\n", "\n-")):
        assert Redactor().text(text) == REDACTED


@pytest.mark.parametrize(
    "text", ["postgres://ann:{}@db/x", "Authorization: Bearer {}", "export DB_PASSWORD='{}'", "API_KEY={}\nA=1"]
)
def test_a_secret_is_known_by_what_introduces_it_which_stays(text):
    assert Redactor().text(text.format(BODY[:20])) == text.format(REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f2372e0c1d94a8c0ae606ef57da2d0a520ca1cf",
        f"task-{BODY} and risk-admin-of-the-long-running-queue",
        "http://localhost:8080/a@b and postgres://ann:${PASSWORD}@db",
        "TOKEN=$GITHUB_TOKEN API_KEY=your-key-goes-here SECRET=read_secret_v2(path)",
        "Bearer authentication-is-required",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor(["short"]).text(f"{text} short") == f"{text} short"


def test_known_values_go_from_keys_values_events_and_bytes_the_longest_first():
    redactor = Redactor(["one-known-value", 'one-known-value"and more'])
    clean = GuidanceGiven(id="g", text="fine")

    assert redactor.value({"one-known-value": ['one-known-value"and more', 3, "\ud800"]}) == {
        REDACTED: [REDACTED, 3, "\ufffd"]
    }
    assert redactor.event(GuidanceGiven(id="g", text="one-known-value")).text == REDACTED
    assert redactor.event(clean) is clean
    assert redactor.data(b"\xff\r\none-known-value") == b"\xff\r\n" + REDACTED.encode()


def test_a_known_secret_is_hidden_also_as_json_and_addresses_write_it():
    secret = 'mötley "crüe"/back\\slash'
    forms = (secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], quote(secret, safe=""))
    assert {Redactor([secret]).text(form) for form in forms} == {REDACTED}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "PORT=80\nTOKEN_FILE=/run/secrets/token\nDB_PASSWORD='{}'\n"),
        ("secrets.yaml", "api_token: {}\n"),
        (".netrc", "machine a login b\n  password {}\n"),
        (".pgpass", "host:5432:db:me:{}\r\n"),
        (".npmrc", "//host/:_authToken={}\n"),
        ("master.key", "{}\n"),
    ],
)
def test_the_secret_in_a_credential_file_is_found(name, text):
    assert credentials.may_hold_credentials(name) and not credentials.may_hold_credentials(f"{name}.example")
    assert credentials.secrets_in(name, text.format("plain-words-only").encode()) == {"plain-words-only"}
