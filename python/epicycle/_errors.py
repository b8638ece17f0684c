"""Failures and warnings. Each class of error stands for an exit status of the command."""

from __future__ import annotations

import sys
import warnings
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Result


class Error(Exception):
    """The base of all failures. Its text is the message that the command gives."""

    __module__ = "epicycle"
    status = 1
    result: Result | None = None
    """What a run had recorded when it failed."""


class RunError(Error):
    """The model failed while it ran, or an analysis found no answer."""


class UsageError(Error):
    """An argument is wrong, or a file cannot be read or written."""

    status = 2


class ModelError(Error):
    """The model is invalid."""

    status = 3


class UnsupportedError(Error):
    """The model is valid, but uses something that is not supported."""

    status = 4


class AssertionFailed(Error):
    """An `assert` failed, or a Test actor saw a wrong value."""

    status = 5


class Interrupted(Error):
    """SIGINT ended the work, and its handler raised no KeyboardInterrupt."""

    status = 130


class ModelWarning(UserWarning):
    """A warning that the command would print."""

    __module__ = "epicycle"


BY_STATUS = {kind.status: kind for kind in Error.__subclasses__()}
for _kind in BY_STATUS.values():
    _kind.__module__ = "epicycle"


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)
