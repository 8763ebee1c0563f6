"""Brings the store up to date with the review project."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import structlog

from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import CardRow, Project
from rulemill.studio.cards import Face
from rulemill.studio.client import NotFoundError, StudioError
from rulemill.studio.config_edits import with_labels
from rulemill.studio.review import PostedCard, Review
from rulemill.studio.schema import read_schema

log = structlog.get_logger(__name__)


def read_cards(shop: Workshop, project: Project) -> None:
    if project.review_id is None:
        return
    review = Review(shop.studio, project.review_id)
    known, posted = {row.uid: row for row in shop.store.cards.all(project.id)}, _by_uid(review)
    if lost := _lost(known.values(), review, posted):
        # The review project was deleted. Its answers come back in the new one, where they can be changed again.
        for bare in (posted[row.uid] for row in lost if row.uid in posted):
            review.delete(bare)
        review.restore((row.data, row.annotations) for row in lost)
        posted = _by_uid(review)
    if _unquote(shop, project, review, posted.values()):
        posted = _by_uid(review)
    rows = [_row(project.id, review.id, card, known.get(uid)) for uid, card in posted.items()]
    shop.store.cards.save([row for row in rows if row != known.get(row.uid)])
    shop.store.cards.remove(project.id, known.keys() - posted.keys() - {row.uid for row in lost})
    _add_new_labels(shop, project, rows)


def drop_deleted_excerpts(shop: Workshop, project: Project) -> None:
    """From the cards in the store and in the review project, without reading any answer."""
    rows = [(row, face) for row in shop.store.cards.all(project.id) if (face := Face.of({"data": row.data}))]
    deleted = _deleted_tasks(shop, project, [face for _, face in rows])
    shop.store.cards.save([replace(row, data=face.without(deleted).data()) for row, face in rows])
    if project.review_id is not None:
        review = Review(shop.studio, project.review_id)
        with suppress(NotFoundError):
            _unquote(shop, project, review, review.cards())


def _unquote(shop: Workshop, project: Project, review: Review, posted: Collection[PostedCard]) -> bool:
    """True if any card quoted a deleted task."""
    if deleted := _deleted_tasks(shop, project, [card.face for card in posted]):
        for card in posted:
            review.show(card, card.face.without(deleted))
    return bool(deleted)


def _lost(rows: Iterable[CardRow], review: Review, posted: Mapping[str, PostedCard]) -> list[CardRow]:
    """Answered in an earlier review project, and not yet here with that answer."""
    whole = {uid for uid, card in posted.items() if card.annotations}
    return [row for row in rows if row.ruling and row.review_id != review.id and row.uid not in whole]


def _by_uid(review: Review) -> dict[str, PostedCard]:
    """Of a card that somebody duplicated, the copy with an answer counts."""
    return {card.face.uid: card for card in sorted(review.cards(), key=lambda card: card.ruling is not None)}


def _row(project_id: int, review_id: int, card: PostedCard, before: CardRow | None) -> CardRow:
    ruling = card.ruling.model_dump(mode="json") if card.ruling else {}
    return CardRow(
        project_id=project_id,
        uid=card.face.uid,
        review_id=review_id,
        task_id=card.task_id,
        data=card.data,
        annotations=card.annotations,
        # A restored answer keeps its date.
        ruling=before.ruling if before and before.annotations == card.annotations else ruling,
        label_added=before.label_added if before else "",
    )


def _deleted_tasks(shop: Workshop, project: Project, faces: Sequence[Face]) -> set[int]:
    """Those that cards quote and that are gone. Among tasks that are still to be read, that cannot be told."""
    quoted = {excerpt.task for face in faces for excerpt in face.excerpts}
    missing = quoted - shop.store.mirror.by_id(project.id, quoted).keys()
    unread = {task_id for task_id in missing if task_id > project.frontier}
    if unread and shop.studio.totals(project.id, above=project.frontier)[0]:
        return missing - unread
    return missing


def _add_new_labels(shop: Workshop, project: Project, cards: Sequence[CardRow]) -> None:
    for card in cards:
        name = card.ruling.get("label")
        if not card.ruling.get("is_new_label") or card.label_added == name:
            continue
        # Read just before writing, so that an admin's edit is not overwritten.
        config = shop.studio.project(project.id).label_config
        for question in read_schema(config).questions:
            if (
                question.name == card.ruling["question"]
                and question.kind != "rating"
                and not question.option(str(name))
            ):
                config = _try_to_add(shop, project, config, question.name, str(name))
        shop.store.projects.update(project, label_config=config)
        shop.store.cards.update(project.id, card.uid, label_added=name)


def _try_to_add(shop: Workshop, project: Project, config: str, control: str, name: str) -> str:
    """If Label Studio refuses, training must go on: a card then asks which label the rule should give."""
    extended = with_labels(config, control, [name])
    try:
        shop.studio.update_project(project.id, label_config=extended)
    except StudioError as error:
        if error.status != 400:
            raise
        log.warning("cannot add a label", project=project.id, error=str(error))
        return config
    return extended
