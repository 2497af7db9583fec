"""Which events are in view, and where each stands. The axis counts events, so that a long wait takes no room."""

from dataclasses import dataclass

_FEWEST = 16  # events in view
_PIXELS_PER_SAMPLE = 2


@dataclass
class Scale:
    total: int = 1
    left: int = 0
    width: int = 1
    window: tuple[float, float] | None = None  # its first event and its length; None: the whole run

    @property
    def first(self) -> float:
        return self.window[0] if self.window else 1

    @property
    def span(self) -> float:
        return self.window[1] if self.window else max(_FEWEST, self.total - 1)

    @property
    def last(self) -> int:
        return min(self.total, int(self.first + self.span) + 1)

    @property
    def step(self) -> int:
        """Events per sample: a power of two, so that a growing run does not shimmer."""
        return 1 << int(self.span * _PIXELS_PER_SAMPLE / self.width).bit_length()

    def x(self, seq: float) -> float:
        return self.left + (seq - self.first) / self.span * self.width

    def seq(self, x: float) -> int:
        return max(1, min(self.total, round(self.first + (x - self.left) / self.width * self.span)))

    def zoom(self, factor: float, around: int) -> None:
        span = max(_FEWEST, self.span / factor)
        self._place(around - (around - self.first) * span / self.span, span)

    def pan(self, pixels: float) -> None:
        self._place(self.first + pixels / self.width * self.span, self.span)

    def include(self, seq: int) -> None:
        if not self.first <= seq <= self.first + self.span:
            self._place(seq - self.span * (0.1 if seq < self.first else 0.9), self.span)

    def _place(self, first: float, span: float) -> None:
        self.window = None if span >= self.total - 1 else (max(1, min(first, self.total - span)), span)
