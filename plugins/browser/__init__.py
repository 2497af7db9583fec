"""Gives the executor and the auditor a real browser each."""

from collections.abc import Sequence

from workbench.api.plugin import Options, Place, Toolbox, hook


@hook
def workbench_toolboxes(place: Place, options: Options) -> Sequence[Toolbox]:
    from .toolbox import Browsers

    return [Browsers(place, options)]
