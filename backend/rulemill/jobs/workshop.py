"""What a step works with. A worker keeps one, and with it all that is warm."""

from dataclasses import dataclass, field

from rulemill.config import Config
from rulemill.jobs.installation import Installation
from rulemill.jobs.lease import Lease
from rulemill.jobs.pools import Pools
from rulemill.jobs.serving import Predictor


class Workshop(Installation):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.pools = Pools(self.store)
        self.predictor = Predictor(self.store)
        self.lease: Lease | None = None
        """That of the running step."""

    def checkpoint(self) -> None:
        if self.lease:
            self.lease.check()


@dataclass
class Turn:
    """One run of one step."""

    lease: Lease
    reasons: set[str] = field(default_factory=set)
    shard: int = 0
    has_more: bool = False
    """Long work is done in slices, each from the back of the queue, so that no project starves another."""
