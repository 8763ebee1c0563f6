"""Tasks' texts and their embeddings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, func, or_, select, update

from rulemill.store.database import Repository
from rulemill.store.projects import bump
from rulemill.store.tables import TaskText

_IDS_PER_QUERY = 5000


class StoredText(NamedTuple):
    task_id: int
    source: str
    text: str
    encoder: str
    vector: bytes | None
    rank: float = 0.0

    def embedding(self, encoder: str | None) -> np.ndarray | None:
        return np.frombuffer(self.vector, np.float16) if self.vector and self.encoder == encoder else None


_STORED = select(TaskText.task_id, TaskText.source, TaskText.text, TaskText.encoder, TaskText.vector, TaskText.rank)


class Texts(Repository):
    def by_task(self, project_id: int, source: str, task_ids: Iterable[int]) -> dict[int, StoredText]:
        ids = list(task_ids)
        found: dict[int, StoredText] = {}
        with self._transaction() as session:
            for start in range(0, len(ids), _IDS_PER_QUERY):
                wanted = TaskText.task_id.in_(ids[start : start + _IDS_PER_QUERY])
                # The source is checked here: in the query it would tempt SQLite to scan the index of ranks.
                rows = session.execute(_STORED.where(TaskText.project_id == project_id, wanted))
                found |= {row.task_id: StoredText(*row) for row in rows if row.source == source}
        return found

    def sample(
        self, project_id: int, source: str, ranks: tuple[float, float], limit: int, encoder: str | None
    ) -> list[int]:
        """The first tasks in a range of ranks; with `encoder`, only those that it has embedded."""
        query = select(TaskText.task_id).where(
            TaskText.project_id == project_id, TaskText.source == source, TaskText.rank.between(*ranks)
        )
        if encoder:
            query = query.where(TaskText.encoder == encoder)
        with self._transaction() as session:
            return list(session.scalars(query.order_by(TaskText.rank).limit(limit)))

    def some(self, project_id: int, limit: int) -> list[str]:
        query = select(TaskText.text).where(TaskText.project_id == project_id).order_by(TaskText.source, TaskText.rank)
        with self._transaction() as session:
            return list(session.scalars(query.limit(limit)))

    def count(self, project_id: int, encoder: str | None = None, *, labelled_only: bool = False) -> int:
        """All texts, or those embedded by `encoder`; "" counts those that wait."""
        query = select(func.count()).select_from(TaskText).where(TaskText.project_id == project_id)
        if encoder is not None:
            query = query.where(TaskText.encoder == encoder)
        with self._transaction() as session:
            return session.scalar(query.where(TaskText.rank < 0) if labelled_only else query) or 0

    def waiting(self, project_id: int, limit: int, shard: int, shards: int) -> list[StoredText]:
        """Texts without an embedding, labelled ones first."""
        query = _STORED.where(
            TaskText.project_id == project_id, TaskText.encoder == "", TaskText.task_id % shards == shard
        )
        with self._transaction() as session:
            return [StoredText(*row) for row in session.execute(query.order_by(TaskText.rank).limit(limit))]

    def save_embeddings(
        self, project_id: int, texts: Sequence[StoredText], encoder: str, vectors: np.ndarray, *, is_news: bool = True
    ) -> None:
        # A text that was edited meanwhile keeps waiting.
        statement = update(TaskText).values(encoder=encoder, vector=bindparam("new_vector"))
        statement = statement.where(
            TaskText.project_id == project_id,
            TaskText.task_id == bindparam("task"),
            TaskText.source == bindparam("field"),
            TaskText.text == bindparam("embedded"),
        )
        rows = [
            {"task": text.task_id, "field": text.source, "embedded": text.text, "new_vector": vector.tobytes()}
            for text, vector in zip(texts, vectors.astype(np.float16), strict=True)
        ]
        with self._transaction() as session:
            # First, as the mirror also takes the project's row before any text's.
            bump(session, project_id, "intake", by=int(is_news))
            session.connection().execute(statement, rows)

    def drop_other_embeddings(self, project_id: int, encoder: str) -> None:
        # Two ranges, which the index answers at once; "not equal" would read all of it.
        others = or_(TaskText.encoder > encoder, (TaskText.encoder > "") & (TaskText.encoder < encoder))
        with self._transaction() as session:
            session.execute(
                update(TaskText).where(TaskText.project_id == project_id, others).values(encoder="", vector=None)
            )
