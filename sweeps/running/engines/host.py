"""The helper process that holds a sweep's connection to Ray. The driver, which runs the sweep, uses `hosted.py`.

Ray reads its settings when imported, replaces signal handlers, writes to the terminal, and ends the process when it
loses its cluster. A process of its own keeps all that from the caller. However the driver ends, its pipe closes; this
process then kills every process under it and removes their files.
"""

import os
import queue
import shutil
import site
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ...processes import Pipe, connect_to_parent, kill_descendants
from .pool import RECOUNT_SECONDS, Pool

Events = queue.SimpleQueue[tuple[Any, ...]]

HOME: tuple[str, ...] = ("HOME", "USERPROFILE")
ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
"""Ray sends no usage statistics, and under `uv run` does not copy the user's project to its workers."""
QUIET = {
    "RAY_enable_metrics_collection": "0",
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
}
"""Cuts down Ray's bookkeeping, which takes time from the workers and is of no use on one node with no dashboard."""
NO_MEMORY_MONITOR = {"RAY_memory_monitor_refresh_ms": "0"}
"""The monitor kills our small workers when other programs fill the machine, which frees next to nothing."""
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
"""Has glibc keep a batch's arrays for the next batch, instead of asking the system for fresh pages each time."""


def head_environment(home: Path) -> dict[str, str]:
    """Settings under which a Ray head stays on loopback, asks for a token, and calls no other host.

    Even with usage statistics off, a head asks the cloud providers' metadata addresses where it is, unless its home
    folder holds ray_bootstrap_config.yaml. A private home also keeps the token out of the user's.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    private = dict.fromkeys(HOME, str(home)) | {"PYTHONUSERBASE": site.getuserbase()}  # for `pip install --user`
    return ALWAYS | private | {"RAY_AUTH_MODE": "token", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def start_local(workers: int, scratch: Path) -> dict[str, str]:
    """Start a Ray on this machine. Returns the variables that give its workers the user's home folder back."""
    real_home = dict.fromkeys(HOME, str(Path.home()))
    os.environ.update(KEEP_MEMORY | dict(os.environ) | QUIET | NO_MEMORY_MONITOR | head_environment(scratch))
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


def serve(pool: Pool, driver: Pipe, events: Events) -> NoReturn:
    """Pass the driver's batches to the pool and their outcomes back, and report each change in the number of CPUs."""
    reported = None
    while True:
        cpus = pool.cpus()
        if cpus != reported:
            driver.send(("cpus", cpus))
            reported = cpus
        with suppress(queue.Empty):
            match events.get(timeout=RECOUNT_SECONDS):
                case "run", key, batches:
                    pool.submit(batches).add_done_callback(lambda done, key=key: events.put(("done", key, done)))
                case "done", key, future:
                    driver.send(("done", key, future.exception() or future.result()))
                case note:
                    driver.send(note)


def main() -> None:
    driver = connect_to_parent()
    address, workers, scratch = driver.receive()
    events: Events = queue.SimpleQueue()

    def leave() -> NoReturn:
        kill_descendants(os.getpid())
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        try:
            while True:
                events.put(driver.receive())
        finally:
            leave()

    threading.Thread(target=listen, daemon=True).start()
    try:
        environment = connect(address) if address else start_local(workers, scratch)
        serve(Pool(lambda text: events.put(("note", text)), environment), driver, events)
    except Exception as error:
        driver.send(("failed", f"{type(error).__name__}: {error}".strip()))
    finally:
        sys.stderr.flush()
        leave()


if __name__ == "__main__":
    main()
