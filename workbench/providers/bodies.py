"""A request as its wire spells it, without sending it."""

from collections.abc import Callable

from workbench.core.config import ModelChoice
from workbench.core.messages import Json, Request
from workbench.core.text import encodable
from workbench.providers.endpoint import Endpoint
from workbench.providers.history import mend
from workbench.providers.quirks import Quirks
from workbench.providers.registry import wire_of
from workbench.providers.wire import Outgoing


def first_body(choice: ModelChoice, request: Request, load_image: Callable[[str], bytes]) -> Json:
    """As it is first tried. A server that refuses an option is then sent the same without it."""
    quirks, endpoint = Quirks(effort=choice.effort), Endpoint(choice.provider, choice.base_url)
    outgoing = Outgoing(choice.name, request, mend(request, choice.id, quirks, load_image), quirks, endpoint)
    body: Json = encodable(wire_of(choice.provider).encode(outgoing))
    return body
