"""The examples of docs/python.md, and the binding against the headers."""

import doctest
import os
import re
import tempfile
import unittest
from pathlib import Path

from epicycle import _library

ROOT = Path(__file__).resolve().parents[2]
HEADERS = [*ROOT.glob("include/epicycle/*.h"), ROOT / "python/native/log.h"]
TEXT = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS), flags=re.S)
CODES = {"void": "-", "bool": "b", "double": "d", "int64_t": "l", "uint64_t": "u", "size_t": "u"}
CODES.update(epicycle_tag="t", epicycle_value="v")


def code_of(declaration):
    if "*" in declaration:
        return "s" if re.fullmatch(r"\s*const char \*\w*\s*", declaration) else "p"
    return CODES.get(declaration.split()[0], "i")


def enumerators(name):
    body = re.search(r"typedef enum \{([^}]*)\} " + name + ";", TEXT)[1]
    return re.findall(r"[A-Z_]+", body)


class Docs(unittest.TestCase):
    def test_examples(self):
        failed, tried = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
        self.assertEqual(failed, 0)
        self.assertGreater(tried, 15)

    def test_readme(self):
        readme = ROOT / "README.md"
        with tempfile.TemporaryDirectory() as folder:
            self.addCleanup(os.chdir, os.getcwd())
            os.chdir(folder)
            Path("ball.xml").write_text(re.search("```xml\n(.*?)```", readme.read_text(), re.S)[1])
            self.assertEqual(doctest.testfile(str(readme), module_relative=False), (0, 3))

    def test_signatures_are_those_of_the_headers(self):
        found = re.findall(r"EPICYCLE_API\s([^(;#]*?)\bepicycle_(\w+)\(([^)]*)\);", TEXT)
        declared = {
            name: code_of(result) + "".join(map(code_of, arguments.split(","))).strip("-")
            for result, name, arguments in found
        }
        self.assertEqual(_library.SIGNATURES, {n: declared[n] for n in _library.SIGNATURES})

    def test_enumerators_are_those_of_the_headers(self):
        for name, known in {
            "epicycle_setting": _library.SETTINGS,
            "epicycle_result": _library.RESULTS,
            "epicycle_question": _library.QUESTIONS,
            "epicycle_sweep_setting": _library.SWEEP_SETTINGS,
            "epicycle_analysis_setting": _library.ANALYSIS_SETTINGS,
        }.items():
            self.assertEqual(len(enumerators(name)), len(known), name)
