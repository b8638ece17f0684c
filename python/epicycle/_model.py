"""Models, and runs that are driven step by step."""

from __future__ import annotations

import base64
import functools
import math
import os
import threading
import uuid
import weakref
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from . import _library as c
from ._analyses import Fit, Linearization, SteadyState
from ._engine import Action, Engine
from ._errors import Error, UsageError, warn
from ._handles import Record, Source, encode
from ._options import AnalysisOptions, CaseOptions, Names, Options, Path, RunOptions
from ._options import expression, listed, literal, normal, number
from ._results import Exploration, Outcome, Result, Sweep

if TYPE_CHECKING:
    from typing_extensions import Unpack

TO_THE_END: list[Action] = [("advance", c.UNTIL, math.inf)]


def load(
    path: Path,
    *,
    class_path: Path | Iterable[Path] = (),
    plugins: Path | Iterable[Path] = (),
    native: bool = True,
) -> Model:
    """Loads a model or an FMU. With `native=False`, FMUs and plugins are refused."""
    encode(path)
    text = None
    try:
        if not os.fspath(path).lower().endswith(".fmu"):
            with open(path, "rb") as file:
                text = file.read()
    except OSError:
        pass  # The library says why.
    is_plain = text is not None and b"\0" not in text
    return Model(_source(path, text if is_plain else None, class_path, plugins), native)


def loads(
    text: str,
    *,
    path: Path = "model.xml",
    class_path: Path | Iterable[Path] = (),
    plugins: Path | Iterable[Path] = (),
    native: bool = True,
) -> Model:
    """Loads a model from its XML, as if that stood at `path`."""
    return Model(_source(path, encode(text.lstrip()), class_path, plugins), native)


def _source(path: Path, text: bytes | None, class_path: Any, plugins: Any) -> Source:
    inherited = [f for f in os.environ.get("EPICYCLE_PATH", "").split(":") if os.path.exists(f)]
    folders, plugins = (*listed(class_path), *inherited), listed(plugins)
    whole = functools.partial(os.path.join, os.getcwd())
    return Source(
        whole(path), os.fspath(path), text, tuple(map(whole, folders)), tuple(map(whole, plugins))
    )


def _engine_for(source: Source, native: bool) -> Engine:
    """Native code never runs in the interpreter's own process."""
    try:
        return Engine(source, False)
    except UsageError as error:
        if not native or not (source.plugins or "is native code" in str(error)):
            raise
    from ._worker import Worker

    return cast(Engine, Worker(source))


def _varied(vary: Mapping[str, Any] | None) -> dict[str, str]:
    def levels(values: Any) -> str:
        is_one = isinstance(values, str) or not isinstance(values, Iterable)
        return expression(values) if is_one else ", ".join(map(expression, values))

    return {path: levels(values) for path, values in (vary or {}).items()}


def _given(**settings: Any) -> dict[str, float]:
    return {name: number(name, value) for name, value in settings.items() if value is not None}


def _limit(name: str, value: float | None) -> float:
    if value is not None and not number(name, value) >= 1:
        raise UsageError(f"{name} must be at least 1, not {value}")
    return min(float(value or 0), 2**42)


def _pairs(given: Any, default: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(name, default if value is None else value) for name, value in given.items()]
    return [(name, default) for name in listed(given)]


def _measurements(data: Any) -> list[Action]:
    if isinstance(data, (str, os.PathLike, list, tuple)):
        return [("read_data", path) for path in listed(data)]
    if "time" not in data and getattr(getattr(data, "index", None), "name", None) == "time":
        data = data.reset_index()
    if "time" not in data:
        raise UsageError("the data needs a column 'time', with the model's times")
    columns = {}
    for name in data:
        try:
            column = np.asarray(data[name])
            if column.dtype.kind in "mM" or column.ndim != 1 or len(column) != len(data["time"]):
                raise ValueError
            columns[name] = np.ascontiguousarray(column, float)
        except (TypeError, ValueError):
            raise UsageError(f"the column {name!r} needs a number for each time") from None
    times = columns.pop("time")
    if columns.pop("microstep", None) is not None:
        # As in a run's own file, an instant at which a signal jumps has no one value.
        for name, values in columns.items():
            present = np.flatnonzero(~np.isnan(values))
            again = times[present[1:]] == times[present[:-1]]
            jumps = times[present[1:][again & (values[present[1:]] != values[present[:-1]])]]
            columns[name] = np.where(np.isin(times, jumps), np.nan, values)
            columns[name][present[1:][again]] = np.nan
    return [("add_data", str(name), times, values, len(times)) for name, values in columns.items()]


