#!/bin/bash
set -e
cd /app

# step: toml
cat > settings.toml <<'END'
[server]
port = 8080
debug = false
hosts = ["example.com", "www.example.com"]
retries = 3

[mail]
sender = "shop@example.com"
pin = "0042"
retries = 5
END

# step: loader
cat > settings.py <<'END'
import os
import tomllib
from pathlib import Path


def load():
    settings = tomllib.loads(Path(__file__).with_name("settings.toml").read_text(encoding="utf-8"))
    if "APP_PORT" in os.environ:
        settings["server"]["port"] = int(os.environ["APP_PORT"])
    return settings
END

# step: package
sed -i 's/settings\.ini/settings.toml/' package.sh

# step: delete
rm -f settings.ini
