"""An engine in a process of its own, for native code: an FMU or a plugin may crash, or hang."""

from __future__ import annotations

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
import weakref
from multiprocessing.connection import Connection, Pipe
from typing import Any

from ._engine import Engine
from ._errors import RunError, warn
from ._handles import Source

PATIENCE = 2  # seconds that it gets to stop, before it is killed
START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from epicycle._worker import serve; serve(int(sys.argv[2]), sys.argv[3])"
)


def _end(process: subprocess.Popen[bytes], pipe: Connection, folder: str, parent: int) -> None:
    if os.getpid() != parent:
        return
    pipe.close()
    try:
        process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
    process.communicate()
    shutil.rmtree(folder, ignore_errors=True)


class Worker:
    """Stands in for an Engine. After a crash, the next call starts another process."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._forgotten: list[object] = []
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._parent = os.getpid()
        self._pipe, theirs = Pipe()
        folder = tempfile.mkdtemp(prefix="epicycle-")
        paths = json.dumps([os.path.abspath(path) for path in sys.path])
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-c", START, paths, str(theirs.fileno()), folder],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=dict(os.environ, TMPDIR=folder),
                start_new_session=True,
            )
        self._stop = weakref.finalize(self, _end, self._process, self._pipe, folder, self._parent)
        try:
            self._exchange("", (self._source, True))
        except BaseException:
            self._stop()
            raise

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return functools.partial(self._call, name)

    def forget(self, key: object) -> None:
        """A finalizer calls this, perhaps in the middle of another call."""
        self._forgotten.append(key)

    def _call(self, name: str, *arguments: Any) -> Any:
        if self._parent != os.getpid():
            self._lock = threading.Lock()
            self._start()
        with self._lock:
            if not self._stop.alive:
                self._start()
            while self._forgotten:
                self._exchange("forget", (self._forgotten.pop(),))
            return self._exchange(name, arguments)

    def _exchange(self, name: str, arguments: tuple[Any, ...]) -> Any:
        is_waiting = False
        try:
            self._pipe.send((os.getcwd(), name, arguments))
            is_waiting = True
            self._pipe.poll(None)
            is_waiting = False
            answer, error, heard = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._stop()
            code = self._process.returncode
            how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise RunError(f"the model's native code has crashed ({how})") from None
        except BaseException:
            self._abandon(is_waiting)
            raise
        for message in heard:
            warn(message)
        if error:
            raise error
        return answer

    def _abandon(self, is_waiting: bool) -> None:
        """Interrupts the call and drops its answer, or else ends the process."""
        has_stopped = False
        try:
            if is_waiting:
                self._process.send_signal(signal.SIGINT)
                has_stopped = self._pipe.poll(PATIENCE) and bool(self._pipe.recv())
        except (EOFError, ConnectionError):
            pass
        finally:
            if not has_stopped:
                self._process.kill()
                self._stop()


def _exit_with_parent(folder: str) -> None:
    os.read(0, 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def serve(descriptor: int, own_folder: str) -> None:
    pipe, engine = Connection(descriptor), None
    threading.Thread(target=_exit_with_parent, args=[own_folder], daemon=True).start()
    # With this handler a long call ends as Interrupted, and nothing else is disturbed.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    while True:
        try:
            folder, name, arguments = pipe.recv()
        except EOFError:
            return
        answer = error = None
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            try:
                os.chdir(folder)
                if name:
                    answer = getattr(engine, name)(*arguments)
                else:
                    engine = Engine(*arguments)
            except Exception as failure:
                error = failure
        pipe.send((answer, error, [str(warning.message) for warning in heard]))
