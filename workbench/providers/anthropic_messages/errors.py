"""The errors that belong to Messages alone."""

OPTIONS = {
    "cache_control": r"cache_control",
    "eager_input_streaming": r"eager_input_streaming",
    "display": r"thinking\S*display",
    "adaptive": r"adaptive",
    "output_config": r"effort|output_config",
    "thinking": r"thinking",
}

STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}
