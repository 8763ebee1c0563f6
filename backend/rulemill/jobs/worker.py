"""An RQ worker that runs steps in its own process, so that models and kernels stay warm."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import structlog
from redis import RedisError
from rq import SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.worker import DequeueStrategy
from sqlalchemy.exc import SQLAlchemyError

from rulemill.config import Config, load_config
from rulemill.jobs.children import when_input_ends
from rulemill.jobs.lease import describe
from rulemill.jobs.scheduler import HEARTBEAT_SECONDS, connect
from rulemill.jobs.steps import run_step, tick
from rulemill.jobs.workshop import Workshop
from rulemill.logs import configure_logs

log = structlog.get_logger("rulemill.jobs.worker")  # Run with -m, its own name is __main__.


def new_worker(shop: Workshop, queues: Sequence[str], on_stop: Callable[[], None] = lambda: None) -> SimpleWorker:
    class StepJob(Job):
        """Whatever functions or URLs a job in Redis names, nothing but a step is ever called."""

        success_callback = failure_callback = stopped_callback = None

        @property
        def func(self) -> Callable[..., None]:
            return partial(run_step, shop)

        def send_webhooks(self, *_: object, **__: object) -> None:
            pass

    class Worker(SimpleWorker):
        max_connection_wait_time = 2.0

        def handle_warm_shutdown_request(self) -> None:
            on_stop()

        def subscribe(self) -> None:
            """RQ's remote commands are not used, and closing their channel can hold up a shutdown for a minute."""

    names = [shop.scheduler.queues[queue].name for queue in queues]
    return Worker(names, connection=connect(shop.config), serializer=JSONSerializer, job_class=StepJob)


def work(config: Config, queues: Sequence[str]) -> None:
    """Until SIGINT or SIGTERM, after which the running step may finish. It takes the queues in turn."""
    shop, stopping = Workshop(config), threading.Event()
    threading.Thread(target=_keep_time, args=(shop, stopping), daemon=True).start()
    log.info("worker ready", queues=list(queues), pid=os.getpid())
    while not stopping.is_set():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        try:
            shop.scheduler.demand_recent_redis()
            new_worker(shop, queues, stopping.set).work(
                logging_level="WARNING", dequeue_strategy=DequeueStrategy.ROUND_ROBIN
            )
        except RedisError as error:
            log.warning("no Redis", error=describe(error))
        stopping.wait(1)


def _keep_time(shop: Workshop, stopping: threading.Event) -> None:
    while not stopping.is_set():
        # Steps and the status report these faults; the timer only has to outlast them.
        with suppress(RedisError, SQLAlchemyError):
            shop.scheduler.heartbeat()
            if shop.scheduler.claim_tick(shop.config.poll_seconds):
                tick(shop)
        stopping.wait(min(HEARTBEAT_SECONDS, shop.config.poll_seconds))


if __name__ == "__main__":
    configure_logs()
    os.nice(5)  # Annotators wait for the web process, with which it shares the machine.
    when_input_ends(partial(os.kill, os.getpid(), signal.SIGTERM))
    work(load_config(), sys.argv[1:])
