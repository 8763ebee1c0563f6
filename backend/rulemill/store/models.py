"""Model versions: immutable, and few."""

import time
from collections.abc import Sequence

from sqlalchemy import delete, select, update

from rulemill.store.database import Repository
from rulemill.store.tables import Model, Project

KEPT_LATEST = 3
KEPT_HOURS = 5


class Models(Repository):
    def all(self, project_id: int) -> list[Model]:
        """Newest first, without their states."""
        with self._transaction() as session:
            return list(
                session.scalars(select(Model).where(Model.project_id == project_id).order_by(Model.number.desc()))
            )

    def served(self, project: Project) -> Model | None:
        return next((model for model in self.all(project.id) if project.pinned in (None, model.number)), None)

    def state(self, model: Model) -> bytes | None:
        with self._transaction() as session:
            return session.scalar(select(Model.state).filter_by(project_id=model.project_id, version=model.version))

    def add(self, model: Model) -> None:
        with self._transaction() as session:
            session.add(model)
        self.prune(model.project_id)

    def confirm(self, model: Model, inputs: str, epoch: int) -> None:
        """Other inputs gave the very same model."""
        with self._transaction() as session:
            same = update(Model).filter_by(project_id=model.project_id, number=model.number)
            session.execute(same.values(inputs=inputs, epoch=epoch))
        self.prune(model.project_id)

    def prune(self, project_id: int) -> None:
        models = self.all(project_id)
        surplus = {model.number for model in models} - _worth_keeping(models)
        pinned = select(Project.id).where(Project.id == Model.project_id, Project.pinned == Model.number).exists()
        with self._transaction() as session:
            session.execute(delete(Model).where(Model.project_id == project_id, Model.number.in_(surplus), ~pinned))


def _worth_keeping(newest_first: Sequence[Model]) -> set[int]:
    """Each label makes a version, so a rollback also needs the last of earlier hours.

    Versions from before a text was deleted go, as they hold its words.
    """
    clean = [model for model in newest_first if model.epoch == newest_first[0].epoch]
    last_of_hour = {time.gmtime(model.created_at)[:4]: model.number for model in reversed(clean)}
    return {model.number for model in clean[:KEPT_LATEST]} | set(sorted(last_of_hour.values())[-KEPT_HOURS - 1 :])
