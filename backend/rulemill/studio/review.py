"""The cards that stand in a review project."""

from collections.abc import Iterable
from dataclasses import dataclass

from rulemill.core.rulings import Ruling
from rulemill.studio.annotations import Json
from rulemill.studio.api import Studio
from rulemill.studio.card_answers import read_ruling
from rulemill.studio.cards import Face

_PORTABLE = ("result", "completed_by", "was_cancelled", "ground_truth", "lead_time")


@dataclass(frozen=True)
class PostedCard:
    task_id: int
    face: Face
    data: Json
    annotations: list[Json]
    """In the form in which another project can import them."""
    ruling: Ruling | None
    has_draft: bool
    prediction_id: int | None
    score: float | None


class Review:
    def __init__(self, studio: Studio, review_id: int) -> None:
        self._studio, self.id = studio, review_id

    def cards(self) -> list[PostedCard]:
        return [_posted(face, task) for task in self._studio.tasks_with_drafts(self.id) if (face := Face.of(task))]

    def post(self, scored: Iterable[tuple[Face, float]]) -> None:
        tasks = [{"data": face.data(), "predictions": [face.prediction(score)]} for face, score in scored]
        self._studio.import_tasks(self.id, tasks)

    def restore(self, answered: Iterable[tuple[Json, list[Json]]]) -> None:
        self._studio.import_tasks(
            self.id, [{"data": data, "annotations": annotations} for data, annotations in answered]
        )

    def show(self, card: PostedCard, face: Face) -> None:
        if face.terms != card.face.terms and card.prediction_id is not None:
            self._studio.update_prediction(card.prediction_id, {"result": face.prediction(0)["result"]})
        if face != card.face:
            self._studio.update_task(card.task_id, face.data())

    def rank(self, card: PostedCard, score: float) -> None:
        if card.prediction_id is None:
            self._studio.create_prediction(card.face.prediction(score) | {"task": card.task_id})
        elif card.score != score:
            self._studio.update_prediction(card.prediction_id, {"score": score})

    def delete(self, card: PostedCard) -> None:
        self._studio.delete_task(card.task_id)


def _posted(face: Face, task: Json) -> PostedCard:
    annotations = sorted(task["annotations"], key=lambda each: each["updated_at"])
    prediction: Json = next(iter(task["predictions"]), {})
    return PostedCard(
        task_id=task["id"],
        face=face,
        data=task["data"],
        annotations=[{key: each[key] for key in _PORTABLE} for each in annotations],
        ruling=read_ruling(face, annotations),
        has_draft=task["draft_exists"],
        prediction_id=prediction.get("id"),
        score=prediction.get("score"),
    )
