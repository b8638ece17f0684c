"""What steady, linearize and fit give."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._results import frame

if TYPE_CHECKING:
    import pandas

Matrix = NDArray[np.float64]


def _column(result: tuple[list[str], Matrix], index: int = 0) -> dict[str, float]:
    return {name: float(row[index]) for name, row in zip(*result)}


def _poles(answer: dict[str, Any]) -> NDArray[np.complex128]:
    poles: NDArray[np.complex128] = answer["poles"][1].ravel().view(np.complex128)
    return poles


class Answer:
    def __init__(self, answer: dict[str, Any]) -> None:
        self.warnings: list[str] = answer["warnings"]
        self._summary: str = answer["summary"]
        self._page: str = answer["page"]

    def to_html(self) -> str:
        return self._page

    def _repr_html_(self) -> str:
        return frame(self._page)

    def __repr__(self) -> str:
        return self._summary


class SteadyState(Answer):
    """Where the derivatives are zero. The poles are empty if they were not found."""

    def __init__(self, answer: dict[str, Any]) -> None:
        super().__init__(answer)
        self.states = _column(answer["states"])
        self.outputs = _column(answer["outputs"])
        self.poles = _poles(answer)


class Linearization(Answer):
    """dx' = A dx + B du and dy = C dx + D du. It unpacks as A, B, C, D."""

    def __init__(self, answer: dict[str, Any]) -> None:
        super().__init__(answer)
        self.states: list[str] = answer["states"][0]
        self.inputs: list[str] = answer["inputs"][0]
        self.outputs: list[str] = answer["outputs"][0]
        self.A: Matrix = answer["A"][1]
        self.B: Matrix = answer["B"][1]
        self.C: Matrix = answer["C"][1]
        self.D: Matrix = answer["D"][1]
        self.poles = _poles(answer)
        self.point = {key: _column(answer[key]) for key in ("states", "inputs", "outputs")}

    def __iter__(self) -> Iterator[Matrix]:
        return iter((self.A, self.B, self.C, self.D))

    def to_scipy(self) -> Any:
        """As a scipy.signal.StateSpace."""
        from scipy.signal import StateSpace

        return StateSpace(*self)

    def to_control(self) -> Any:
        """As a python-control StateSpace, with the names, in which each "." becomes "_"."""
        import control

        names = {
            key: [name.replace(".", "_") for name in getattr(self, key)]
            for key in ("states", "inputs", "outputs")
        }
        return control.ss(*self, **names)


class Fit(Answer):
    """The estimates, in the order given, and the residual sum of squares."""

    def __init__(self, answer: dict[str, Any]) -> None:
        super().__init__(answer)
        self.parameters = _column(answer["parameters"])
        self.standard_errors = _column(answer["parameters"], 1)
        self.covariance: Matrix = answer["covariance"][1]
        self.rss = sum(_column(answer["series"], 1).values())
        self._series: list[str] = answer["series"][0]
        self._points: Matrix = answer["points"][1]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each point: signal, time, measured, fitted and residual."""
        import pandas

        table = pandas.DataFrame(self._points, columns=["signal", "time", "measured", "fitted"])
        table["signal"] = [self._series[int(index)] for index in self._points[:, 0]]
        table["residual"] = table["measured"] - table["fitted"]
        return table
