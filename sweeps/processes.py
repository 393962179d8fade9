"""Helper processes: starting one, exchanging pickles with it, and ending it with everything that it started."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, cast

# A helper deep in C code cannot notice that its parent has died, so a second, tiny process waits for that and kills it.
GUARD = """
import os, sys
os.read(0, 1)
try:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
except OSError:
    pass
if sys.argv[2]:
    import shutil
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""


class Pipe:
    """One end of a conversation in pickles. One thread may send while another receives."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: object) -> None:
        """Does nothing if the other end has gone, which `receive` reports."""
        data = pickle.dumps(message, protocol=5)
        with suppress(OSError, ValueError):  # ValueError: this end was closed
            self._outgoing.write(data)
            self._outgoing.flush()

    def receive(self) -> Any:
        """The next message. Raises EOFError if the other end has gone, even in the middle of one."""
        try:
            return pickle.load(self._incoming)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._incoming.close()
            raise EOFError from None

    def hang_up(self) -> None:
        """Send no more, so that the other end's `receive` raises EOFError."""
        with suppress(OSError):  # a message that was never read
            self._outgoing.close()


class Helper(Pipe):
    """The parent's end: starts `python -m module`, which must call `connect_to_parent`.

    Ctrl-C does not reach the helper, so the parent alone decides what it means. A `guarded` helper is killed when its
    parent dies; any other must end itself when `receive` raises EOFError. Its `folder` is removed when it ends.
    """

    def __init__(
        self,
        module: str,
        *arguments: str,
        environment: Mapping[str, str] | None = None,
        stderr: IO[bytes] | int | None = None,
        guarded: bool = False,
        folder: str = "",
    ) -> None:
        # -P keeps the working folder, where the user may have a random.py, off the path.
        self.process = _start_python("-P", "-m", module, *arguments, env=environment, stderr=stderr)
        super().__init__(cast(IO[bytes], self.process.stdout), cast(IO[bytes], self.process.stdin))
        self._guard = _start_python("-I", "-S", "-c", GUARD, str(self.process.pid), folder) if guarded else None
        self._folder, self._ended = folder, False

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def end(self, grace_seconds: float = 0) -> None:
        """Give the helper this long to leave by itself, then kill it and all that it started. Safe to repeat."""
        if self._ended:
            return
        if grace_seconds:
            self.hang_up()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace_seconds)
        if self.alive:
            kill_descendants(self.process.pid)
        if sys.platform != "win32":
            with suppress(OSError):  # the group also holds the orphans, which are nobody's descendants
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        if self._guard:
            with self._guard:
                self._guard.kill()
        self.hang_up()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._ended = True


def connect_to_parent() -> Pipe:
    """The helper's end. From now on standard input is empty, and standard output goes to standard error."""
    pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _bind_descendants()
    return pipe


def kill_descendants(pid: int) -> None:
    """Kill every process under this one. They are frozen first, so that none starts another while they are listed."""
    import psutil

    frozen: set[psutil.Process] = set()
    with suppress(psutil.Error):  # any of them may end at any moment
        while found := set(psutil.Process(pid).children(recursive=True)) - frozen:
            frozen |= found
            for process in found:
                with suppress(psutil.Error, OSError):
                    process.suspend()
    for process in frozen:
        with suppress(psutil.Error, OSError):
            process.kill()


def _start_python(*arguments: str, **options: Any) -> subprocess.Popen[Any]:
    """Start Python out of the reach of Ctrl-C: in a session of its own, or on Windows a process group."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


def _bind_descendants() -> None:
    """Windows cannot kill a process group, so there this process joins a job whose members all end when it does."""
    if sys.platform == "win32":
        import ctypes

        extended_limit_information, kill_on_job_close = 9, 0x2000
        limits = (ctypes.c_uint32 * 36)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose fifth word holds the flags
        limits[4] = kill_on_job_close
        kernel, this_process = ctypes.windll.kernel32, ctypes.c_void_p(-1)
        job = kernel.CreateJobObjectW(None, None)
        kernel.SetInformationJobObject(job, extended_limit_information, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)
