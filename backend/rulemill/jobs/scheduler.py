"""Books steps on RQ so that a burst of events makes one run, and an event during a run makes exactly one more."""

import os
import socket
import time
from contextlib import suppress
from enum import StrEnum
from typing import Any
from uuid import uuid4

from redis import Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue
from rq.serializers import JSONSerializer

from rulemill.config import Config
from rulemill.core.errors import InputError
from rulemill.jobs.private_redis import is_recent, socket_path

SHARDS = 4
"""Embedding and scoring are split by task id into this many steps, which workers run side by side."""

QUICK, STUDIO, SLOW = QUEUES = ("quick", "studio", "slow")
"""For the model and the tabs; for waiting on Label Studio; for embedding and mining."""

HEARTBEAT_SECONDS = 2

_LONGEST_STEP_SECONDS = 3600
"""Far beyond any slice of work: only a step that hangs is cut off."""
_WORKERS = "rulemill:workers"
_STORE_FAULT = "rulemill:store-fault"


class Step(StrEnum):
    WIRE = "wire"
    LEARN = "learn"
    EMBED = "embed"
    STEER = "steer"
    PROPOSE = "propose"
    PUBLISH = "publish"

    @property
    def parts(self) -> list[str]:
        return [f"{self}-{shard}" for shard in range(SHARDS)] if self in (Step.EMBED, Step.PUBLISH) else [str(self)]


class Reason(StrEnum):
    LABELS = "labels"
    """Only annotations changed, so `learn` can skip its other checks."""
    MORE = "more"
    """The last run left work for another slice."""
    ANYTHING = "anything"
    AFRESH = "afresh"
    """Every task is to be read again, as some bulk edits leave no trace."""


def connect(config: Config, timeout: float | None = None) -> Redis:
    url = config.redis_url.get_secret_value() if config.redis_url else None
    options = {"socket_timeout": timeout, "socket_connect_timeout": timeout or 5, "retry": Retry(NoBackoff(), 1)}
    try:
        return Redis.from_url(url, **options) if url else Redis(unix_socket_path=str(socket_path(config)), **options)  # type: ignore[arg-type]
    except ValueError:
        raise InputError("RULEMILL_REDIS_URL is not a URL like redis://host:6379/0.") from None


class Scheduler:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.queues = {name: Queue(f"rulemill-{name}", connection=redis, serializer=JSONSerializer) for name in QUEUES}

    def request(self, step: Step, project_id: int, reason: Reason = Reason.ANYTHING) -> None:
        for part in step.parts:
            self.request_part(part, project_id, reason)

    def request_part(self, part: str, project_id: int, reason: Reason = Reason.ANYTHING) -> None:
        self.redis.sadd(_reasons_key(part, project_id), reason.value)
        self.book_if_wanted(part, project_id)

    def book_if_wanted(self, part: str, project_id: int) -> None:
        """A job that has not started will see every reason. Should a race queue two, the second finds none."""
        if self.redis.exists(_reasons_key(part, project_id)) and not self.is_queued(part, project_id):
            self._queue(part).enqueue_call(
                "rulemill.step",
                args=(part, project_id),
                job_id=_job_prefix(part, project_id) + uuid4().hex,
                timeout=_LONGEST_STEP_SECONDS,
                result_ttl=0,
                failure_ttl=3600,
            )

    def is_queued(self, part: str, project_id: int) -> bool:
        return any(job.startswith(_job_prefix(part, project_id)) for job in self._queue(part).get_job_ids())

    def take_reasons(self, part: str, project_id: int) -> set[str]:
        key = _reasons_key(part, project_id)
        reasons: Any = self.redis.spop(key, len(Reason))
        return {reason.decode() for reason in reasons}

    def demand_recent_redis(self) -> None:
        with suppress(ResponseError):  # Not every server answers INFO.
            about: Any = self.redis.info("server")
            if not is_recent(version := str(about["redis_version"])):
                raise InputError(f"RULEMILL_REDIS_URL names Redis {version}. Rulemill needs 6.2 or later.")

    def claim_tick(self, seconds: float) -> bool:
        """True for one caller in each period, however many workers there are."""
        return bool(self.redis.set("rulemill:tick", 1, nx=True, px=int(1000 * seconds)))

    def heartbeat(self) -> None:
        now, worker = time.time(), f"{socket.gethostname()} {os.getpid()}"
        self.redis.zadd(_WORKERS, {worker: now})
        self.redis.zremrangebyscore(_WORKERS, 0, now - 3600)

    def live_workers(self) -> list[str] | None:
        """The host of each; None if Redis does not answer."""
        try:
            workers: Any = self.redis.zrangebyscore(_WORKERS, time.time() - 5 * HEARTBEAT_SECONDS, "+inf")
        except RedisError:
            return None
        return [worker.decode().rpartition(" ")[0] for worker in workers]

    def note_store_fault(self, fault: str) -> None:
        """A store that takes no writes cannot record that itself. "" says that it takes them again."""
        self.redis.set(_STORE_FAULT, fault)

    def store_fault(self) -> str:
        fault: Any = self.redis.get(_STORE_FAULT)
        return fault.decode() if fault else ""

    def _queue(self, part: str) -> Queue:
        step = part.partition("-")[0]
        return self.queues[STUDIO if step == Step.PUBLISH else SLOW if step in (Step.EMBED, Step.PROPOSE) else QUICK]


def _reasons_key(part: str, project_id: int) -> str:
    return f"rulemill:reasons:{part}:{project_id}"


def _job_prefix(part: str, project_id: int) -> str:
    return f"{part}_{project_id}_"
