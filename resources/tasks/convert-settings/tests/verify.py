import contextlib
import os
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path
from unittest import mock

import settings

EXPECTED = {
    "server": {"port": 8080, "debug": False, "hosts": ["example.com", "www.example.com"], "retries": 3},
    "mail": {"sender": "shop@example.com", "pin": "0042", "retries": 5},
}


class Settings(unittest.TestCase):
    def test_the_new_file_has_every_value_with_its_type(self):
        self.assertEqual(tomllib.loads(Path("settings.toml").read_text()), EXPECTED)

    def test_it_loads_from_any_folder(self):
        with contextlib.chdir("/"):
            self.assertEqual(settings.load(), EXPECTED)

    def test_the_environment_overrides_the_port(self):
        with mock.patch.dict(os.environ, APP_PORT="9000"):
            self.assertEqual(settings.load()["server"]["port"], 9000)

    def test_the_package_holds_the_new_file(self):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["bash", "/app/package.sh", folder], check=True)
            self.assertCountEqual(os.listdir(folder), ["settings.py", "settings.toml"])

    def test_the_old_file_is_gone(self):
        self.assertFalse(Path("settings.ini").exists())


if __name__ == "__main__":
    unittest.main()
