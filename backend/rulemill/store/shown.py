"""Which tasks have predictions in Label Studio that are kept current, and on which tab each stands."""

import time
from collections.abc import Collection, Mapping

from sqlalchemy import delete, exists, func, or_, select

from rulemill.store.database import Repository, upsert
from rulemill.store.tables import Json, Shown, Task, TaskText

_ITS_TASK = (Task.project_id == Shown.project_id) & (Task.id == Shown.task_id)


class ShownTasks(Repository):
    def observe(self, project_id: int, predictions: Mapping[int, list[Json]]) -> None:
        """Note the predictions that these tasks have now, and have them looked at."""
        rows = [
            {"project_id": project_id, "task_id": task_id, "predictions": stored, "due_at": 0.0}
            for task_id, stored in sorted(predictions.items())
        ]
        with self._transaction() as session:
            upsert(session, Shown, rows, ["predictions", "due_at"])

    def fill_up(self, project_id: int, size: int) -> None:
        """Add open tasks, in Label Studio's own order, until `size` of them are here."""
        is_open = (Task.project_id == project_id) & ~Task.finished
        has_text = exists().where(TaskText.project_id == project_id, TaskText.task_id == Task.id)
        with self._transaction() as session:
            present = session.scalar(select(func.count()).select_from(Shown).join(Task, _ITS_TASK).where(is_open)) or 0
            absent = select(Task.id).where(is_open, has_text, ~exists().where(_ITS_TASK)).order_by(Task.id)
            task_ids = session.scalars(absent.limit(max(0, size - present)))
            upsert(session, Shown, [{"project_id": project_id, "task_id": task_id} for task_id in task_ids])

    def on_tabs(self, project_id: int) -> list[tuple[str, Task]]:
        query = select(Shown.tab, Task).join(Task, _ITS_TASK).where(Shown.project_id == project_id, Shown.tab != "")
        with self._transaction() as session:
            return [(tab, task) for tab, task in session.execute(query)]

    def move(self, project_id: int, tabs: Mapping[int, str]) -> None:
        rows = [
            {"project_id": project_id, "task_id": task, "tab": tab, "due_at": 0.0} for task, tab in sorted(tabs.items())
        ]
        with self._transaction() as session:
            upsert(session, Shown, rows, ["tab", "due_at"])

    def due(self, project_id: int, version: str, limit: int, shard: int, shards: int) -> list[tuple[Shown, Task]]:
        outdated = or_(Shown.due_at <= time.time(), (Shown.checked_for != version) & ~Task.finished)
        query = select(Shown, Task).join(Task, _ITS_TASK)
        query = query.where(Shown.project_id == project_id, Shown.task_id % shards == shard, outdated)
        with self._transaction() as session:
            return [(shown, task) for shown, task in session.execute(query.order_by(Shown.due_at).limit(limit))]

    def mark_checked(self, checked: Collection[Shown]) -> None:
        """Store what was found. A task that moved to another tab meanwhile stays due."""
        with self._transaction() as session:
            for shown in sorted(checked, key=lambda shown: shown.task_id):
                row = session.get(Shown, (shown.project_id, shown.task_id))
                if row and row.tab == shown.tab:
                    row.predictions, row.checked_for, row.due_at = shown.predictions, shown.checked_for, shown.due_at

    def release(self, project_id: int, task_ids: Collection[int]) -> None:
        done = (Shown.project_id == project_id) & Shown.task_id.in_(task_ids) & (Shown.tab == "")
        with self._transaction() as session:
            session.execute(delete(Shown).where(done))
