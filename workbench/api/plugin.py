"""All that a plugin needs, in one place to import from."""

from workbench.api.hooks import (
    Action,
    Decision,
    File,
    Files,
    Notice,
    Options,
    Panel,
    Place,
    Subscription,
    VerifiedRound,
    WakeEvent,
    hook,
)
from workbench.api.model import Model, ModelError
from workbench.api.tools import McpServer, Offer, Output, Toolbox
from workbench.core.config import ModelChoice
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Delta, Json, Reply, Request, Role, Text, ToolCall, ToolSpec
from workbench.core.money import Usage
from workbench.core.results import CheckResult
from workbench.core.summary import Summary

__all__ = [
    "Action",
    "CheckResult",
    "Decision",
    "Delta",
    "File",
    "Files",
    "Json",
    "McpServer",
    "Model",
    "ModelChoice",
    "ModelError",
    "Notice",
    "Offer",
    "Options",
    "Output",
    "Panel",
    "Place",
    "Reply",
    "Request",
    "Role",
    "Subscription",
    "Summary",
    "Text",
    "ToolCall",
    "ToolSpec",
    "Toolbox",
    "Usage",
    "VerifiedRound",
    "WakeEvent",
    "WorkbenchError",
    "hook",
]
