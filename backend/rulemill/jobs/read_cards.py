"""Brings the store up to date with the review project."""

from collections.abc import Sequence

from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import CardRow, Project
from rulemill.studio.annotations import Json
from rulemill.studio.card_answers import portable, read_ruling
from rulemill.studio.cards import Face
from rulemill.studio.config_edits import with_labels
from rulemill.studio.schema import read_schema


def read_cards(shop: Workshop, project: Project) -> None:
    if project.review_id is None:
        return
    known = {card.uid: card for card in shop.store.cards.all(project.id)}
    listed = _listing(shop, project.review_id)
    if lost := [
        card
        for card in known.values()
        if card.ruling and card.review_id != project.review_id and card.uid not in listed
    ]:
        # The review project was deleted. Its answers come back in the new one, where they can be changed again.
        shop.studio.import_tasks(
            project.review_id, [{"data": card.data, "annotations": card.annotations} for card in lost]
        )
        listed = _listing(shop, project.review_id)
    deleted = _deleted_tasks(shop, project, [face for face, _ in listed.values()])
    changed = []
    for uid, (face, task) in listed.items():
        card, before = _row(project.id, project.review_id, face, task), known.get(uid)
        if any(excerpt.task in deleted for excerpt in face.excerpts):
            card.data = face.without(deleted).data()
            shop.studio.update_task(card.task_id, card.data)
        if before and before.annotations == card.annotations:
            card.ruling = before.ruling  # A restored answer keeps its date.
        card.label_added = before.label_added if before else ""
        if card != before:
            changed.append(card)
    shop.store.cards.save(changed)
    shop.store.cards.remove(project.id, known.keys() - listed.keys() - {card.uid for card in lost})
    current = known | {card.uid: card for card in changed}
    _add_new_labels(shop, project, [card for uid, card in current.items() if uid in listed])


def _listing(shop: Workshop, review_id: int) -> dict[str, tuple[Face, Json]]:
    """Of a card that somebody duplicated, the copy with an answer counts."""
    tasks = sorted(shop.studio.cards(review_id), key=lambda task: bool(task["annotations"]))
    return {face.uid: (face, task) for task in tasks if (face := Face.of(task))}


def _row(project_id: int, review_id: int, face: Face, task: Json) -> CardRow:
    ruling = read_ruling(face, task["annotations"])
    return CardRow(
        project_id=project_id,
        uid=face.uid,
        review_id=review_id,
        task_id=task["id"],
        data=task["data"],
        annotations=portable(task["annotations"]),
        ruling=ruling.model_dump(mode="json") if ruling else {},
    )


def _deleted_tasks(shop: Workshop, project: Project, faces: Sequence[Face]) -> set[int]:
    """Those that cards quote and that are gone. While tasks are still being read, that cannot be told."""
    mirror = shop.store.mirror
    quoted = {excerpt.task for face in faces for excerpt in face.excerpts}
    missing = quoted - mirror.by_id(project.id, quoted).keys()
    return missing if missing and not shop.studio.totals(project.id, above=project.frontier)[0] else set()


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
                config = with_labels(config, question.name, [str(name)])
                shop.studio.update_project(project.id, label_config=config)
        shop.store.projects.update(project, label_config=config)
        shop.store.cards.update(project.id, card.uid, label_added=name)
