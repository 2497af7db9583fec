"""Chat Completions, as OpenAI and the many compatible servers speak it."""

from workbench.providers.openai_chat.decode import ChatDecoder
from workbench.providers.openai_chat.encode import encode
from workbench.providers.openai_chat.errors import OPTIONS, STATUSES
from workbench.providers.openai_common import connect
from workbench.providers.wire import Wire

WIRE = Wire(connect, encode, ChatDecoder, OPTIONS, STATUSES)
