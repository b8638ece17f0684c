"""What the tests of the package share. BUILD_DIR has the program and the specimen FMUs."""

import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import epicycle

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_DIR"])


def xml(equations, stop=1, more="", **parameters):
    properties = "".join(f'<property name="{k}" value="{v}"/>' for k, v in parameters.items())
    return (
        f'<model name="m"><director class="Continuous" stopTime="{stop}"/>{properties}{more}'
        f"<equations><![CDATA[{equations}]]></equations></model>"
    )


def model(*arguments, **parameters):
    return epicycle.loads(xml(*arguments, **parameters))


def command(*words):
    words = [str(word) for word in (BUILD / "epicycle", *words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=60)


class Case(unittest.TestCase):
    """Runs in an empty folder, where a warning that nobody expects is an error."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        warnings.simplefilter("error", epicycle.ModelWarning)
