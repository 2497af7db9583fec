"""The SDKs' exceptions, turned into those that `Client` promises."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from workbench.providers.failure import Failure


@contextmanager
def translated(sdk_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except sdk_error as error:
        response = getattr(error, "response", None)
        if isinstance(response, httpx2.Response):
            raise Failure.parse(_body(response), response.status_code, response.headers) from None
        if isinstance(error.__cause__, httpx2.HTTPError):
            raise error.__cause__ from None
        raise httpx2.TransportError(str(error.__cause__ or error)) from None


def _body(response: httpx2.Response) -> object:
    try:
        return json.loads(response.text)
    except httpx2.ResponseNotRead:
        return response.reason_phrase
    except (ValueError, RecursionError):
        page = response.text.lstrip().startswith("<")  # a proxy's, which says no more than its status
        return response.reason_phrase if page else response.text
