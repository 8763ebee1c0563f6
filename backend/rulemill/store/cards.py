"""Cards, and all that people decided about rules."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import delete, select, update

from rulemill.store.database import Repository, upsert
from rulemill.store.tables import CardRow, Json, WrittenRuling

_MIRRORED = ("review_id", "task_id", "data", "annotations", "ruling")


class Cards(Repository):
    def all(self, project_id: int) -> list[CardRow]:
        with self._transaction() as session:
            return list(
                session.scalars(select(CardRow).where(CardRow.project_id == project_id).order_by(CardRow.task_id))
            )

    def save(self, cards: Sequence[CardRow]) -> None:
        rows = [{column: getattr(card, column) for column in ("project_id", "uid", *_MIRRORED)} for card in cards]
        with self._transaction() as session:
            upsert(session, CardRow, rows, _MIRRORED)

    def update(self, project_id: int, uid: str, **values: Any) -> None:
        with self._transaction() as session:
            session.execute(update(CardRow).where(CardRow.project_id == project_id, CardRow.uid == uid).values(values))

    def remove(self, project_id: int, uids: Collection[str]) -> None:
        if uids:
            with self._transaction() as session:
                session.execute(delete(CardRow).where(CardRow.project_id == project_id, CardRow.uid.in_(uids)))

    def answers(self, project_id: int) -> list[Json]:
        with self._transaction() as session:
            return list(filter(None, session.scalars(select(CardRow.ruling).where(CardRow.project_id == project_id))))

    def written(self, project_uid: str) -> list[Json]:
        with self._transaction() as session:
            return list(session.scalars(select(WrittenRuling.ruling).where(WrittenRuling.project_uid == project_uid)))

    def write(self, project_uid: str, rulings: dict[str, Json]) -> None:
        rows = [{"project_uid": project_uid, "id": key, "ruling": ruling} for key, ruling in rulings.items()]
        with self._transaction() as session:
            upsert(session, WrittenRuling, rows, ["ruling"])
