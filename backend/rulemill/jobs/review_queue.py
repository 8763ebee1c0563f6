"""Keeps the review project's open cards in line with the proposals: best first, few, and never twice."""

import time
from collections.abc import Sequence
from uuid import uuid4

from rulemill.jobs.ledger import Ledger
from rulemill.jobs.scheduler import Step
from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import Project
from rulemill.studio.annotations import Json
from rulemill.studio.card_answers import read_ruling
from rulemill.studio.cards import Face

QUEUE_SIZE = 10
STALE_SECONDS = 180
"""A card that is no longer proposed first sinks to the end: a reviewer may have it open, and could not submit."""

REPORT = "queue"
_STALE_SCORE = 1.0


def is_same_card(one: Face, other: Face) -> bool:
    """A theme's words drift a little from run to run, which makes no new card."""
    if (one.question, one.kind, one.suspended, one.notice) != (
        other.question,
        other.kind,
        other.suspended,
        other.notice,
    ):
        return False
    if one.kind == "keywords":
        return one.label == other.label and 2 * len({*one.terms} & {*other.terms}) > max(
            len(one.terms), len(other.terms)
        )
    return (one.terms, one.label) == (other.terms, other.label)


def update_queue(shop: Workshop, project: Project, review_id: int, ledger: Ledger, wanted: Sequence[Face]) -> None:
    listed = [(face, task) for task in shop.studio.cards(review_id) if (face := Face.of(task))]
    answered = {face.uid for face, task in listed if read_ruling(face, task["annotations"])}
    if answered != {ruling.card for ruling in ledger.rulings if ruling.card}:
        # The proposals predate an answer, and might ask for it again.
        shop.scheduler.request(Step.LEARN, project.id)
        return
    unclaimed = [(face, task) for face, task in listed if face.uid not in answered]
    new = []
    for place, proposal in enumerate(each for each in wanted if each.uid not in answered):
        score = 0.99 if proposal.kind == "own" and not proposal.notice else min(0.98, (place + 1) / 100)
        if match := next((pair for pair in unclaimed if is_same_card(pair[0], proposal)), None):
            unclaimed.remove(match)
            _refresh(shop, *match, proposal, score)
        else:
            face = proposal.model_copy(update={"uid": proposal.uid or uuid4().hex})
            new.append({"data": face.data(), "predictions": [face.prediction(score)]})
    lingering = _retire(shop, project, unclaimed)
    # While proposals churn, cards on their way out hold back new ones, though never the best few.
    shop.studio.import_tasks(review_id, new[: max(3, 2 * QUEUE_SIZE - len(wanted) + len(new) - lingering)])


def _refresh(shop: Workshop, face: Face, task: Json, proposal: Face, score: float) -> None:
    """The words and the name stay as they were shown, for an answer is read against them."""
    current = proposal.model_copy(update={"uid": face.uid, "name": face.name})
    if proposal.terms != face.terms:
        current = face.model_copy(update={"options": proposal.options})
    if current != face:
        shop.studio.update_task(task["id"], current.data())
    _set_score(shop, face, task, score)


def _set_score(shop: Workshop, face: Face, task: Json, score: float) -> None:
    if not task["predictions"]:
        shop.studio.create_prediction(face.prediction(score) | {"task": task["id"]})
    elif task["predictions"][0]["score"] != score:
        shop.studio.update_prediction(task["predictions"][0]["id"], {"score": score})


def _retire(shop: Workshop, project: Project, stale: Sequence[tuple[Face, Json]]) -> int:
    """How many stay for now. One that anybody skipped or began to answer is never deleted."""
    now = time.time()
    before = shop.store.projects.report(project.id, REPORT)
    since = {}
    for face, task in stale:
        key = str(task["id"])
        if task["annotations"] or task["drafts"]:
            _set_score(shop, face, task, _STALE_SCORE)
        elif now - before.get(key, now) < STALE_SECONDS:
            since[key] = before.get(key, now)
            _set_score(shop, face, task, _STALE_SCORE)
        else:
            shop.studio.delete_task(task["id"])
    if since != before:
        shop.store.projects.save_report(project.id, REPORT, since)
    return len(since)
