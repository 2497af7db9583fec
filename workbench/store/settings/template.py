"""The commented file that `init` writes. Keys are dotted, so that any line can be uncommented by itself."""

import textwrap

from workbench.store.settings.keys import GROUPS, Key, only_for_user
from workbench.store.settings.models import SLOTS
from workbench.store.settings.paths import dotted

_ORDER = "A flag wins over a WORKBENCH_ variable, that over a project's .workbench.toml, and that over"
_USE = "Remove the # before a key to use it. The values here are examples; `workbench settings` shows those in force."
_USER = f"Your settings for Horizon Workbench. {_ORDER} this file. API keys never go here."
_PROJECT = (
    f"This project's settings for Horizon Workbench. {_ORDER} the user's file. What gives a run more power, such as "
    "a check, a server, an allow rule, more autonomy or a higher cap, counts only after `workbench settings trust`."
)
_ROLE_KEYS = "The same keys as above, for this one alone."


def template(*, project: bool) -> str:
    parts = [_comment(_PROJECT if project else _USER), _comment(_USE)]
    for title, group in GROUPS.items():
        keys = [key for key in group if not (project and only_for_user(key.path))]
        parts += [f"## ---- {title} ----"] if keys else []
        parts += ["## Keep these last: the keys below a [table] belong to it.\n# [[hooks]]"] * (
            title == "Hooks" and not project
        )
        for key in keys:
            if key.path[0] not in SLOTS:
                choices = (
                    f" One of: {', '.join(key.choices)}."
                    if key.choices[0:1] and key.choices[0] not in key.about
                    else ""
                )
                parts.append(f"{_comment(key.about + choices)}\n{_example(key)}")
            elif key.path[1] == "model":
                parts.append(f"{_comment(f'{key.about} {_ROLE_KEYS}')}\n{_example(key)}")
            else:
                parts[-1] += f"\n{_example(key)}"
    return "\n\n".join(parts) + "\n"


def _example(key: Key) -> str:
    path = tuple(key.sample if name == "*" else name for name in key.path)
    return f"# {dotted(path[1:] if path[0] == 'hooks' else path)} = {key.example}"


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="## ", subsequent_indent="## ")
