"""Keeps the review project's open cards in line with the proposals: best first, few, and never twice."""

import time
from collections.abc import Sequence
from uuid import uuid4

from rulemill.jobs.ledger import Ledger
from rulemill.jobs.scheduler import Step
from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import Project
from rulemill.studio.cards import Face
from rulemill.studio.review import PostedCard, Review

QUEUE_SIZE = 10
STALE_SECONDS = 180
"""A card that is no longer proposed first sinks to the end: a reviewer may have it open, and could not submit."""

REPORT = "queue"
_FORM_SCORE, _STALE_SCORE = 0.99, 1.0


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
    review = Review(shop.studio, review_id)
    posted = review.cards()
    answered = {card.face.uid for card in posted if card.ruling}
    if answered != {ruling.card for ruling in ledger.rulings if ruling.card}:
        # The proposals predate an answer, and might ask for it again.
        shop.scheduler.request(Step.LEARN, project.id)
        return
    unclaimed = [card for card in posted if card.face.uid not in answered]
    new, places = [], 0
    for proposal in (each for each in wanted if each.uid not in answered):
        match = next((card for card in unclaimed if is_same_card(card.face, proposal)), None)
        is_blank_form = proposal.kind == "own" and not proposal.notice
        if not is_blank_form and places == QUEUE_SIZE:
            continue
        # A skipped card waits for other reviewers, and takes no place from the next best.
        places += not (is_blank_form or (match and match.annotations))
        score = _FORM_SCORE if is_blank_form else places / 100
        if match:
            unclaimed.remove(match)
            if not match.has_draft:
                # The suggested name stays, for that is how an answer tells a typed name from it.
                review.show(match, proposal.model_copy(update={"uid": match.face.uid, "name": match.face.name}))
            review.rank(match, score)
        else:
            new.append((proposal.model_copy(update={"uid": proposal.uid or uuid4().hex}), score))
    # While proposals churn, cards on their way out hold back new ones, though never the best few.
    held_back = max(0, _retire(shop, project, review, unclaimed) - QUEUE_SIZE)
    review.post(
        (face, score)
        for rank, (face, score) in enumerate(new)
        if rank < max(3, len(new) - held_back) or face.kind == "own"
    )


def _retire(shop: Workshop, project: Project, review: Review, stale: Sequence[PostedCard]) -> int:
    """How many stay for now. One that anybody skipped or began to answer is never deleted."""
    now, before = time.time(), shop.store.projects.report(project.id, REPORT)
    since = {}
    for card in stale:
        key = str(card.task_id)
        if not (card.annotations or card.has_draft):
            if now - before.get(key, now) >= STALE_SECONDS:
                review.delete(card)
                continue
            since[key] = before.get(key, now)
        review.rank(card, _STALE_SCORE)
    if since != before:
        shop.store.projects.save_report(project.id, REPORT, since)
    return len(since)
