"""A span, before the OpenTelemetry SDK encodes it."""

from dataclasses import dataclass, field

from workbench.exchange.exporting.otel.attributes import Attributes


@dataclass
class Span:
    name: str
    id: int
    parent: int | None
    start: float  # seconds since the epoch
    end: float
    attributes: Attributes
    remote: bool = False  # a call to another service
    error: str | None = None  # what went wrong, which may be left unsaid
    events: list[tuple[str, float, Attributes]] = field(default_factory=list)

    def fail(self, kind: str, message: str = "") -> None:
        self.attributes["error.type"], self.error = kind, message
