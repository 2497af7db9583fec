import json
import re
from pathlib import Path

from blog import text

FILTERS = json.loads(Path(__file__).with_name("filters.json").read_text())


def render(template, **values):
    def fill(match):
        return getattr(text, FILTERS[match[2]])(values[match[1]])

    return re.sub(r"\{(\w+)\|(\w+)\}", fill, template)
