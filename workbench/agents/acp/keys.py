"""The model keys in an agent's .env file. Its other entries, such as a chat bot's token, stay behind."""

import io
import re
from pathlib import Path

from workbench.agents import installs

_FOR_MODELS = re.compile(
    r".*_(API_KEY|BASE_URL)|(ANTHROPIC(_OAUTH|_AUTH)?|CLAUDE_CODE_OAUTH|COPILOT_GITHUB|HF)_TOKEN"
    r"|GOOGLE_(CLOUD_PROJECT(_ID)?|CLOUD_LOCATION|GENAI_USE_VERTEXAI)"
)


def model_keys(path: Path, named_in: str = "") -> dict[str, str]:
    """Also those that the settings in `named_in` refer to."""
    from dotenv import dotenv_values

    found = installs.settings(path, lambda text: dict(dotenv_values(stream=io.StringIO(text), interpolate=False)))
    named = set(re.findall(r"\w+", named_in))
    return {name: value for name, value in found.items() if value and (_FOR_MODELS.fullmatch(name) or name in named)}
