"""All that is done with a model. Only plain data goes in and out, so any process will do."""

from __future__ import annotations

import csv
import ctypes
import math
import os
import tempfile
from typing import Any

import numpy as np

from . import _library as c
from ._errors import Error, Interrupted, RunError, UsageError, warn
from ._handles import Handle, Loaded, Record, Registry, Run, Source, decode, encode
from ._library import lib, slow
from ._options import FIGURE, Options

MOST_VARIANTS = 8
NEED_SESSION = FIGURE | {"output", "checkpoint", "restore", "choices"}

Action = tuple[Any, ...]  # a method of Session, and its arguments


class Session:
    """A run that is under way."""

    def __init__(self, run: Run, options: Options) -> None:
        self.run = run
        self.checkpoint = options.get("checkpoint")
        self.ports = options.get("inputs", ()) + options.get("events", ())
        pointer = run.pointer
        if "restore" in options:
            run.check(slow.epicycle_run_restore(pointer, encode(options["restore"])))
        for choice in options.get("choices", ()):
            run.check(lib.epicycle_run_add_choice(pointer, encode(choice)))
        for path in options.get("output", ()):
            run.check(slow.epicycle_run_add_output(pointer, encode(path)))
        if self.checkpoint:
            run.check(slow.epicycle_run_check_save(pointer, encode(self.checkpoint)))

    def advance(self, call: int, amount: float) -> None:
        run = self.run
        status = run.call(call, amount)
        # An interrupt that came too late for the last call has waited for this one.
        if status == Interrupted.status and not (run.fields.was_signalled or run.fields.is_full):
            status = run.call(call, amount)
        run.check(status)

    def put(self, name: str, given: float | str, time: float | None) -> None:
        run = self.run
        if isinstance(given, float):
            value = lib.epicycle_real(given)
        else:
            value = lib.epicycle_run_evaluate(run.pointer, encode(given))
            run.check(UsageError.status if lib.epicycle_value_kind(value) == c.ABSENT else 0)
        if name in self.ports:
            time = lib.epicycle_run_tag(run.pointer).time if time is None else time
            run.check(lib.epicycle_run_inject(run.pointer, encode(name), time, value))
        else:
            run.check(lib.epicycle_run_set_parameter(run.pointer, encode(name), value))

    def where(self) -> tuple[float, bool]:
        pointer = self.run.pointer
        return lib.epicycle_run_tag(pointer).time, lib.epicycle_run_is_done(pointer)

    def read(self, name: str) -> tuple[int, Any]:
        """The kind of the latest value, and the value if it is a number."""
        index = self.run.model.columns.indices.get(name)
        if index is None:
            return c.OTHER, None
        value = lib.epicycle_run_read(self.run.pointer, index, None)
        kind = lib.epicycle_value_kind(value)
        if kind == c.BOOLEAN or kind == c.INTEGER:
            return kind, (bool if kind == c.BOOLEAN else int)(lib.epicycle_value_integer(value))
        return kind, lib.epicycle_value_real(value) if kind == c.REAL else None

    def record(self, error: Error | None = None) -> Record:
        return self.run.record(self.run.model.columns, error)

    def finish(self, runs_on: bool) -> Record:
        """However it ends, the outputs are completed."""
        run = self.run
        try:
            try:
                if runs_on:
                    self.advance(c.UNTIL, math.inf)
                if self.checkpoint:
                    run.check(slow.epicycle_run_save(run.pointer, encode(self.checkpoint)))
            finally:
                status = slow.epicycle_run_finish(run.pointer)
            run.check(status)
        except Error as error:
            return self.record(error)
        return self.record()


