"""Workbench as an agent of Harbor: `harbor run --agent workbench.evaluate.harbor_agent:Workbench`."""

from workbench.evaluate.harbor_agent.agent import Workbench

__all__ = ["Workbench"]
