"""The C API's objects, each of which is freed with the Python object that holds it."""

from __future__ import annotations

import ctypes
import json
import os
import struct
import threading
import weakref
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _library as c
from ._errors import BY_STATUS, Error, RunError, UsageError, warn
from ._library import lib, slow
from ._options import FIGURE, Options


def _memory() -> int:
    """The machine's, or the container's if that has less."""
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    try:
        with open("/sys/fs/cgroup/memory.max") as limit:
            return min(size, int(limit.read()))
    except (OSError, ValueError):
        return size


# Reading a result makes copies of it.
MOST_BYTES = _memory() // 8
PAIR = struct.Struct("dd")
LAST_PAIR = PAIR.pack(-1, 0)


def encode(text: Any) -> bytes:
    if not isinstance(text, (str, os.PathLike)):
        raise UsageError(f"a name or a path is needed, not {text!r}")
    encoded = os.fspath(text).encode("utf-8", "surrogateescape")
    if b"\0" in encoded:
        raise UsageError(f"{text!r} has a null character")
    return encoded


def decode(text: bytes | None) -> str:
    return (text or b"").decode("utf-8", "replace")


class Source(NamedTuple):
    """All that loading needs."""

    path: str  # absolute
    shown: str  # in messages
    text: bytes | None  # None if the library must read the file itself
    class_path: tuple[str, ...]
    plugins: tuple[str, ...]


def _release(free: Any, pointer: int, fields: c.LogFields, owner: object) -> None:
    free(pointer)
    lib.epicycle_python_release(ctypes.addressof(fields))


class Columns(NamedTuple):
    """The signals of a loaded model."""

    names: list[str]
    legends: list[str]
    indices: dict[str, int]  # by each thing that one may be called


@dataclass
class Record:
    """What a run has given so far."""

    columns: Columns
    table: bytearray  # as epicycle_python_tabulate fills it
    notes: list[list[Any]]
    warnings: list[str]
    counts: list[int]
    seed: int | None
    error: Error | None


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


class Log:
    """What callbacks have heard. Its owner releases it."""

    is_quiet = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self.fields = c.LogFields()
        self.fields.limit = MOST_BYTES
        self.log = ctypes.addressof(self.fields)
        self.notes: list[list[Any]] = []
        self.warnings: list[str] = []

    def check(self, status: int, error: int | None = None) -> None:
        """Takes in the notes, and raises the errors among them if there is a status."""
        fields = self.fields
        if not (status or fields.notes_size or fields.is_full):
            return
        if fields.is_full:
            raise RunError(
                f"the result has outgrown {fields.limit >> 20} MiB of memory; give a stop_time or "
                "an interval, or write a file with the epicycle command"
            )
        text = ctypes.string_at(fields.notes, fields.notes_size)[:-1]
        fields.notes_size = 0
        errors = []
        for note in json.loads("[" + decode(text) + "]", strict=False):
            if note[0] != "problem":
                self.notes.append(note)
            elif note[1]:
                errors.append(note[2])
            else:
                self.hear(self.shown(note[2]).replace("warning: ", "", 1))
        if status:
            raise self.failure(status, errors, error)

    def shown(self, message: str) -> str:
        return message.replace(self.source.path, self.source.shown)

    def hear(self, warning: str) -> None:
        self.warnings.append(warning)
        if not self.is_quiet:
            warn(warning)

    def failure(self, status: int, errors: list[str], error: int | None) -> Error:
        if error and not errors:
            errors = [decode(lib.epicycle_problem_text(error))]
        message = "\n".join(line.removeprefix("error: ") for line in errors)
        return BY_STATUS[status](self.shown(message))

    def record(self, columns: Columns, error: Error | None) -> Record:
        fields, signals = self.fields, len(columns.names)
        table = bytearray(16 * signals + (0 if fields.is_full else fields.samples_size) + 8)
        start = ctypes.addressof(ctypes.c_char.from_buffer(table))
        lib.epicycle_python_tabulate(self.log, signals, start)
        counts, seed = fields.counts[:], fields.seed if fields.used_seed else None
        return Record(columns, table, self.notes[:], self.warnings[:], counts, seed, error)


class Handle(Log):
    def __init__(self, pointer: int | None, free: Any, owner: object, source: Source) -> None:
        if not pointer:
            raise MemoryError
        super().__init__(source)
        self.pointer = pointer
        # The finalizer keeps the owner, so no collection frees that first.
        self.close = weakref.finalize(self, _release, free, pointer, self.fields, owner)
        self.close.atexit = False

    def call(self, which: int, first: float = 0, second: float = 0) -> int:
        is_main = is_main_thread()
        return int(slow.epicycle_python_call(self.log, which, self.pointer, first, second, is_main))

    def written(self, function: Any, *arguments: int) -> str:
        """The text that a function gives to its callback."""
        first = len(self.notes)
        self.check(function(self.pointer, *arguments, c.ON_TEXT, self.log))
        text = "".join(note[1] for note in self.notes[first:])
        del self.notes[first:]
        return text