class Engine:
    def __init__(self, source: Source, native: bool) -> None:
        self.registry = Registry(source, native)
        self.warnings: list[str] = []
        self.base = Loaded(self.registry, {}, (), self.warnings)
        self.variants: dict[tuple[Any, ...], Loaded] = {((), None, None, None): self.base}
        self.sessions: dict[object, Session] = {}

    def describe(self) -> tuple[str, dict[str, str], list[str], list[str]]:
        """The name, the parameters, the input ports and the signals."""
        model, text = self.base.pointer, ctypes.c_char_p()
        parameters: dict[str, str] = {}
        place = ctypes.byref(text)
        while name := lib.epicycle_model_parameter(model, len(parameters), place, None):
            parameters[decode(name)] = decode(text.value)
        ports: list[str] = []
        while name := lib.epicycle_model_input_port(model, len(ports)):
            ports.append(decode(name))
        return decode(lib.epicycle_model_name(model)), parameters, ports, self.base.columns.names

    def draw(self) -> str:
        return self._load({}).written(slow.epicycle_model_draw, 0)

    # Runs

    def _load(self, options: Options, tunable: tuple[str, ...] = ()) -> Loaded:
        return Loaded(self.registry, options, tunable, self.warnings)

    def _session(self, options: Options) -> Session:
        is_saved = "checkpoint" in options or "restore" in options
        has_page = any(path.lower().endswith(".html") for path in options.get("output", ()))
        options = dict(options, animated=has_page and not is_saved, pause="checkpoint" in options)
        return Session(Run(self._load(options, options.get("tunable", ())), options), options)

    def run(self, options: Options) -> Record:
        if not NEED_SESSION.isdisjoint(options):
            return self._session(options).finish(True)
        # Loading costs more than a small run, so models are kept, and their runs are tuned.
        paths = tuple(options.get("set", ()))
        key = (paths, options.get("probe"), options.get("solver"), options.get("as_ptolemy"))
        model = self.variants.get(key)
        record = model.run(options) if model else None
        while record is None:
            try:
                model = self._load(options, paths)
            except Error:
                # A class may refuse a parameter that could change, and accept it as a constant.
                model = self._load(options)
            for old in list(self.variants)[1:-MOST_VARIANTS]:
                self.variants.pop(old, None)
            self.variants[key] = model
            record = model.run(options)
        return record

    def start(self, key: object, options: Options) -> None:
        self.sessions[key] = self._session(options)

    def act(self, key: object, action: Action) -> Any:
        if key not in self.sessions:
            raise RunError("the simulation was lost when the model's native code crashed")
        return getattr(self.sessions[key], action[0])(*action[1:])

    def forget(self, key: object) -> None:
        self.sessions.pop(key, None)

    def report(self, options: Options, history: list[Action]) -> str:
        """The page of a run, which is repeated for it and writes nothing else."""
        with tempfile.TemporaryDirectory() as folder:
            page = os.path.join(folder, "report.html")
            options = dict(options, output=(page,), no_files=True, realtime=False)
            options.pop("checkpoint", None)
            session = self._session(options)
            session.run.is_quiet = True
            try:
                for name, *arguments in history:
                    getattr(session, name)(*arguments)
            except Error:
                pass  # The page tells of it.
            session.finish(False)
            return _read(page)

    # Studies

    def _cases(self, options: Options, vary: dict[str, str], files: tuple[str, ...]) -> Handle:
        model = self._load(options)
        pattern = Run(model, options)
        pointer = lib.epicycle_sweep_new(pattern.pointer)
        sweep = Handle(pointer, slow.epicycle_sweep_free, model, model.source)
        lib.epicycle_sweep_on_problem(pointer, c.ON_PROBLEM, sweep.log)
        for path in files:
            sweep.check(slow.epicycle_sweep_add_cases(pointer, encode(path)))
        for path, values in vary.items():
            sweep.check(lib.epicycle_sweep_vary(pointer, encode(path), encode(values)))
        for path in options.get("output", ()):
            sweep.check(lib.epicycle_sweep_add_output(pointer, encode(path)))
        return sweep

    def sweep(
        self,
        options: Options,
        vary: dict[str, str],
        cases: tuple[str, ...],
        summaries: tuple[str, ...],
        settings: dict[str, float],
    ) -> tuple[list[list[str]], str, str]:
        """The table, the summary and the page."""
        if settings.get("resume") and not options.get("output"):
            raise UsageError("resume needs the .csv file that is to go on, as output")
        sweep = self._cases(options, vary, cases)
        pointer = sweep.pointer
        with tempfile.TemporaryDirectory() as folder:
            table, page = os.path.join(folder, "table.csv"), os.path.join(folder, "page.html")
            try:
                for name, value in settings.items():
                    setting = c.SWEEP_SETTINGS.index(name)
                    sweep.check(lib.epicycle_sweep_set(pointer, setting, value))
                for path in table, page:
                    sweep.check(lib.epicycle_sweep_add_output(pointer, encode(path)))
                for path in summaries:
                    sweep.check(lib.epicycle_sweep_add_summary(pointer, encode(path)))
                sweep.check(sweep.call(c.SWEEP))
                for counter, what in (c.SWEEP_FAILED, "failed"), (c.SWEEP_WARNED, "gave a warning"):
                    if count := lib.epicycle_sweep_count(pointer, counter):
                        first = decode(lib.epicycle_sweep_message(pointer, counter))
                        warn(f"{count} of the runs {what}; the first: {first}")
                summary = sweep.written(slow.epicycle_sweep_summarise)
            finally:
                sweep.close()
            return _read_table(table), summary, _read(page)

    def explore(
        self,
        options: Options,
        vary: dict[str, str],
        cases: tuple[str, ...],
        branches: float,
        size: float,
    ) -> list[list[Any]]:
        sweep = self._cases(options, vary, cases)
        try:
            sweep.check(sweep.call(c.EXPLORE, branches, size))
            if sweep.fields.was_signalled:
                raise Interrupted("interrupted")
        finally:
            sweep.close()
        return sweep.notes

    def analyse(self, question: str, options: Options, wishes: list[Action]) -> dict[str, Any]:
        """Each result as its names and its numbers; and the summary, the page and the warnings."""
        model = self._load(options)
        pattern = Run(model, options)
        pointer = lib.epicycle_analysis_new(pattern.pointer, c.QUESTIONS.index(question))
        analysis = Handle(pointer, slow.epicycle_analysis_free, model, model.source)
        lib.epicycle_analysis_on_problem(pointer, c.ON_PROBLEM, analysis.log)
        try:
            for name, *arguments in wishes + [("add_file", p) for p in options.get("output", ())]:
                function = getattr(slow, "epicycle_analysis_" + name)
                analysis.check(function(pointer, *map(_for_c, arguments)))
            analysis.check(analysis.call(c.ANALYSE))
            answer: dict[str, Any] = {n: _result(pointer, i) for i, n in enumerate(c.RESULTS)}
            answer["summary"] = analysis.written(slow.epicycle_analysis_describe, c.AS_SUMMARY)
            answer["page"] = analysis.written(slow.epicycle_analysis_describe, c.AS_PAGE)
        finally:
            analysis.close()
        return dict(answer, warnings=analysis.warnings)


def _for_c(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data
    return encode(argument) if isinstance(argument, str) else argument


def _result(analysis: int, index: int) -> tuple[list[str], Any]:
    rows, columns = ctypes.c_int(), ctypes.c_int()
    numbers = lib.epicycle_analysis_numbers(
        analysis, index, ctypes.byref(rows), ctypes.byref(columns)
    )
    matrix = np.empty((rows.value, columns.value))
    if matrix.size:
        ctypes.memmove(matrix.ctypes.data, numbers, matrix.nbytes)
    names: list[str] = []
    while name := lib.epicycle_analysis_name(analysis, index, len(names)):
        names.append(decode(name))
    return names, matrix


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def _read_table(path: str) -> list[list[str]]:
    limit = csv.field_size_limit(2**31 - 1)
    try:
        with open(path, encoding="utf-8", errors="replace", newline="") as file:
            return list(csv.reader(file))
    finally:
        csv.field_size_limit(limit)
