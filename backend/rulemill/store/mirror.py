"""The mirror of Label Studio's tasks."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from rulemill.store.database import Repository
from rulemill.store.projects import bump
from rulemill.store.tables import Project, Task, TaskText

_MIRRORED = ("answers", "labelled", "finished", "skipped", "disputed", "confirmed", "annotations", "annotator")


class Mirror(Repository):
    def save(self, project_id: int, tasks: Sequence[Task], texts: Mapping[tuple[int, str], str]) -> None:
        """Store tasks as they now are, with their texts by task and source. Only real changes move a counter."""
        with self._transaction() as session:
            revision = _lock(session, project_id).revision + 1
            known = _by_id(session, project_id, [task.id for task in tasks])
            counters = set()
            for task in tasks:
                row = known.get(task.id)
                if task.answers != (row.answers if row else {}):
                    (row or task).revision = revision
                    counters.add("revision")
                if row is None:
                    session.add(task)
                    continue
                for column in (*_MIRRORED, "annotated_at"):
                    setattr(row, column, getattr(task, column))
                row.blind_guess = (row.blind_guess | task.blind_guess) if task.labelled else {}
            session.flush()
            if counters := counters | _save_texts(session, project_id, tasks, texts):
                bump(session, project_id, *counters)

    def keep_only(self, project_id: int, above: int, up_to: int, task_ids: Collection[int]) -> None:
        """Delete the other tasks in a range of ids, with their texts."""
        gone = delete(Task).where(*_in_range(project_id, above, up_to), Task.id.not_in(task_ids))
        with self._transaction() as session:
            _lock(session, project_id)
            if session.connection().execute(gone).rowcount:
                bump(session, project_id, "epoch")

    def by_id(self, project_id: int, task_ids: Collection[int]) -> dict[int, Task]:
        with self._transaction() as session:
            return _by_id(session, project_id, task_ids)

    def totals(self, project_id: int, above: int, up_to: int) -> tuple[int, int]:
        """How many tasks and annotations there are in a range of ids."""
        query = select(func.count(), func.coalesce(func.sum(Task.annotations), 0))
        with self._transaction() as session:
            tasks, annotations = session.execute(query.where(*_in_range(project_id, above, up_to))).one()
        return tasks, int(annotations)

    def last_id(self, project_id: int) -> int:
        with self._transaction() as session:
            return session.scalar(select(func.max(Task.id)).where(Task.project_id == project_id)) or 0

    def after(self, project_id: int, task_id: int, limit: int) -> list[Task]:
        query = select(Task).where(Task.project_id == project_id, Task.id > task_id)
        with self._transaction() as session:
            return list(session.scalars(query.order_by(Task.id).limit(limit)))

    def answers_since(self, project_id: int, revision: int) -> dict[int, dict[str, list[str]]]:
        """The answers that changed after `revision`, in the order in which people gave them."""
        query = select(Task.id, Task.answers, Task.annotated_at)
        with self._transaction() as session:
            rows = session.execute(query.where(Task.project_id == project_id, Task.revision > revision)).all()
        return {row.id: row.answers for row in sorted(rows, key=lambda row: (row.annotated_at, row.id))}

    def blind_sample(self, project: Project) -> list[Task]:
        query = select(Task).where(Task.project_id == project.id, Task.draw < project.blind_share)
        with self._transaction() as session:
            return list(session.scalars(query.order_by(Task.draw)))

    def disputed(self, project_id: int, limit: int) -> list[int]:
        query = select(Task.id).where(Task.project_id == project_id, Task.disputed, ~Task.confirmed)
        with self._transaction() as session:
            return list(session.scalars(query.order_by(Task.id).limit(limit)))

    def annotators_since(self, project_id: int, since: float) -> list[int]:
        query = select(Task.annotator).where(Task.project_id == project_id, Task.annotated_at > since)
        with self._transaction() as session:
            return sorted(annotator for annotator in session.scalars(query.distinct()) if annotator is not None)

    def counts(self, project_id: int) -> dict[str, int]:
        counted = (
            func.count().label("tasks"),
            func.count().filter(Task.labelled).label("labelled"),
            func.count().filter(Task.disputed).label("disputed"),
        )
        with_text = select(func.count(TaskText.task_id.distinct())).where(TaskText.project_id == project_id)
        with self._transaction() as session:
            counts = session.execute(select(*counted).where(Task.project_id == project_id)).one()._asdict()
            return counts | {"without_text": counts["tasks"] - session.scalar(with_text)}


def _lock(session: Session, project_id: int) -> Project:
    """Writers take the project's row before any text's, so that they cannot deadlock."""
    return session.get_one(Project, project_id, with_for_update={"key_share": True})


def _in_range(project_id: int, above: int, up_to: int) -> tuple[Any, ...]:
    return Task.project_id == project_id, Task.id > above, Task.id <= up_to


def _by_id(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, Task]:
    query = select(Task).where(Task.project_id == project_id, Task.id.in_(task_ids))
    return {task.id: task for task in session.scalars(query)}


def _save_texts(
    session: Session, project_id: int, tasks: Sequence[Task], texts: Mapping[tuple[int, str], str]
) -> set[str]:
    rank_of = {task.id: task.draw - task.labelled for task in tasks}
    query = select(TaskText).where(TaskText.project_id == project_id, TaskText.task_id.in_(rank_of))
    new, counters = dict(texts), set()
    for row in session.scalars(query).all():
        text = new.pop((row.task_id, row.source), None)
        row.rank = rank_of[row.task_id]
        if text == row.text:
            continue
        counters.add("epoch")
        if text is None:
            session.delete(row)
        else:
            row.text, row.encoder, row.vector = text, "", None
    session.add_all(
        TaskText(project_id=project_id, task_id=task_id, source=source, text=text, rank=rank_of[task_id])
        for (task_id, source), text in new.items()
    )
    return counters | {"intake"} if new else counters
