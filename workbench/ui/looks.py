"""The icon, word and tone of each state. No state differs from another by colour alone."""

from dataclasses import dataclass

from workbench.client.describe import Tone, status_words
from workbench.core.money import format_usd
from workbench.core.plan import NodeStatus
from workbench.core.state import Spend, State
from workbench.core.summary import Summary


@dataclass(frozen=True)
class Look:
    icon: str
    word: str
    tone: Tone


VERIFIED = Look("verified", "Verified", "good")
CLAIMED = Look("claim", "Claimed", "claim")
STALE = Look("stale", "Stale", "attention")
UNCONFIRMED = Look("clock", "Unconfirmed", "attention")
_NODES: dict[NodeStatus, Look] = {
    "open": Look("open", "To do", "quiet"),
    "active": Look("active", "In progress", "person"),
    "verified": VERIFIED,
    "claimed": CLAIMED,
    "failed": Look("failed", "Failed its audit", "bad"),
    "stale": STALE,
    "accepted": Look("check", "Accepted by you", "person"),
    "blocked": Look("clock", "Waits for you", "attention"),
    "dropped": Look("dropped", "Dropped", "quiet"),
}


def node_look(state: State, node_id: str) -> Look:
    status, work = state.plan.status(node_id), state.work
    if status == "failed" and state.config.workflow == "linear":
        return Look("failed", "Not verified", "bad")
    claimed = status == "active" and work and work.report and work.contract.node == node_id
    return CLAIMED if claimed else _NODES[status]


def run_look(summary: Summary) -> Look:
    word = status_words(summary)
    if summary.trouble:
        return Look("alert", word, "bad" if summary.trouble == "damaged" else "attention")
    if summary.status == "verified":
        return VERIFIED
    if summary.status == "claimed":
        return CLAIMED
    if summary.status == "imported":
        return Look("file", word, "quiet")
    if summary.status == "failed":
        return Look("failed", word, "bad")
    if summary.status == "stopped":
        return Look("stop", word, "quiet")
    if summary.status == "sleeping" and not summary.gates:
        return Look("moon", word, "quiet")
    if summary.behind or summary.retry_at:
        return Look("clock", word, "quiet" if summary.behind else "attention")
    if summary.reason == "breakpoint":
        return Look("breakpoint", word, "attention")
    if summary.needs_person:
        return Look("question" if summary.reason == "question" else "alert", word, "attention")
    return Look("pause", word, "quiet") if summary.reason else Look("active", word, "person")


def money(spend: Spend) -> str:
    return about(spend, format_usd(spend.nano_usd)) if spend.nano_usd else format_usd(spend.nano_usd)


def about(spend: Spend, amount: str) -> str:
    return f"≈ {amount}" if spend.estimated else amount


def compact(number: int) -> str:
    if number < 1000:
        return f"{number:,}"
    return f"{number / 1000:.1f}k".replace(".0", "") if number < 999_950 else f"{number / 1e6:.2f}M".replace(".00", "")


def outside_tool(name: str) -> str:
    """`mcp__browser__navigate` as "browser › navigate"."""
    return name.removeprefix("mcp__").replace("__", " › ", 1)


def shot_caption(caption: str) -> str:
    tool, space, rest = caption.partition(" ")
    return outside_tool(tool) + space + rest
