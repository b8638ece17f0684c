"""Keyword arguments, and Python's values as expressions."""

from __future__ import annotations

import difflib
import math
import numbers
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, TypedDict, Union

import numpy as np

from ._errors import UsageError
from ._library import SETTINGS

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Iterable[str]]
Options = dict[str, Any]


class AnalysisOptions(TypedDict, total=False):
    """The options of the command, with `_` for `-`. `output` is `-o`. None is as good as none."""

    set: Mapping[str, Any]
    seed: int | None
    solver: str | None
    rtol: float | None
    atol: float | None
    step: float | None
    output: Path | Iterable[Path] | None


class CaseOptions(AnalysisOptions, total=False):
    probe: Names
    stop_time: float | None
    iterations: int | None
    as_ptolemy: bool
    interval: float | None
    zeno: Literal["warn", "stop"]
    zeno_window: float | None
    max_chatter: int | None
    max_microsteps: int | None
    realtime: bool
    allow_write: bool
    x: str
    y: Names
    x_range: str
    y_range: str
    log: str
    x_label: str
    y_label: str
    title: str
    size: str | float
    by: str
    heat_map: bool


class RunOptions(CaseOptions, total=False):
    choices: Names
    checkpoint: Path | None
    restore: Path | None


FIGURE = frozenset("x y x_range y_range log x_label y_label title size by heat_map".split())


def expression(value: Any) -> str:
    """A string is an expression already, unless it is within an array or a record."""
    if type(value) is float and math.isfinite(value):
        return repr(value)
    return value if isinstance(value, str) else literal(value)


def literal(value: Any) -> str:
    if isinstance(value, float):
        if math.isfinite(value):
            return float.__repr__(value)
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return f"{value}L" if 2**53 < abs(int(value)) < 2**63 else str(value)
    if isinstance(value, numbers.Real):
        return literal(float(value))
    if isinstance(value, complex):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)} = {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return literal(value.item())
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return "[" + "; ".join(", ".join(map(literal, row)) for row in value.tolist()) + "]"
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):
        return "{" + ", ".join(map(literal, value)) + "}"
    raise UsageError(f"{value!r} is no value for a model")


def listed(given: Any) -> tuple[str, ...]:
    """One name or path, or several."""
    several = () if given is None else [given] if isinstance(given, (str, os.PathLike)) else given
    return tuple(os.fspath(one) for one in several)


def number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"{name} needs a number, not {value!r}") from None


def normal(given: Mapping[str, Any], known: Collection[str]) -> Options:
    """The options as plain values of their own, which later changes of the caller's leave alone."""
    options: Options = {}
    for name, value in given.items():
        if name not in known:
            hint = "".join(f"; did you mean '{n}'?" for n in near(name, known))
            raise UsageError(f"there is no option '{name}' here{hint}")
        if value is None:
            continue
        if name == "set":
            if not hasattr(value, "items"):
                raise UsageError("set needs a mapping from paths to values, such as {'e': 0.5}")
            value = {path: expression(item) for path, item in value.items()}
        elif name == "zeno":
            if value not in ("warn", "stop"):
                raise UsageError(f"zeno needs 'warn' or 'stop', not {value!r}")
            value = value == "stop"
        elif name in SETTINGS:
            value = number(name, value)
        elif name == "seed":
            if not isinstance(value, numbers.Integral) or not -(2**63) <= int(value) < 2**64:
                raise UsageError(f"seed needs a whole number of up to 64 bits, not {value!r}")
            value = int(value)
        elif name in ("probe", "output", "choices", "y"):
            value = listed(value)
        options[name] = value
    return options


def near(name: str, names: Iterable[str]) -> list[str]:
    return difflib.get_close_matches(name, list(names), 1)
