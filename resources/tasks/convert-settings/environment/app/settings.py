import configparser
import os
from pathlib import Path


def load():
    parser = configparser.ConfigParser()
    parser.read(Path(__file__).with_name("settings.ini"))
    settings = {name: dict(parser[name]) for name in parser.sections()}
    if "APP_PORT" in os.environ:
        settings["server"]["port"] = os.environ["APP_PORT"]
    return settings
