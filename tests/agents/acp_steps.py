"""Steps for a stand-in that speaks the Agent Client Protocol."""

HELLO = [("take", "initialize"), ("answer", {"protocolVersion": 1, "agentInfo": {"name": "x", "version": "1.2.3"}})]
OPEN = [*HELLO, ("take", "session/new"), ("answer", {"sessionId": "s"})]
PROMPT = ("take", "session/prompt")
START = [*OPEN, PROMPT]
OPTIONS = [{"optionId": kind, "kind": kind, "name": kind} for kind in ("allow_always", "allow_once", "reject_once")]


def update(what, **fields):
    return "tell", "session/update", {"sessionId": "s", "update": {"sessionUpdate": what, **fields}}


def say(words, what="message"):
    return update(f"agent_{what}_chunk", content={"type": "text", "text": words})


def text(words):
    return [{"type": "content", "content": {"type": "text", "text": words}}]


def diff(path, old, new):
    return [{"type": "diff", "path": str(path), "oldText": old, "newText": new}]


def announce(key, title, kind, **fields):
    return update("tool_call", toolCallId=key, title=title, kind=kind, **fields)


def progress(key, status="completed", **fields):
    return update("tool_call_update", toolCallId=key, status=status, **fields)


def ask(key, options=OPTIONS, **fields):
    return (
        "ask",
        "session/request_permission",
        {"sessionId": "s", "toolCall": {"toolCallId": key, **fields}, "options": options},
    )


def end(given=0, written=0, **more):
    usage = {"inputTokens": given, "outputTokens": written, "totalTokens": given + written, **more}
    return "answer", {"stopReason": "end_turn", "usage": usage if given else None}


def choices(messages):
    """How its questions were answered."""
    outcomes = [message["result"]["outcome"] for message in messages if "result" in message]
    return [outcome.get("optionId", outcome["outcome"]) for outcome in outcomes]
