"""The three things that Rulemill talks to. It is quick to import, as it leaves the engine out."""

from functools import cached_property

from rulemill.config import Config
from rulemill.jobs.scheduler import Scheduler, connect
from rulemill.store.store import Store
from rulemill.studio.api import Studio
from rulemill.studio.client import Client


class Installation:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config)
        self.scheduler = Scheduler(connect(config, timeout=5))

    @cached_property
    def studio(self) -> Studio:
        return Studio(Client(self.config, checkpoint=self.checkpoint))

    def checkpoint(self) -> None:
        """Called around each request to Label Studio."""
