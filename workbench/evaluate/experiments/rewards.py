"""The verifiers' rewards, for training data."""

from workbench.evaluate.experiments.store import trials_by_run
from workbench.store.home import Home


def rewards_by_run(home: Home) -> dict[str, float]:
    return {run: trial.reward for run, trial in trials_by_run(home).items() if trial.reward is not None}
