"""A rule as a person types it. The core knows no home folder, so ~ is spelled out here."""

import os

from workbench.core.policy.globs import literal
from workbench.core.policy.rules import SHELL_TOOLS, check_pattern, path_pattern, tool_name


def read_pattern(text: str) -> str:
    tool, glob = path_pattern(text.strip()) or ("", "")
    if glob.strip().split("/")[0] == "~" and tool_name(tool) not in SHELL_TOOLS:
        home = literal(os.path.realpath(os.path.expanduser("~")).replace(os.sep, "/"))
        text = f"{tool}:{home}{glob.strip()[1:]}"
    return check_pattern(text)