class Model:
    """A loaded model, from `load` or `loads`. It never changes, so threads may share it."""

    name: str
    parameters: dict[str, str]
    """Those of the top level, with their expressions."""
    inputs: list[str]
    """The input ports of the top level."""
    signals: list[str]
    """What a run records, unless it has probes."""

    def __init__(self, source: Source, native: bool) -> None:
        self._origin = source, native
        self._engine = _engine_for(source, native)
        self.name, self.parameters, self.inputs, signals = self._engine.describe()
        self.signals = list(signals)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, self._origin

    def __repr__(self) -> str:
        return f"<Model {self.name!r} from {self._origin[0].shown}>"

    def to_svg(self) -> str:
        """The block and state diagrams."""
        return self._engine.draw()

    def _repr_html_(self) -> str:
        picture = base64.b64encode(self.to_svg().encode()).decode()
        return f'<img alt="The diagram of the model" src="data:image/svg+xml;base64,{picture}">'

    def _result(self, record: Record, options: Options, history: list[Action]) -> Result:
        if record.seed is not None:
            options = dict(options, seed=record.seed)
        report = functools.partial(self._engine.report, options, history)
        result = Result(record, None if "restore" in options else report)
        if record.error:
            record.error.result = result
            raise record.error
        return result

    def run(self, **options: Unpack[RunOptions]) -> Result:
        """Simulates the model to its end, with the options of `epicycle run`."""
        given = normal(options, RunOptions.__optional_keys__)
        return self._result(self._engine.run(given), given, TO_THE_END)

    def start(
        self,
        *,
        inputs: Names | None = None,
        events: Names = (),
        tunable: Names = (),
        **options: Unpack[RunOptions],
    ) -> Simulation:
        """Begins a run that the caller drives.

        `inputs` are ports that keep each value until the next: by default, all that are not among
        `events`, which send each value once. `tunable` are parameters that may be set on the way.
        """
        given = normal(options, RunOptions.__optional_keys__)
        events = listed(events)
        held = [port for port in self.inputs if port not in events] if inputs is None else inputs
        given.update(inputs=listed(held), events=events, tunable=listed(tunable))
        return Simulation(self, given)

    def sweep(
        self,
        vary: Mapping[str, Any] | None = None,
        *,
        cases: Path | Iterable[Path] = (),
        runs: int = 1,
        jobs: int | None = None,
        timeout: float | None = None,
        resume: bool = False,
        summary: Path | Iterable[Path] = (),
        **options: Unpack[CaseOptions],
    ) -> Sweep:
        """Runs every combination of the values: sequences, or text as `--vary` takes it."""
        given = normal(options, CaseOptions.__optional_keys__)
        settings = _given(runs=runs, jobs=jobs, timeout=timeout, resume=resume)
        files = listed(cases), listed(summary)
        return Sweep(*self._engine.sweep(given, _varied(vary), *files, settings))

    def explore(
        self,
        vary: Mapping[str, Any] | None = None,
        *,
        cases: Path | Iterable[Path] = (),
        max_branches: int | None = None,
        max_memory: float | None = None,
        **options: Unpack[CaseOptions],
    ) -> Exploration:
        """Every outcome of the model's nondeterministic choices. `max_memory` is in MiB."""
        given = normal(options, CaseOptions.__optional_keys__)
        limits = _limit("max_branches", max_branches), _limit("max_memory", max_memory) * 2**20
        notes = self._engine.explore(given, _varied(vary), listed(cases), *limits)
        found = Exploration(
            Outcome(final, choices, int(paths), error or None, case)
            for _, case, paths, error, choices, final in (n for n in notes if n[0] == "outcome")
        )
        found.is_complete = not any(note[1] for note in notes if note[0] == "coverage")
        if not found.is_complete:
            warn("the list is partial; raise max_branches or max_memory, or shorten the run")
        return found

    def _analyse(
        self, question: str, options: AnalysisOptions, wishes: list[Action], **settings: Any
    ) -> dict[str, Any]:
        for name, value in _given(**settings).items():
            wishes.append(("set", c.ANALYSIS_SETTINGS.index(name), value))
        given = normal(options, AnalysisOptions.__optional_keys__)
        return self._engine.analyse(question, given, wishes)

    @staticmethod
    def _channels(inputs: Any, outputs: Names) -> list[Action]:
        held = [("add_input", name, number(name, x)) for name, x in _pairs(inputs, math.nan)]
        return [*held, *(("add_output", name) for name in listed(outputs))]

    def steady(
        self,
        inputs: Names | Mapping[str, float | None] = (),
        outputs: Names = (),
        *,
        at: float | None = None,
        **options: Unpack[AnalysisOptions],
    ) -> SteadyState:
        """An equilibrium of the modes at the start, or at the time `at`."""
        return SteadyState(self._analyse("steady", options, self._channels(inputs, outputs), at=at))

    def linearize(
        self,
        inputs: Names | Mapping[str, float | None] = (),
        outputs: Names = (),
        *,
        at: float | None = None,
        steady: bool = False,
        **options: Unpack[AnalysisOptions],
    ) -> Linearization:
        """The exact matrices at the start, at the time `at`, or at a steady state from there."""
        wishes = self._channels(inputs, outputs)
        return Linearization(self._analyse("linearize", options, wishes, at=at, steady=steady))

    def fit(
        self,
        data: Any,
        free: Names | Mapping[str, tuple[float | None, float | None] | None],
        *,
        jobs: int | None = None,
        **options: Unpack[AnalysisOptions],
    ) -> Fit:
        """Bounded least squares, from the model's values.

        `data` is a CSV file, or a DataFrame or a dict with a column "time", where NaN is a gap.
        `free` names the parameters, or maps them to their lower and upper bounds.
        """
        wishes = _measurements(data)
        for path, bounds in _pairs(free, (None, None)):
            if np.shape(bounds) != (2,):
                raise UsageError(f"the bounds of '{path}' must be a pair, such as (0, None)")
            low = -math.inf if bounds[0] is None else number(path, bounds[0])
            high = math.inf if bounds[1] is None else number(path, bounds[1])
            wishes.append(("add_parameter", path, low, high))
        return Fit(self._analyse("fit", options, wishes, jobs=jobs))


