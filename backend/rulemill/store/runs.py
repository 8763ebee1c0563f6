"""Leases on steps. They live here and not in Redis, so that wiping Redis cannot start a step twice."""

import time
from typing import Any

from sqlalchemy import select, update

from rulemill.store.database import Repository, upsert
from rulemill.store.tables import Run

LEASE_SECONDS = 15.0


class Runs(Repository):
    def acquire(self, project_id: int, step: str, holder: str) -> bool:
        now = time.time()
        free = update(Run).filter_by(project_id=project_id, step=step).where(Run.expires_at < now)
        with self._transaction() as session:
            upsert(session, Run, [{"project_id": project_id, "step": step}])
            taken = free.values(holder=holder, expires_at=now + LEASE_SECONDS, activity="")
            return session.connection().execute(taken).rowcount == 1

    def renew(self, holder: str, **values: Any) -> bool:
        """False if the lease has gone to another holder."""
        return self._update(holder, expires_at=time.time() + LEASE_SECONDS, **values)

    def release(self, holder: str, **values: Any) -> None:
        self._update(holder, holder="", expires_at=0.0, **values)

    def _update(self, current_holder: str, **values: Any) -> bool:
        held = update(Run).where(Run.holder == current_holder)
        with self._transaction() as session:
            return session.connection().execute(held.values(values)).rowcount == 1

    def all(self, project_id: int) -> list[Run]:
        with self._transaction() as session:
            return list(session.scalars(select(Run).where(Run.project_id == project_id).order_by(Run.step)))
