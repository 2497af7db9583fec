import subprocess
import sys

import pytest

from workbench.workspace.environment import blank_secrets, recordable, without_secrets

ORDINARY = {
    "PATH": "/usr/bin:/opt/sk-learn-0123456789abcdef/bin",
    "HOME": "/home/someone",
    "LANG": "C.UTF-8",
    "GIT_AUTHOR_NAME": "Some One",
    "GIT_CONFIG_KEY_0": "safe.directory",
    "GITHUB_SHA": "0123456789abcdef0123456789abcdef01234567",
    "TOKENIZERS_PARALLELISM": "false",
    "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    "USE_AUTH": "1",
    "DATABASE_URL": "postgres://me@localhost:5432/app",
    "no_proxy": "localhost",
}
SECRET = {
    "OPENAI_API_KEY": "dummy",
    "GH_TOKEN": "dummy",
    "PGPASSWORD": "123456",
    "MYSQL_PWD": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "npm_config__authToken": "dummy",
    "REDIS_URL": "redis://:dummy@localhost",
    "MINE": "sk-dummy-0123456789abcdef",
    "OPAQUE": "Dummy0123456789Dummy0123456789Dummy",
    "JAVA_OPTS": "-Xmx1g -Ddb.password=dummy",
}
SESSION = {
    "DISPLAY": ":0",
    "WAYLAND_DISPLAY": "wayland-0",
    "SSH_AUTH_SOCK": "/run/dummy",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/dummy",
    "XDG_RUNTIME_DIR": "/run/user/1",
    "WORKBENCH_HOME": "/data",
    "https_proxy": "http://me:dummy@localhost:3128",
}


def test_a_run_records_neither_secrets_nor_the_session():
    assert recordable(ORDINARY | SECRET | SESSION | {"BYTES": "\udcff"}) == ORDINARY


def test_our_own_processes_keep_the_session_and_the_proxy():
    assert without_secrets(ORDINARY | SECRET | SESSION) == ORDINARY | SESSION


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('export OPENAI_API_KEY="dummy" # mine', 'export OPENAI_API_KEY="" # mine'),
        ("index-url = https://me:dummy@localhost/simple", "index-url = https://localhost/simple"),
        ('[url "https://me:dummy@localhost/"]', '[url "https://localhost/"]'),
        ("<password>dummy</password>", "<password></password>"),
        ("set -x MINE sk-dummy-0123456789abcdef", "set -x MINE "),
        ("export GH_TOKEN=$(gh auth token)", None),
        ('export PATH="$HOME/bin:$PATH"', None),
        ("\tsigningkey = ABCD1234", None),
    ],
)
def test_a_settings_file_loses_its_secrets_and_nothing_else(line, shown):
    assert blank_secrets(line) == (shown or line)


def test_importing_it_pulls_in_nothing_heavy():
    script = "import sys, workbench.workspace.environment; print({'pydantic', 'asyncio', 'psutil'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
