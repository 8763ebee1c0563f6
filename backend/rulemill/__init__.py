"""Pre-annotation for short texts: rules that people approved first, a model behind them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulemill.core.classify.hybrid import HybridClassifier
    from rulemill.core.clustering.clusterer import HebbianClusterer
    from rulemill.core.learner.learner import Learner
    from rulemill.core.mining.miner import PatternMiner

__all__ = ["HebbianClusterer", "HybridClassifier", "Learner", "PatternMiner"]

_MODULES = {
    "HebbianClusterer": "clustering.clusterer",
    "HybridClassifier": "classify.hybrid",
    "Learner": "learner.learner",
    "PatternMiner": "mining.miner",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `rulemill --help` does not wait for scikit-learn and numba.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"rulemill.core.{_MODULES[name]}"), name)
