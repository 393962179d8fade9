"""The program that holds a sweep's Ray connection: `python -m` this, with pickles on its standard input and output.

Ray reads its settings when imported, replaces signal handlers, writes to the terminal, and ends the process when it
loses its cluster. A process of its own keeps all that from the caller. When standard input closes, as it does however
the driver ends, this kills every process under it and removes their files.
"""

import os
import pickle
import queue
import shutil
import site
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from .pool import Pool

HOME: tuple[str, ...] = ("HOME", "USERPROFILE")
ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
QUIET = {
    "RAY_enable_metrics_collection": "0",
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_memory_monitor_refresh_ms": "1000",
}
"""Less of the bookkeeping that a Ray of one node, with no dashboard, has no use for: it takes the workers' cores."""
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
"""Has glibc keep a batch's arrays for the next batch, instead of asking the system for fresh pages each time."""


def head_environment(home: Path) -> dict[str, str]:
    """Settings under which a Ray head stays on loopback, asks for a token, and calls no other host.

    Even with usage statistics off, a head asks the cloud providers' metadata addresses where it is, unless this file
    is in its home folder. A private home also keeps the token out of the user's.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    private = dict.fromkeys(HOME, str(home)) | {"PYTHONUSERBASE": site.getuserbase()}  # for `pip install --user`
    return ALWAYS | private | {"RAY_AUTH_MODE": "token", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def start_local(workers: int, scratch: Path) -> dict[str, str]:
    """Returns the variables that give workers the real home back."""
    real_home = dict.fromkeys(HOME, str(Path.home()))
    os.environ.update(KEEP_MEMORY | dict(os.environ) | QUIET | head_environment(scratch))
    import ray

    ray.init(
        address="local",
        num_cpus=workers,
        num_gpus=0,
        include_dashboard=False,
        log_to_driver=False,
        _temp_dir=str(scratch),
    )
    return real_home


def connect(address: str) -> None:
    os.environ.update(ALWAYS)
    import ray

    ray.init(address=address, log_to_driver=False)


def end_descendants(process: psutil.Process) -> None:
    """Freeze them first, so that none starts another, or is orphaned, while they are being listed."""
    frozen: set[psutil.Process] = set()
    with suppress(psutil.NoSuchProcess):
        while found := set(process.children(recursive=True)) - frozen:
            frozen |= found
            for child in found:
                with suppress(psutil.NoSuchProcess):
                    child.suspend()
    for child in frozen:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def main() -> None:
    outbox = os.fdopen(os.dup(1), "wb")
    inbox = os.fdopen(os.dup(0), "rb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    address, workers, release, scratch = pickle.load(inbox)
    events: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()

    def leave() -> NoReturn:
        end_descendants(psutil.Process())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        try:
            while True:
                events.put(pickle.load(inbox))
        finally:
            leave()

    def send(*message: object) -> None:
        pickle.dump(message, outbox, protocol=5)
        outbox.flush()

    threading.Thread(target=listen, daemon=True).start()
    try:
        environment = connect(address) if address else start_local(workers, scratch)
        pool, cpus = Pool(release, environment), None
        while True:
            if cpus != (cpus := pool.cpus()):
                send("cpus", cpus)
            with suppress(queue.Empty):
                kind, key, content = events.get(timeout=0.5)
                if kind == "batch":
                    pool.submit(content).add_done_callback(lambda done, key=key: events.put(("done", key, done)))
                else:
                    send("done", key, content.exception() or content.result())
    except Exception as error:
        send("error", f"{type(error).__name__}: {error}")
    finally:
        sys.stderr.flush()
        leave()


if __name__ == "__main__":
    main()
