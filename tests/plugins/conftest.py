import sys
import textwrap

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a plugin out as pip would, on this process's path."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    modules = []

    def install(name, source):
        module, info = f"plugin_{name}", site / f"plugin_{name}-1.0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: plugin-{name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[workbench.plugins]\n{name} = {module}\n")
        (site / f"{module}.py").write_text("from workbench.api.plugin import *\n" + textwrap.dedent(source))
        sys.modules.pop(module, None)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)
