"""The errors that belong to Chat Completions alone."""

_UNKNOWN = r"unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|extra_forbidden|deprecated"

OPTIONS = {
    # The limit is never given up: without its usual name it goes under the other one.
    "usual limit name": rf"^(?=.*max_(completion_)?tokens)(?=.*({_UNKNOWN}))",
    "stream_options": r"stream_options|include_usage",
    "prompt_cache_key": r"prompt_cache_key",
    "cache_control": r"cache_control",
    "reasoning_effort": r"reasoning.effort|does not support thinking|think value",
    # DeepSeek and Kimi want the field on every reply, those of another model too.
    "replies without reasoning": r"missing.{0,20}reasoning_content|reasoning_content.{0,60}(missing|passed back)",
    "earlier reasoning": r"reasoning",
    "extra_content": r"extra_content",
    "user after tool": r"role .user. after role .tool.|roles must alternate",  # Mistral's models
}

STATUSES = {
    "invalid_request_error": 400,
    "content_filter": 400,
    "data_inspection_failed": 400,  # Qwen's content filter
    "invalid_api_key": 401,
    "authentication_error": 401,
    "rate_limit_exceeded": 429,
    "server_error": 500,
}
