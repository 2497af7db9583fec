"""The errors that belong to Responses alone."""

OPTIONS = {
    "summary": r"reasoning\W{1,4}summar",
    "include": r"\binclude\b|encrypted content is not supported",
    "reasoning": r"effort|\breasoning\b|does not support thinking",
    "prompt_cache_key": r"prompt_cache_key",
    "phase": r"\bphase\b",
    "store": r"(unsupported|unknown|unrecognized)[^.]*\bstore\b",
}

# Each would fail the same way again. A code that is not here, such as "server_error", is worth another try.
_FINAL = (
    "invalid_request_error",
    "invalid_prompt",
    "data_residency_mismatch",
    "bio_policy",
    "cyber_policy",
    "misalignment_policy_violation",
    "invalid_image",
    "invalid_image_format",
    "invalid_image_mode",
    "invalid_base64_image",
    "image_too_large",
    "image_too_small",
    "image_file_too_large",
    "image_parse_error",
    "image_content_policy_violation",
    "unsupported_image_media_type",
    "empty_image_file",
)
STATUSES = dict.fromkeys(_FINAL, 400) | {"invalid_api_key": 401, "rate_limit_exceeded": 429, "server_error": 500}
