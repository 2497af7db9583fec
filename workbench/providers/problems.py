"""What a failure means for the run. Wording is shared by the wires, because one server often speaks all three."""

import httpx2

from workbench.api.model import ModelError
from workbench.core.config import KEY_VARIABLES
from workbench.core.messages import ProviderProblem
from workbench.core.text import REDACTED, one_line, redact
from workbench.providers.endpoint import Endpoint
from workbench.providers.failure import Failure
from workbench.providers.loose import number

_QUOTA = (
    r"insufficient[_ ](quota|balance|credits?|funds)|billing_(error|hard_limit|not_active|required)|arrearage"
    r"|spend(ing)?[_ ]limit|credit balance|exceeded your current quota|reached your (\w+ ){0,3}usage limits?"
    r"|(available|more|out of) credits|key limit exceeded"
)
_BAD_KEY = r"api key not valid|(invalid|incorrect)[_ ](x-)?api[_ -]key|api key (has )?expired|valid api key"
_CONTEXT = (
    r"context[_ ](length|window|size|limit)[_ ](has been |was |is )?exceeded|exceed_context_size"
    r"|(exceed|(greater|larger|longer) than|overflow)\w*.{0,60}(context[ _](length|window|size|limit)|model len)"
    r"|maximum (context|prompt) length|(prompt|input)( is)? too long|too many (input )?tokens in|context length of only"
    r"|input token count.{0,40}exceeds|input tokens exceed|range of input length|exceeded model token limit"
    r"|reduce the length of the messages"
)
_WINDOW = (
    r"tokens > # maximum",  # Anthropic
    r"context limit: \d+ \+ \d+ > #",
    r"maximum (?:context|prompt|model) length (?:is|of) (?:only )?#",  # OpenAI, vLLM, OpenRouter, xAI
    r"context (?:size|length|window) (?:\(|of only |is only |of )#",  # llama.cpp, SGLang, LM Studio
    r"model with # maximum context",  # Mistral
    r"tokens allowed \(?#",  # Gemini
    r"input length should be \[\d+, ?#\]",  # Qwen
    r"(?:configured limit of|token limit:) #",
)
# A request above the allowance of a whole minute never gets through by waiting.
_ABOVE_RATE = r"request too large for"
_SPOILT_REPLY = (
    r"failed to parse (tool call|input at pos)|error parsing tool call|tool_use_failed|invalid diff:"
    r"|output that does not match the expected"
)
# Local servers answer these with a 500, though asking again changes nothing.
_LASTING = (
    r"jinja|chat template|roles must alternate|does not support tools|image input|unsupported (param|content)"
    r"|failed to (load|decode|process) image"
)
_LEADS: dict[ProviderProblem, str] = {
    "transient": "{} failed",
    "auth": "{} refused the key",
    "quota": "The credit or quota at {} is spent",
    "context": "The request is too long for the model at {}",
    "rejected": "{} refused the request",
}


def classify(failure: Failure) -> ProviderProblem:
    status = failure.status or failure.implied or 500
    # Gemini words its limit per minute like a spent quota, but says when to come back.
    if status == 402 or (failure.says(_QUOTA) and not failure.says(r"retry in \d")):
        return "quota"
    if status in (401, 403) or (status == 400 and failure.says(_BAD_KEY)):
        return "auth"
    if status == 413 or failure.says(_ABOVE_RATE if status == 429 else _CONTEXT):
        return "context"
    if status in (408, 409, 425, 429, 499) or (status >= 500 and not failure.says(_LASTING)):
        return "transient"
    return "rejected"


def spoilt_reply(failure: Failure) -> bool:
    """The server could not read what its own model wrote. The model can mend that; waiting cannot."""
    return failure.says(_SPOILT_REPLY)


def context_window(failure: Failure) -> int | None:
    return number(failure.window) or failure.figure(*_WINDOW) or None


def refusal(failure: Failure, endpoint: Endpoint, *, billed: bool = False) -> ModelError:
    problem = classify(failure)
    said = redact(failure.message, [endpoint.secret])
    lead = _LEADS[problem].format(endpoint.server)
    if failure.status == 429 and problem == "transient":
        lead = f"{endpoint.server} is limiting the rate of requests"
    elif problem == "auth" and endpoint.secret:
        said = said.replace(endpoint.secret, REDACTED)  # here even a short key is no ordinary word
    elif problem == "auth":
        lead = f"{endpoint.server} needs a key, in {KEY_VARIABLES[endpoint.provider]} or in the settings"
    status = f" (HTTP {failure.status})" if failure.status else ""
    return ModelError(
        problem,
        f"{lead}{status}: {one_line(said, 600) or 'it gave no reason'}",
        retry_after=failure.retry_after if problem == "transient" else None,
        billed=billed,
        context_window=context_window(failure) if problem == "context" else None,
    )


def disconnection(error: BaseException, endpoint: Endpoint, read_timeout: float) -> ModelError:
    server = endpoint.server
    cause = one_line(redact(str(error), [endpoint.secret]), 200) or type(error).__name__
    if isinstance(error, TimeoutError | httpx2.ReadTimeout):
        return ModelError("transient", f"{server} sent nothing for {read_timeout:g} s.", billed=True)
    if isinstance(error, httpx2.TooManyRedirects | httpx2.InvalidURL) or "CERTIFICATE_VERIFY_FAILED" in cause:
        return ModelError("rejected", f"{server} cannot be used: {cause}")
    if isinstance(error, httpx2.ConnectError | httpx2.TimeoutException | httpx2.ProxyError | httpx2.WriteError):
        return ModelError("transient", f"{server} cannot be reached: {cause}")
    return ModelError("transient", f"The connection to {server} broke: {cause}", billed=True)
