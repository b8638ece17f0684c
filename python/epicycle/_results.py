"""What runs, sweeps and explorations give."""

from __future__ import annotations

import dataclasses
import html
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import UsageError
from ._handles import Record
from ._options import near

if TYPE_CHECKING:
    import pandas

REAL, WORD = np.dtype(np.float64), np.dtype(np.int64)
TYPES: dict[int, Any] = {c.BOOLEAN: bool, c.INTEGER: int, c.REAL: float}


def frame(page: str) -> str:
    """A page within a notebook, which its scripts cannot reach."""
    return (
        '<iframe sandbox="allow-scripts allow-downloads" '
        'style="width: 100%; height: 640px; border: 0; resize: vertical" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


class UnknownName(UsageError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def unknown(name: Any, what: str, names: Mapping[str, Any]) -> UnknownName:
    hint = "".join(f"; did you mean '{other}'?" for other in near(str(name), names))
    return UnknownName(f"there is no {what} {name!r}{hint}")


def objects(values: list[Any]) -> NDArray[Any]:
    array = np.empty(len(values), object)
    for i, value in enumerate(values):
        array[i] = value
    return array


class Signal(NamedTuple):
    """The samples of one signal, in order. An event has several at one time."""

    time: NDArray[np.float64]
    microstep: NDArray[np.int64]
    values: NDArray[Any]


class Result(Mapping[str, Signal]):
    """The signals of a run, by name (where "[0]" may be left out) or by legend."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, record: Record, report: Callable[[], str] | None) -> None:
        self._record = record
        self._words = memoryview(record.table).cast("q")
        self._width = len(record.columns.names)
        self._count = (len(self._words) - 2 * self._width) // 4
        self._signals: dict[int, Signal] = {}
        self._report = report
        self._page: str | None = None

    @property
    def seed(self) -> int | None:
        """The seed that repeats the run, if it depends on one."""
        return self._record.seed

    @property
    def warnings(self) -> list[str]:
        return self._record.warnings

    @property
    def counts(self) -> dict[str, int]:
        """Of iterations, steps, rejected_steps and events."""
        return dict(zip(c.COUNTERS, self._record.counts))

    @property
    def statistics(self) -> dict[str, float]:
        """The figures that actors give at the end, by "actor.name"."""
        return {f"{n[1]}.{n[2]}": n[3] for n in self._record.notes if n[0] == "statistic"}

    @property
    def text(self) -> str:
        """What the model has written to standard output."""
        return "".join(note[1] for note in self._record.notes if note[0] == "text")

    def __len__(self) -> int:
        return self._width

    def __iter__(self) -> Iterator[str]:
        return iter(self._record.columns.names)

    def __getitem__(self, name: str) -> Signal:
        index = self._record.columns.indices.get(name)
        if index is None:
            raise unknown(name, "signal", self._record.columns.indices)
        signal = self._signals.get(index)
        if signal is None:
            table, offset, count = self._record.table, *self._place(index)
            stride, kinds = 8 * self._count, self._words[self._width + index]
            time = np.frombuffer(table, REAL, count, offset)
            microstep = np.frombuffer(table, WORD, count, offset + stride)
            values = np.frombuffer(table, REAL, count, offset + 2 * stride)
            if kinds >> c.OTHER:
                values = self._mixed(index, values)
            elif kinds and not kinds >> c.REAL:
                values = values.astype(int if kinds >> c.INTEGER else bool)
            signal = self._signals[index] = Signal(time, microstep, values)
        return signal

    def _place(self, index: int) -> tuple[int, int]:
        """Where a signal's times begin, in bytes, and how many there are."""
        first = self._words[index - 1] if index else 0
        return 16 * self._width + 8 * first, self._words[index] - first

    def _marks(self, index: int) -> NDArray[Any]:
        offset, count = self._place(index)
        return np.frombuffer(self._record.table, WORD, count, offset + 24 * self._count)

    @cached_property
    def _others(self) -> dict[int, list[Any]]:
        others: dict[int, list[Any]] = {}
        for note in self._record.notes:
            if note[0] == "value":
                others.setdefault(note[1], []).append(note[2])
        return others

    def _mixed(self, index: int, numbers: NDArray[Any]) -> NDArray[Any]:
        others, kinds = iter(self._others[index]), self._marks(index) % 16
        values = [
            next(others) if kind == c.OTHER else TYPES[kind](number)
            for kind, number in zip(kinds.tolist(), numbers.tolist())
        ]
        try:
            array = np.array(values)
        except ValueError:  # arrays of several lengths
            return objects(values)
        return array if array.dtype.kind in "bif" else objects(values)

    def to_pandas(self) -> pandas.DataFrame:
        """The table of `-o FILE.csv`: time, microstep and a column for each signal."""
        import pandas

        names, legends, _ = self._record.columns
        rows = [self._marks(index) // 16 for index in range(len(names))]
        count = max((own[-1] + 1 for own in rows if len(own)), default=0)
        table: dict[str, Any] = {"time": np.zeros(count), "microstep": np.zeros(count, WORD)}
        uses = Counter([*table, *(legend or name for name, legend in zip(names, legends))])
        for name, legend, own in zip(names, legends, rows):
            heading = legend if uses[legend] == 1 else f"{legend} ({name})" if legend else name
            table["time"][own], table["microstep"][own], values = self[name]
            column = pandas.Series(values if values.ndim == 1 else list(values), own)
            table[heading + " (signal)" * (heading in table)] = column.reindex(range(count))
        return pandas.DataFrame(table, copy=True)

    def to_html(self) -> str:
        """The report, as a page of its own. The run is repeated to make it."""
        if self._report is None:
            raise UsageError("a restored or unpickled run has no report; give output='FILE.html'")
        if self._page is None:
            self._page = self._report()
        return self._page

    def _repr_html_(self) -> str | None:
        return frame(self.to_html()) if self._report else None

    def __repr__(self) -> str:
        names = self._record.columns.names
        listed = ", ".join(names[:8] + ["..."] * (len(names) > 8))
        return f"<Result: {self._count} samples of {listed or 'nothing'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (dataclasses.replace(self._record, error=None), None)


def _column(name: str, cells: tuple[str, ...]) -> NDArray[Any]:
    if name == "seed":
        return np.array([int(cell) for cell in cells])
    if cells and set(cells) <= {"true", "false"}:
        return np.array([cell == "true" for cell in cells])
    try:
        if name not in ("status", "message", "sweep"):
            return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        pass
    return objects(list(cells))


class Sweep(Mapping[str, "NDArray[Any]"]):
    """The table of a sweep, by column: the varied values, "seed", "status", "x.final" ..."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, table: list[list[str]], summary: str, page: str) -> None:
        self._columns = {cells[0]: _column(cells[0], cells[1:]) for cells in zip(*table)}
        del self._columns["sweep"]
        self._summary = summary
        self._page = page

    def __len__(self) -> int:
        return len(self._columns)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise unknown(name, "column", self._columns)
        return self._columns[name]

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self._columns)

    def to_html(self) -> str:
        return self._page

    def _repr_html_(self) -> str:
        return frame(self._page)

    def __repr__(self) -> str:
        return self._summary


class Outcome(NamedTuple):
    """One way in which a model can end."""

    final: dict[str, Any]  # the last value of each signal
    choices: list[str]  # one path to it, for `run(choices=...)`
    paths: int
    error: str | None
    case: str  # what was varied, such as "e=0.5"


class Exploration(list[Outcome]):
    """The distinct outcomes."""

    is_complete = True
    """False if a limit has ended the search."""

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        rows = [{**outcome._asdict(), **outcome.final} for outcome in self]
        return pandas.DataFrame(rows).drop(columns="final", errors="ignore")
