"""The C API, and python/native/log.h, as ctypes sees them."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any


class Value(ctypes.Structure):
    _fields_ = [("first", c_uint64), ("second", c_uint64)]


class Tag(ctypes.Structure):
    _fields_ = [("time", c_double), ("microstep", c_int64)]


class LogFields(ctypes.Structure):
    _fields_ = [
        ("samples", c_void_p),
        ("samples_size", c_size_t),
        ("samples_capacity", c_size_t),
        ("notes", c_void_p),
        ("notes_size", c_size_t),
        ("notes_capacity", c_size_t),
        ("limit", c_size_t),
        ("run", c_void_p),
        ("counts", c_int64 * 4),
        ("seed", c_uint64),
        ("used_seed", c_bool),
        ("is_full", c_bool),
        ("was_signalled", c_bool),
    ]


TYPES: dict[str, Any] = {
    "-": None,
    "b": c_bool,
    "d": c_double,
    "i": c_int,
    "l": c_int64,
    "p": c_void_p,
    "s": c_char_p,
    "t": Tag,
    "u": c_uint64,
    "v": Value,
}

# The result, and then the arguments. A test holds these to the headers.
SIGNATURES = {
    "version": "s",
    "real": "vd",
    "value_kind": "iv",
    "value_real": "dv",
    "value_integer": "lv",
    "problem_text": "sp",
    "registry_new": "p",
    "registry_free": "-p",
    "registry_error": "pp",
    "registry_add_folder": "ips",
    "registry_load_plugin": "ips",
    "registry_forbid_native": "-p",
    "model_new": "pp",
    "model_free": "-p",
    "model_on_problem": "-ppp",
    "model_set_parameter": "ipss",
    "model_add_tunable": "ips",
    "model_add_probe": "ips",
    "model_add_input": "ips",
    "model_add_held_input": "ips",
    "model_set_solver": "ips",
    "model_set_as_ptolemy": "-pb",
    "model_set_figure": "ipss",
    "model_set_animated": "-pb",
    "model_load_string": "ipss",
    "model_name": "sp",
    "model_parameter": "spipp",
    "model_input_port": "spi",
    "model_signal_count": "ip",
    "model_signal_name": "spi",
    "model_signal_legend": "spi",
    "model_draw": "ipipp",
    "run_new": "pp",
    "run_free": "-p",
    "run_error": "pp",
    "run_set": "ipid",
    "run_set_seed": "ipu",
    "run_add_output": "ips",
    "run_set_parameter": "ipsv",
    "run_inject": "ipsdv",
    "run_add_choice": "ips",
    "run_evaluate": "vps",
    "run_finish": "ip",
    "run_save": "ips",
    "run_check_save": "ips",
    "run_restore": "ips",
    "run_is_done": "bp",
    "run_tag": "tp",
    "run_read": "vpip",
    "sweep_new": "pp",
    "sweep_free": "-p",
    "sweep_on_problem": "-ppp",
    "sweep_vary": "ipss",
    "sweep_add_cases": "ips",
    "sweep_set": "ipid",
    "sweep_add_output": "ips",
    "sweep_add_summary": "ips",
    "sweep_count": "lpi",
    "sweep_message": "spi",
    "sweep_summarise": "ippp",
    "analysis_new": "ppi",
    "analysis_free": "-p",
    "analysis_on_problem": "-ppp",
    "analysis_set": "ipid",
    "analysis_add_input": "ipsd",
    "analysis_add_output": "ips",
    "analysis_add_parameter": "ipsdd",
    "analysis_add_data": "ipsppi",
    "analysis_read_data": "ips",
    "analysis_add_file": "ips",
    "analysis_numbers": "ppipp",
    "analysis_name": "spii",
    "analysis_describe": "ipipp",
    "python_listen": "-pp",
    "python_release": "-p",
    "python_tabulate": "-plp",
    "python_run": "ipppsb",
    "python_call": "ipipddb",
}

# Enumerators, in the order of the headers.
ABSENT, NIL, BOOLEAN, INTEGER, REAL, STRING, ARRAY, RECORD, OTHER = range(9)
UNTIL, STEP, SWEEP, EXPLORE, ANALYSE = range(5)
SETTINGS = {
    name: index
    for index, name in enumerate(
        "stop_time iterations rtol atol step interval max_microsteps max_chatter zeno_window zeno "
        "realtime allow_write pause no_files".split()
    )
}
COUNTERS = ["iterations", "steps", "rejected_steps", "events"]
SWEEP_SETTINGS = ["runs", "jobs", "timeout", "resume"]
SWEEP_FAILED, SWEEP_WARNED = 4, 5
QUESTIONS = ["steady", "linearize", "fit"]
ANALYSIS_SETTINGS = ["at", "steady", "jobs"]
RESULTS = "states inputs outputs parameters series A B C D poles covariance points".split()
AS_SUMMARY, AS_JSON, AS_PAGE = range(3)

PATH = os.path.join(os.path.dirname(__file__), "libepicycle.so")


def _load(kind: type[ctypes.CDLL]) -> ctypes.CDLL:
    try:
        library = kind(PATH)
    except OSError as error:
        raise ImportError(
            f"Epicycle's library cannot be loaded ({error}); it needs libxml2, GSL, KLU and PCRE2"
        ) from None
    for name, (result, *arguments) in ((name, list(codes)) for name, codes in SIGNATURES.items()):
        function = getattr(library, "epicycle_" + name)
        function.restype = TYPES[result]
        function.argtypes = [TYPES[code] for code in arguments]
    return library


# Calls of `lib` keep the GIL, since getting it back can take milliseconds. Those of `slow` do not.
lib = _load(ctypes.PyDLL)
slow = _load(ctypes.CDLL)
ON_PROBLEM = ctypes.cast(lib.epicycle_python_problem, c_void_p)
ON_TEXT = ctypes.cast(lib.epicycle_python_text, c_void_p)
