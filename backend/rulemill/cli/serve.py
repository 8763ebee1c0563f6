"""The commands that keep running: the server, and a further worker."""

import socket
import threading
from typing import Annotated, Literal

import typer

from rulemill.cli.installation import DEFAULT_PORT


def serve(
    host: Annotated[
        str, typer.Option(help="Beyond loopback, every route but /health needs the password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = DEFAULT_PORT,
    worker: Annotated[bool, typer.Option(help="Without, run `rulemill worker` elsewhere.")] = True,
) -> None:
    """Run the backend, with its workers and queue. Ctrl-C stops them all."""
    from rulemill.config import load_config
    from rulemill.logs import configure_logs
    from rulemill.web.server import exit_on_signals, serving

    configure_logs()
    exit_on_signals()
    with serving(load_config(), host, port, workers=worker):
        threading.Event().wait()


def worker(
    queue: Annotated[Literal["quick", "studio", "slow"] | None, typer.Option(help="Serve only this queue.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only ask whether a worker on this host is alive.")] = False,
) -> None:
    """Run one more worker."""
    from rulemill.config import load_config
    from rulemill.jobs.scheduler import QUEUES, Scheduler, connect

    config = load_config()
    if check:
        alive = Scheduler(connect(config, timeout=5)).live_workers() or ()
        raise typer.Exit(0 if socket.gethostname() in alive else 1)

    from rulemill.jobs.worker import work
    from rulemill.logs import configure_logs

    configure_logs()
    work(config, [queue] if queue else QUEUES)