class Simulation:
    """A run that stands still between calls, from `Model.start`. `with` finishes it."""

    def __init__(self, model: Model, options: Options) -> None:
        self._model = model
        self._options = options
        self._key = uuid.uuid4().int
        self._history: list[Action] = []
        self._lock = threading.Lock()
        self._final: Record | None = None
        model._engine.start(self._key, options)
        weakref.finalize(self, model._engine.forget, self._key)

    def _ask(self, *action: Any) -> Any:
        with self._lock:
            return self._model._engine.act(self._key, action)

    def _do(self, *action: Any) -> None:
        try:
            self._ask(*action)
        except UsageError:
            raise
        except BaseException as error:
            # The report must end where the run did.
            has_failed = isinstance(error, Error) and error.status < 128
            if has_failed:
                self._history.append(action)
            elif action[0] == "advance":
                self._history.append(("advance", c.UNTIL, self.time))
            raise
        self._history.append(action)

    @property
    def time(self) -> float:
        return float(self._ask("where")[0])

    @property
    def done(self) -> bool:
        """Whether it can advance no further."""
        return bool(self._ask("where")[1])

    def until(self, time: float) -> None:
        """Advances through every event up to and at that time."""
        self._do("advance", c.UNTIL, number("time", time))

    def step(self, count: int = 1) -> None:
        """Advances by so many tags."""
        if not abs(number("count", count)) < 2**62:
            raise UsageError(f"{count} steps are too many")
        self._do("advance", c.STEP, float(count))

    def set(self, name: str, value: Any, *, at: float | None = None) -> None:
        """Gives a value to an input port, now or `at` a later time, or to a tunable parameter."""
        is_port = name in self._options["inputs"] or name in self._options["events"]
        if not is_port and (name not in self._options["tunable"] or at is not None):
            raise UsageError(
                f"'{name}' is not an open input port"
                + (", nor in start(tunable=...)" if at is None else ", so it cannot be set later")
            )
        given = float(value) if isinstance(value, float) else literal(value)
        self._do("put", name, given, None if at is None else number("at", at))

    def __getitem__(self, name: str) -> Any:
        """The latest value of a signal, or None."""
        kind, value = self._ask("read", name)
        return value if kind <= c.REAL else self.result()[name].values[-1]

    def result(self) -> Result:
        """What it has recorded so far."""
        return self._model._result(self._ask("record"), self._options, self._history[:])

    def finish(self) -> Result:
        """Ends it where it stands, and completes its outputs."""
        if self._final is None:
            self._final = self._ask("finish", False)
        return self._model._result(cast(Record, self._final), self._options, self._history)

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            self.finish()
        except Error:
            if error is None:
                raise
