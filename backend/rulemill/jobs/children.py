"""Child processes that are restarted when they die, and never outlive their parent."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import structlog

GRACE_SECONDS = 10

log = structlog.get_logger(__name__)


def when_input_ends(action: Callable[[], object]) -> None:
    """For the child: its input is a pipe that closes when the parent says so, or dies."""

    def wait() -> None:
        # Unbuffered, because a daemon thread that holds the buffer's lock aborts the interpreter's exit.
        while os.read(sys.stdin.fileno(), 1):
            pass
        action()

    threading.Thread(target=wait, daemon=True).start()


class Children:
    """Runs `python -m` with each of the argument lists."""

    def __init__(self, commands: Sequence[Sequence[str]], environment: Mapping[str, str] | None = None) -> None:
        self._commands, self._environment = commands, environment
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._processes = [self._start(command) for command in self._commands]
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._watcher.join()
        for process in self._processes:
            _close_input(process)
        deadline = time.monotonic() + GRACE_SECONDS
        for process in self._processes:
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _start(self, command: Sequence[str]) -> subprocess.Popen:
        # In a process group of its own, Ctrl-C does not reach it: the parent stops workers first and Redis last.
        arguments = [sys.executable, "-P", "-m", *command]
        return subprocess.Popen(arguments, stdin=subprocess.PIPE, env=self._environment, process_group=0)

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            for index, process in enumerate(self._processes):
                if process.poll() is not None:
                    log.warning("restarting", module=self._commands[index][0], exit_code=process.returncode)
                    _close_input(process)
                    self._processes[index] = self._start(self._commands[index])


def _close_input(process: subprocess.Popen) -> None:
    if process.stdin:
        process.stdin.close()
