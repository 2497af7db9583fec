import pytest

from workbench.providers.endpoint import Endpoint
from workbench.providers.failure import Failure
from workbench.providers.problems import refusal


def meaning(status: int, body: object) -> tuple[str, int | None]:
    body = {"error": {"message": body}} if isinstance(body, str) else body
    error = refusal(Failure.parse(body, status), Endpoint("openai-chat", "http://127.0.0.1/v1"))
    return error.problem, error.context_window


@pytest.mark.parametrize(
    ("status", "body", "window"),
    [
        (400, "prompt is too long: 215000 tokens > 200000 maximum", 200_000),
        (400, "input length and `max_tokens` exceed context limit: 199000 + 8000 > 200000", 200_000),
        (400, "This model's maximum context length is 128000 tokens. However, your messages resulted in 13", 128_000),
        (400, "Your input exceeds the context window of this model.", None),
        (400, "Input tokens exceed the configured limit of 272,000 tokens.", 272_000),
        (400, {"error": {"message": "Too much.", "code": "context_length_exceeded"}}, None),
        (400, "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it", 8192),
        (400, {"error": {"message": "Too much.", "type": "exceed_context_size_error", "n_ctx": 4096}}, 4096),
        (500, "Context size has been exceeded.", None),
        (400, {"error": "the input length exceeds the context length"}, None),
        (400, {"object": "error", "message": "The prompt is longer than the maximum model length of 32768."}, 32_768),
        (400, "The input (9000 tokens) is longer than the model's context length (8192 tokens).", 8192),
        (400, "However, the model is loaded with context length of only 4096 tokens, which is not enough.", 4096),
        (400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768),
        (400, "This model's maximum prompt length is 131072 but the request contains 140000 tokens.", 131_072),
        (400, "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]", 30_720),
        (400, [{"error": {"message": "input token count (9) exceeds the maximum number of tokens allowed (8)"}}], 8),
        (400, {"error": {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}}, None),
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 50000.", None),
    ],
)
def test_a_full_context_is_known_in_each_servers_words(status: int, body: object, window: int | None):
    assert meaning(status, body) == ("context", window)


@pytest.mark.parametrize(
    ("status", "body", "problem"),
    [
        (429, "You exceeded your current quota, please check your plan and billing details.", "quota"),
        (429, {"error": {"message": "No.", "details": {"error_code": "enforced_spend_limit_reached"}}}, "quota"),
        (400, "Your credit balance is too low to access the Anthropic API.", "quota"),
        (400, "You have reached your specified workspace API usage limits.", "quota"),
        (400, {"error": {"message": "Access denied.", "code": "Arrearage"}}, "quota"),
        (403, "Key limit exceeded (total limit).", "quota"),
        (429, "You exceeded your current quota. Please retry in 32.1s.", "transient"),
        (429, "Rate limit reached. Add a payment method at /account/billing to raise it.", "transient"),
        (429, "This would exceed the rate limit of 30,000 input tokens per minute. Reduce the prompt.", "transient"),
        (500, "context deadline exceeded", "transient"),
        (503, "Loading model", "transient"),
        (400, "API key not valid. Please pass a valid API key.", "auth"),
        (500, "tools param requires --jinja flag", "rejected"),
        (404, {"detail": "The model `nope` does not exist."}, "rejected"),
    ],
)
def test_what_waiting_mends_is_told_from_what_it_does_not(status: int, body: object, problem: str):
    assert meaning(status, body) == (problem, None)


def test_a_message_shows_neither_a_short_key_nor_the_secrets_of_a_url():
    endpoint = Endpoint("openai-chat", "http://me:password@127.0.0.1:9/v1?token=abc", "hunter2")
    error = refusal(Failure("Bad key hunter2\x1b[31m", 401), endpoint)
    assert str(error) == "127.0.0.1:9 refused the key (HTTP 401): Bad key [key hidden]"
