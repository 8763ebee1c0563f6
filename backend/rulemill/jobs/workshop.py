"""What a step works with. A worker keeps one, and with it all that is warm."""

from dataclasses import dataclass, field
from functools import cached_property

from rulemill.config import Config
from rulemill.jobs.lease import Lease
from rulemill.jobs.pools import Pools
from rulemill.jobs.scheduler import Scheduler, connect
from rulemill.jobs.serving import Predictor
from rulemill.store.store import Store
from rulemill.studio.api import Studio
from rulemill.studio.client import Client


class Workshop:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config)
        self.scheduler = Scheduler(connect(config, timeout=5))
        self.pools = Pools(self.store)
        self.predictor = Predictor(self.store)

    @cached_property
    def studio(self) -> Studio:
        return Studio(Client(self.config))


@dataclass
class Turn:
    """One run of one step."""

    lease: Lease
    reasons: set[str] = field(default_factory=set)
    shard: int = 0
    has_more: bool = False
    """Long work is done in slices, each from the back of the queue, so that no project starves another."""
