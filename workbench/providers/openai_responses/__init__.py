"""OpenAI's Responses, with nothing stored on the server."""

from workbench.providers.openai_common import connect
from workbench.providers.openai_responses.decode import ResponsesDecoder
from workbench.providers.openai_responses.encode import encode
from workbench.providers.openai_responses.errors import OPTIONS, STATUSES
from workbench.providers.wire import Wire

WIRE = Wire(connect, encode, ResponsesDecoder, OPTIONS, STATUSES)
