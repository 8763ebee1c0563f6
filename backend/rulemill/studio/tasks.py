"""What Rulemill needs to know of a task."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile

from rulemill.studio.annotations import Json, by_people, is_ours, results_of, settle
from rulemill.studio.schema import Schema


@dataclass(frozen=True)
class TaskState:
    answers: dict[str, list[str]]
    finished: bool
    skipped: bool
    disputed: bool
    confirmed: bool
    """Somebody went back to the label. Ground truth alone does not say so, as imports set it by default."""
    annotations: int
    annotator: int | None
    annotated_at: float


def timestamp(iso: str) -> float:
    return datetime.fromisoformat(iso).timestamp()


def read_task(task: Json, schema: Schema) -> TaskState:
    annotations = task["annotations"]
    counted = by_people(annotations)
    answers = {}
    for question in schema.questions:
        # A question that may have been hidden says nothing by staying empty.
        none_counts = question.multiple and question.kind == "choices" and not question.conditions
        if answer := settle(annotations, question.name, multiple=question.multiple, none_counts=none_counts):
            answers[question.name] = answer
    latest = counted[-1] if counted else None
    return TaskState(
        answers={name: list(answer.labels) for name, answer in answers.items()},
        finished=task["is_labeled"],
        skipped=any(annotation["was_cancelled"] for annotation in annotations),
        disputed=any(answer.disputed for answer in answers.values()),
        confirmed=any(map(_was_confirmed, counted)),
        annotations=sum(not annotation["was_cancelled"] for annotation in annotations),
        # Imported annotations have no time taken, and their "annotator" only uploaded them.
        annotator=latest["completed_by"] if latest and latest["lead_time"] is not None else None,
        annotated_at=timestamp(latest["updated_at"]) if latest else 0.0,
    )


def answers_to(question: str, oldest_first: Mapping[int, Mapping[str, list[str]]]) -> dict[int, tuple[str, ...]]:
    """By task. Before anybody has ticked a label, the question may not have been there, so an empty answer is none."""
    said = ((task_id, tuple(each[question])) for task_id, each in oldest_first.items() if question in each)
    return dict(dropwhile(lambda answer: not answer[1], said))


def was_labelled_unaided(task: Json) -> bool:
    results = [result for annotation in by_people(task["annotations"]) for result in results_of(annotation)]
    return not any(is_ours(result) or result.get("origin", "manual") != "manual" for result in results)


def _was_confirmed(annotation: Json) -> bool:
    return timestamp(annotation["updated_at"]) - timestamp(annotation["created_at"]) > 1
