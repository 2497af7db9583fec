"""A history that every service accepts, whatever the model wrote.

Each message is mended from itself and the one before it alone, so a request always extends the last.
"""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass

from workbench.core.errors import WorkbenchError
from workbench.core.messages import AssistantMessage, Request, Text, Thinking, ToolCall, ToolMessage, UserMessage
from workbench.providers.quirks import Quirks, fingerprint

NO_REPLY = "(no reply)"
_NO_OUTPUT = "(no output)"
_GO_ON = UserMessage("Continue.")
_UNSEEN = "[An image was left out here: this model's server does not take it.]"
_LOST = "[An image was left out here: its stored copy cannot be read.]"


@dataclass(frozen=True)
class Picture:
    media_type: str
    base64: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True)
class Result:
    call_id: str
    text: str
    is_error: bool
    pictures: tuple[Picture, ...]


Turn = UserMessage | AssistantMessage | Result


def mend(request: Request, model: str, quirks: Quirks, load_image: Callable[[str], bytes]) -> list[Turn]:
    """No text is blank, no reply is empty or ends in thinking, and the user's side speaks first and last."""
    turns: list[Turn] = []

    def give_the_model_the_word() -> None:
        if not turns or isinstance(turns[-1], AssistantMessage):
            turns.append(_GO_ON)

    for message in request.messages:
        if isinstance(message, AssistantMessage):
            give_the_model_the_word()
            turns.append(_reply(message, model, quirks))
        elif isinstance(message, ToolMessage):
            turns.append(_result(message, quirks, load_image))
        elif message.text.strip():
            turns.append(message)
    give_the_model_the_word()
    return turns


def _reply(message: AssistantMessage, model: str, quirks: Quirks) -> AssistantMessage:
    own = message.model == model
    blocks: list[Text | Thinking | ToolCall] = []
    for block in message.blocks:
        if isinstance(block, Thinking):
            if own and block.native and fingerprint(block) not in quirks.stale_thinking:
                blocks.append(block)
        elif isinstance(block, ToolCall):
            name = re.sub(r"[^A-Za-z0-9_-]", "_", block.name)[:64] or "unnamed"
            blocks.append(block.model_copy(update={"name": name, "native": block.native if own else None}))
        elif block.text.strip():
            blocks.append(block if own else Text(text=block.text))
    while blocks and isinstance(blocks[-1], Thinking):
        blocks.pop()
    return AssistantMessage(tuple(blocks) or (Text(text=NO_REPLY),), message.model)


def _result(message: ToolMessage, quirks: Quirks, load_image: Callable[[str], bytes]) -> Result:
    lines = [message.text] if message.text.strip() else []
    pictures = []
    for image in message.images:
        if quirks.blind or image.ref in quirks.bad_images:
            lines.append(_UNSEEN)
            continue
        try:
            pictures.append(Picture(image.media_type, base64.b64encode(load_image(image.ref)).decode()))
        except (OSError, LookupError, WorkbenchError):
            lines.append(_LOST)
    text = "\n".join(lines) or ("(an image)" if pictures else _NO_OUTPUT)
    return Result(message.call_id, text, message.is_error, tuple(pictures))
