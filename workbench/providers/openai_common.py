"""What OpenAI's two wires have in common."""

import hashlib

import httpx2

from workbench.core.messages import Json
from workbench.providers.endpoint import Endpoint
from workbench.providers.wire import Client, Outgoing

_LONGEST_CACHE_KEY = 64


def connect(endpoint: Endpoint, timeout: httpx2.Timeout) -> Client:
    from workbench.providers.openai_client import OpenAIClient

    return OpenAIClient(endpoint, timeout)


def is_openai(endpoint: Endpoint) -> bool:
    return endpoint.is_at("api.openai.com") or endpoint.is_at("openai.azure.com")


def cache_key(out: Outgoing) -> Json:
    key = out.request.cache_key
    if not (key and is_openai(out.endpoint) and out.may_use("prompt_cache_key")):
        return {}
    if len(key) > _LONGEST_CACHE_KEY:
        key = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return {"prompt_cache_key": key}
