"""What a row may draw on beside its own event."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from workbench.client.run import Run
from workbench.core.config import RunConfig
from workbench.ui.transcript.canvas.blocks import Fold
from workbench.ui.transcript.loader import Loader
from workbench.ui.transcript.pager import Pager

Opener = Callable[[str, Callable[[], str], bool], None]  # a title, what loads the text, and whether it is a diff


@dataclass(frozen=True)
class Scene:
    seq: int
    folds: Mapping[str, bool]
    run: Run
    config: RunConfig
    pager: Pager
    loader: Loader
    open: Opener
    reveal: Callable[[int], None]
    fork: Callable[[int], None]  # asks for a fork after that event
    enlarge: Callable[[str, str], None]  # a stored image, and a title

    def fold(self, name: str, default: bool = False) -> Fold:
        return Fold(name, self.folds.get(name, default))
