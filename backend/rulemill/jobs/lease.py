"""Keeps one step of one project to one process at a time, and records how it goes."""

import threading
import time
from contextlib import suppress
from typing import Self
from uuid import uuid4

from sqlalchemy.exc import SQLAlchemyError

from rulemill.core.errors import InputError
from rulemill.store.runs import LEASE_SECONDS, Runs


def describe(error: BaseException) -> str:
    """One line for the status."""
    cause = getattr(error, "orig", None) or error
    line = (str(cause).splitlines() or [""])[0][:600]
    return line if isinstance(error, InputError) else f"{type(cause).__name__}: {line}"


class LeaseLostError(Exception):
    pass


class Lease:
    def __init__(self, runs: Runs, project_id: int, part: str) -> None:
        self._runs, self._project_id, self._part = runs, project_id, part
        self._holder = uuid4().hex
        self._done = threading.Event()
        self._renewed_at = time.time()
        self.activity = ""
        """Shown in the status from the next renewal on."""

    def acquire(self) -> bool:
        return self._runs.acquire(self._project_id, self._part, self._holder)

    def check(self) -> None:
        """A process that was paused or cut off must not go on beside the one that took over."""
        if time.time() - self._renewed_at > LEASE_SECONDS / 2 and not self._renew():
            raise LeaseLostError

    def __enter__(self) -> Self:
        self._started = time.monotonic()
        self._renewer = threading.Thread(target=self._keep, daemon=True)
        self._renewer.start()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._done.set()
        self._renewer.join()
        if error:
            self._runs.release(self._holder, error=describe(error))
        else:
            self._runs.release(
                self._holder, error="", succeeded_at=time.time(), seconds=time.monotonic() - self._started
            )

    def _keep(self) -> None:
        while not self._done.wait(LEASE_SECONDS / 10):
            # The step itself will meet the same fault, and report it.
            with suppress(SQLAlchemyError):
                self._renew()

    def _renew(self) -> bool:
        asked_at = time.time()
        if is_held := self._runs.renew(self._holder, activity=self.activity):
            self._renewed_at = asked_at
        return is_held
