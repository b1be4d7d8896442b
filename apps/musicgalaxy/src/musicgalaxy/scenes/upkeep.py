"""Who updates the scenes: a process beside the server while one runs, and otherwise the writer."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout

from musicgalaxy.catalogue.browse import status
from musicgalaxy.catalogue.database import Catalogue
from musicgalaxy.catalogue.expiry import expire

_POLL_SECONDS = 0.1
_SECONDS_AFTER_A_FAULT = 30
_SECONDS_BETWEEN_EXPIRIES = 600


def scenes_are_current(catalogue: Catalogue) -> bool:
    """Tell whether the stored scenes are those of the network as it is now."""
    with catalogue.reading() as connection:
        row = status(connection)
    return row.scenes_revision == row.edges_revision


def update_scenes(catalogue: Catalogue) -> None:
    """Bring the scenes up to date, unless another process is seeing to it."""
    with suppress(Timeout), _lock(catalogue.path).acquire(blocking=False):
        while not scenes_are_current(catalogue):
            from musicgalaxy.scenes.keeper import SceneKeeper

            SceneKeeper(catalogue).update()


@contextmanager
def upkeep(path: Path) -> Iterator[None]:
    """Update scenes and expire the API's data in a process of its own, where no page waits."""
    process = multiprocessing.get_context("spawn").Process(target=_watch, args=(path,), daemon=True)
    process.start()
    try:
        yield
    finally:
        process.terminate()
        process.join()


def _lock(path: Path) -> FileLock:
    return FileLock(f"{path}-scenes.lock")


def _watch(path: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    from musicgalaxy.scenes.keeper import SceneKeeper

    server = cast(BaseProcess, multiprocessing.parent_process())
    catalogue = Catalogue(path)
    keeper, is_prepared = SceneKeeper(catalogue), False
    lock, next_expiry = _lock(path), 0.0
    while server.is_alive():
        pause = _POLL_SECONDS
        try:
            if time.time() > next_expiry:
                expire(catalogue, int(time.time()))
                next_expiry = time.time() + _SECONDS_BETWEEN_EXPIRIES
            if not lock.is_locked:
                lock.acquire(blocking=False)
            if not scenes_are_current(catalogue):
                keeper.update()
            elif not is_prepared:
                keeper.prepare()
            is_prepared = True
        except Timeout:
            pass  # An import, or another server, is seeing to the scenes.
        except Exception:
            logging.exception("The scenes could not be updated. Trying again shortly.")
            pause = _SECONDS_AFTER_A_FAULT
        server.join(pause)
