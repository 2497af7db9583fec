"""The file tools on one real folder, with no sandbox around it."""

import os
from pathlib import Path

from workbench.core.config import ModelChoice, Models, RunConfig
from workbench.core.results import ToolResult
from workbench.store.objects import ObjectStore
from workbench.tools.base import ToolContext, ToolError
from workbench.tools.files import FILE_TOOLS
from workbench.tools.search import SEARCH

KEY = "sk-test-0123456789abcdef"


class Desk:
    def __init__(self, base: Path) -> None:
        self.root = base / "project"
        self.root.mkdir()
        self.objects = ObjectStore(base / "objects")
        model = ModelChoice(provider="scripted", name="none")
        config = RunConfig(
            goal="", workspace=str(self.root), models=Models(manager=model, executor=model, auditor=model)
        )
        self._context = ToolContext(objects=self.objects, config=config, files=self, secrets=(KEY,))

    def resolve_read(self, path: str) -> Path:
        if not (real := Path(os.path.realpath(self.root / path))).is_relative_to(self.root):
            raise ToolError("Outside the workspace.", "denied")
        return real

    resolve_write = resolve_read

    def listdir(self, path: str) -> list[tuple[str, bool]]:
        with os.scandir(self.resolve_read(path)) as entries:
            return sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries)

    def put(self, name: str, content: str | bytes) -> Path:
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    async def call(self, name: str, **arguments: object) -> ToolResult:
        [tool] = (tool for tool in (*FILE_TOOLS, SEARCH) if tool.name == name)
        result = await tool.call(arguments, self._context)
        result.model_dump_json()  # every result must fit the log
        return result

    async def text(self, name: str, **arguments: object) -> str:
        return (await self.call(name, **arguments)).text
