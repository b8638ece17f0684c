"""Epicycle, a simulator for hybrid systems. Start with `load` or `loads`."""

from ._analyses import Fit, Linearization, SteadyState
from ._errors import (
    AssertionFailed,
    Error,
    Interrupted,
    ModelError,
    ModelWarning,
    RunError,
    UnsupportedError,
    UsageError,
)
from ._library import lib as _lib
from ._model import Model, Simulation, load, loads
from ._results import Exploration, Outcome, Result, Signal, Sweep

__version__: str = _lib.epicycle_version().decode()

__all__ = [
    "AssertionFailed",
    "Error",
    "Exploration",
    "Fit",
    "Interrupted",
    "Linearization",
    "Model",
    "ModelError",
    "ModelWarning",
    "Outcome",
    "Result",
    "RunError",
    "Signal",
    "Simulation",
    "SteadyState",
    "Sweep",
    "UnsupportedError",
    "UsageError",
    "load",
    "loads",
]
