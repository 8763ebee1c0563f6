"""What runs beside the web server on one machine: a private Redis, and the workers."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from redis import RedisError

from rulemill.config import Config
from rulemill.jobs.children import Children
from rulemill.jobs.scheduler import QUEUES, connect

_REDIS_START_SECONDS = 20


def redis_answers(config: Config) -> bool:
    try:
        return bool(connect(config, timeout=2).ping())
    except RedisError:
        return False


@contextmanager
def background(config: Config, *, workers: bool) -> Iterator[None]:
    """The children read their settings from the environment, as `config` did."""
    with ExitStack() as running:
        if config.redis_url is None and not redis_answers(config):
            running.enter_context(Children([["rulemill.jobs.private_redis"]]))
            deadline = time.monotonic() + _REDIS_START_SECONDS
            while not redis_answers(config) and time.monotonic() < deadline:
                time.sleep(0.05)
        if workers:
            # One for each queue, so that a new label never waits for mining or embedding.
            running.enter_context(Children([["rulemill.jobs.worker", queue] for queue in QUEUES]))
        yield
