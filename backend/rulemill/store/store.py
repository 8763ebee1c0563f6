"""The store as one object."""

import secrets
from functools import cached_property

from sqlalchemy.orm import sessionmaker

from rulemill.config import Config
from rulemill.store.cards import Cards
from rulemill.store.database import PING_SECONDS, open_engine, upsert
from rulemill.store.mirror import Mirror
from rulemill.store.models import Models
from rulemill.store.projects import Projects
from rulemill.store.runs import Runs
from rulemill.store.shown import ShownTasks
from rulemill.store.tables import Secret
from rulemill.store.texts import Texts


class Store:
    def __init__(self, config: Config, ping_seconds: float = PING_SECONDS) -> None:
        self._config = config
        self.engine = open_engine(config.store_location(), ping_seconds)
        self._sessions = sessions = sessionmaker(self.engine, expire_on_commit=False)
        self.projects = Projects(sessions)
        self.mirror = Mirror(sessions)
        self.texts = Texts(sessions)
        self.shown = ShownTasks(sessions)
        self.cards = Cards(sessions)
        self.models = Models(sessions)
        self.runs = Runs(sessions)

    def checkpoint(self) -> None:
        """Has SQLite start its log anew with the next write. It waits for nobody."""
        if self.engine.dialect.name == "sqlite":
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    @cached_property
    def secret(self) -> str:
        """The backend's password. It lives here so that every process of an installation has the same."""
        if self._config.secret:
            return self._config.secret.get_secret_value()
        with self._sessions.begin() as session:
            upsert(session, Secret, [{"name": "backend", "value": secrets.token_urlsafe(32)}])
            return session.get_one(Secret, "backend").value
