"""The host's half of a trial: it installs Workbench, hands over the orders and reports to Harbor."""

import asyncio
import json
import shlex
import tempfile
import uuid
from pathlib import Path
from typing import Any

from harbor.agents.agent_auth_resolution import ResolvedModelConnection, require_api_key_for_default_endpoint
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import ApiError, BaseInstalledAgent, NonZeroAgentExitCodeError
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

from workbench.core.config import KEY_VARIABLES
from workbench.evaluate.harbor.trial import NAME, Orders, Outcome
from workbench.evaluate.harbor.wheel import build_wheel
from workbench.evaluate.harbor_agent.options import CONNECTION, Options, mcp_config, model_flags
from workbench.system.about import version

_ROOT = "/installed-agent/workbench"
_PYTHON = f"{_ROOT}/venv/bin/python -I"  # isolated, so that no file or variable of the task's shadows a module
_NEEDS_CURL = 42
_FINISH_SECONDS = 600


class Workbench(BaseInstalledAgent):  # type: ignore[misc]
    capabilities = AgentCapabilities(atif=True, base_url=True, reasoning_effort=True, mcp_servers=True)
    options_model = Options
    options: Options
    MODEL_CONNECTION = CONNECTION
    DEFAULT_SETUP_TIMEOUT_SEC = 900.0  # it may have to fetch a Python

    @staticmethod
    def name() -> str:
        return NAME

    @classmethod
    def import_path(cls) -> str:
        return f"{__package__}:{cls.__name__}"

    @classmethod
    def check_model_credentials(cls, connection: ResolvedModelConnection, **_: Any) -> None:
        model_flags(connection)
        require_api_key_for_default_endpoint(connection, NAME)

    def get_version_command(self) -> str:
        return f"{_PYTHON} -c 'from workbench.system.about import version; print(version())'"

    async def install(self, environment: BaseEnvironment) -> None:
        if self.options.version not in (None, version()):
            raise ValueError(f"Only the host's Workbench, {version()}, can be installed.")
        await self.ensure_system_dependencies(environment, ("bash",))
        await self._make_folder(environment, _ROOT)
        with tempfile.TemporaryDirectory() as folder:
            wheel = await asyncio.to_thread(build_wheel, Path(folder))
            for file in (wheel, Path(__file__).with_name("install.sh")):
                await self._upload_agent_owned_file(environment, file, f"{_ROOT}/{file.name}")
        command = f"sh {_ROOT}/install.sh {_ROOT} {_ROOT}/{wheel.name}"
        result = await environment.exec(command=command)
        if result.return_code == _NEEDS_CURL:
            await self.ensure_system_dependencies(environment, ("curl", "ca_certificates"))
            result = await environment.exec(command=command)
        if result.return_code:
            said = f"{result.stdout or ''}{result.stderr or ''}"[-2000:]
            raise RuntimeError(f"Workbench could not be installed (exit code {result.return_code}): {said}")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        folder = await self._hand_over(self.render_instruction(instruction), environment)
        helper = f"{_PYTHON} -m workbench.evaluate.harbor.trial"
        try:
            await self.exec_as_agent(environment, f"{helper} work {folder}")
        finally:
            # Harbor's time-out cancels this call, then grades: by then the work must have stopped, and be on record.
            finishing = asyncio.ensure_future(self._finish(f"{helper} finish {folder}", environment, context))
            try:
                outcome = await asyncio.shield(finishing)
            except asyncio.CancelledError:
                await finishing
                raise
        if outcome is None:
            raise NonZeroAgentExitCodeError("Workbench left no account of its run. The trial's log says why.")
        if outcome.status == "error":
            raise (NonZeroAgentExitCodeError if outcome.run else NotStartedError)(outcome.detail)
        if outcome.reason == "provider":  # no failure of the agent's, so Harbor must not count it as one
            raise ApiError(outcome.detail)

    async def _hand_over(self, instruction: str, environment: BaseEnvironment) -> str:
        """In a private file, since some environments put a command's variables on a command line."""
        connection = self.model_connection
        wire, flags = model_flags(connection)
        orders = Orders(
            instruction=instruction,
            flags=[*flags, *self.options.run_flags()],
            keys={KEY_VARIABLES[wire]: connection.api_key or ""},
            workspace=self.options.workspace,
            mcp_servers=mcp_config(self.mcp_servers),
            logs=str(self.environment_logs_dir),
        )
        folder = f"{_ROOT}-{uuid.uuid4().hex[:8]}"  # each step of a task has its own
        await self._make_folder(environment, folder)
        await self.exec_as_root(environment, f"chmod 700 {folder}")
        await self._upload_config_text(
            environment, content=json.dumps(orders.model_dump()), remote_path=f"{folder}/orders.json", filename="orders"
        )
        return folder

    async def _make_folder(self, environment: BaseEnvironment, folder: str) -> None:
        user = (await self.exec_as_agent(environment, "id -u")).stdout.split()[-1]
        await self.exec_as_root(environment, f"mkdir -p {folder} && chown {shlex.quote(user)} {folder}")

    async def _finish(self, command: str, environment: BaseEnvironment, context: AgentContext) -> Outcome | None:
        """It never raises, which would hide a time-out."""
        try:
            result = await self.exec_as_agent(environment, command, timeout_sec=_FINISH_SECONDS)
            outcome = Outcome.model_validate_json(result.stdout.strip().splitlines()[-1])
        except Exception:  # each kind of environment has errors of its own
            self.logger.exception("Workbench's run could not be collected")
            return None
        for problem in outcome.problems:
            self.logger.warning(problem)
        if usage := outcome.usage:
            context.n_input_tokens, context.n_cache_tokens = usage.input_tokens, usage.cached_tokens
            context.n_output_tokens, context.cost_usd = usage.output_tokens, usage.usd
        context.metadata = {NAME: outcome.model_dump(mode="json") | {"workflow": self.options.workflow}}
        return outcome


class NotStartedError(RuntimeError):
    """Workbench refused the trial's settings, so no model was asked."""
