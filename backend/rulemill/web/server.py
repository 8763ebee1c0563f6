"""Runs the routes behind Waitress, with the background processes around them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import structlog
from threadpoolctl import threadpool_limits
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from rulemill.config import Config
from rulemill.core.errors import InputError
from rulemill.jobs.background import background
from rulemill.jobs.children import GRACE_SECONDS
from rulemill.jobs.service import Service
from rulemill.web.app import create_app
from rulemill.web.bodies import MAX_BODY_BYTES
from rulemill.web.guard import is_loopback

_THREADS = 16

log = structlog.get_logger(__name__)


@contextmanager
def serving(config: Config, host: str, port: int, *, workers: bool) -> Iterator[None]:
    """On leaving, requests and steps that are under way may finish."""
    service = Service(config)
    # Its matrices are small, and on a busy machine threads would mostly wait for each other.
    threadpool_limits(1, user_api="blas")
    app = create_app(service, on_loopback=is_loopback(host))
    sockets: dict[int, Any] = {}
    try:
        server = create_server(
            app,
            sockets,
            host=host,
            port=port,
            threads=_THREADS,
            ident="rulemill",
            # Past this Waitress hangs up; up to it, the route can say what the limit is.
            max_request_body_size=2 * MAX_BODY_BYTES,
            # The guard must see that a proxy is in front.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    listeners: list[Any] = [each for each in sockets.values() if isinstance(each, BaseWSGIServer)]
    stopping = threading.Event()
    with background(config, workers=workers):
        threading.Thread(target=service.keep_warm, args=(stopping,), daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        log.info("serving", url=f"http://{host}:{port}", password_needed=not is_loopback(host))
        try:
            yield
        finally:
            stopping.set()
            for listener in listeners:
                # New callers are refused at once. The listener's own close() would cut off answers under way too.
                listener.trigger.pull_trigger(partial(wasyncore.dispatcher.close, listener))
            server.task_dispatcher.shutdown(timeout=GRACE_SECONDS)


def exit_on_signals() -> None:
    """Ctrl-C, SIGTERM and a closed terminal all unwind the stack, which stops what was started."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: sys.exit(0))