class Registry(Handle):
    def __init__(self, source: Source, native: bool) -> None:
        super().__init__(lib.epicycle_registry_new(), lib.epicycle_registry_free, None, source)
        if not native:
            lib.epicycle_registry_forbid_native(self.pointer)
        elif source.plugins:
            ctypes.CDLL(c.PATH, ctypes.RTLD_GLOBAL)
        for add, paths in (
            (lib.epicycle_registry_add_folder, source.class_path),
            (lib.epicycle_registry_load_plugin, source.plugins),
        ):
            for path in paths:
                status = add(self.pointer, encode(path))
                self.check(status, lib.epicycle_registry_error(self.pointer))


class Loaded(Handle):
    """The model, as loaded with some options."""

    def __init__(
        self, registry: Registry, options: Options, tunable: tuple[str, ...], known: list[str]
    ) -> None:
        model = lib.epicycle_model_new(registry.pointer)
        super().__init__(model, slow.epicycle_model_free, registry, registry.source)
        self.known = known
        self.texts: dict[str, str] = options.get("set", {})
        lib.epicycle_model_on_problem(model, c.ON_PROBLEM, self.log)
        for path, text in self.texts.items():
            self.check(lib.epicycle_model_set_parameter(model, encode(path), encode(text)))
        for add, names in (
            (lib.epicycle_model_add_tunable, tunable),
            (lib.epicycle_model_add_probe, options.get("probe", ())),
            (lib.epicycle_model_add_held_input, options.get("inputs", ())),
            (lib.epicycle_model_add_input, options.get("events", ())),
            (lib.epicycle_model_set_solver, [options["solver"]] if "solver" in options else ()),
        ):
            for name in names:
                self.check(add(model, encode(name)))
        for name in FIGURE.intersection(options):
            for value in options[name] if name == "y" else [options[name]] if options[name] else []:
                option = encode(name.replace("_", "-"))
                self.check(lib.epicycle_model_set_figure(model, option, encode(str(value))))
        lib.epicycle_model_set_as_ptolemy(model, bool(options.get("as_ptolemy")))
        lib.epicycle_model_set_animated(model, bool(options.get("animated")))
        source = self.source
        self.check(slow.epicycle_model_load_string(model, source.text, encode(source.path)))
        self.columns = self._columns()

    def hear(self, warning: str) -> None:
        if warning not in self.known:
            self.known.append(warning)
            warn(warning)

    def run(self, options: Options) -> Record | None:
        """A whole run, or None if it sets what takes another model."""
        log, settings, texts = Log(self.source), b"", ""
        for name, value in options.items():
            if name in c.SETTINGS:
                settings += PAIR.pack(c.SETTINGS[name], value)
            elif name == "seed":
                log.fields.seed, log.fields.used_seed = value, True
            elif name == "set":
                for path, text in value.items():
                    if text != self.texts[path]:
                        if "\0" in text:
                            return None
                        texts += f"{path}\0{text}\0"
        packed = settings + LAST_PAIR, texts.encode("utf-8", "surrogateescape")
        try:
            status = slow.epicycle_python_run(log.log, self.pointer, *packed, is_main_thread())
            if status < 0:
                return None
            log.check(status)
            return log.record(self.columns, None)
        except Error as error:
            return log.record(self.columns, error)
        finally:
            lib.epicycle_python_release(log.log)

    def _columns(self) -> Columns:
        signals = range(lib.epicycle_model_signal_count(self.pointer))
        names = [decode(lib.epicycle_model_signal_name(self.pointer, i)) for i in signals]
        legends = [decode(lib.epicycle_model_signal_legend(self.pointer, i)) for i in signals]
        indices = {legends[i]: i for i in reversed(signals) if legends[i]}
        indices.update({names[i].removesuffix("[0]"): i for i in signals})
        indices.update({names[i]: i for i in signals})
        return Columns(names, legends, indices)


class Run(Handle):
    """A run that has its settings."""

    def __init__(self, model: Loaded, options: Options) -> None:
        run = lib.epicycle_run_new(model.pointer)
        super().__init__(run, lib.epicycle_run_free, model, model.source)
        self.model = model
        lib.epicycle_python_listen(self.log, run)
        for name, value in options.items():
            if name in c.SETTINGS:
                self.check(lib.epicycle_run_set(run, c.SETTINGS[name], value))
        if "seed" in options:
            self.check(lib.epicycle_run_set_seed(run, options["seed"]))

    def failure(self, status: int, errors: list[str], error: int | None) -> Error:
        return super().failure(status, errors, lib.epicycle_run_error(self.pointer))
