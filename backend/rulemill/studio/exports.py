"""Reads Label Studio's exports as one row per task, with a column for each question."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from rulemill.studio.annotations import Json, by_people, chosen, settle

_ANNOTATION_COLUMNS = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time"}
_BOOKKEEPING = _ANNOTATION_COLUMNS | {"id", "agreement", "history"}


@dataclass(frozen=True)
class Export:
    rows: list[Json]
    questions: list[str]
    """The columns that may hold people's answers."""


def read_export(records: Sequence[Json]) -> Export | None:
    """From a JSON, JSON-MIN or CSV export, or from tasks written for import. None for any other file."""
    if not records:
        return None
    if all(map(_is_task, records)):
        return _from_tasks(records)
    if all(record.keys() >= _ANNOTATION_COLUMNS | {"id"} for record in records):
        return _from_annotation_rows(records)
    return None


def _is_task(record: Json) -> bool:
    return isinstance(record.get("data"), dict) and (
        "annotations" in record or record.keys() <= {"id", "data", "meta", "predictions"}
    )


def _from_tasks(tasks: Sequence[Json]) -> Export:
    answers = _answers([_annotations(task) for task in tasks])
    rows = []
    for index, task in enumerate(tasks):
        # Label Studio's CSV export makes way for a question's name in the same manner.
        data = {f"_data_{key}" if key in answers else key: value for key, value in task["data"].items()}
        task_id = {"id": task["id"]} if "id" in task else {}
        rows.append(task_id | data | {question: labels[index] for question, labels in answers.items()})
    return Export(rows, list(answers))


def _annotations(task: Json) -> list[Json]:
    listed = task.get("annotations")
    return by_people(each for each in listed if isinstance(each, dict)) if isinstance(listed, list) else []


def _answers(annotations_by_task: Sequence[Sequence[Json]]) -> dict[str, list[str | list[str] | None]]:
    """Each question's answer in each task. With no config at hand, one takes several labels if it ever got them."""
    multiple: dict[str, bool] = {}
    for annotations in annotations_by_task:
        for annotation in annotations:
            for question, labels in chosen(annotation).items():
                multiple[question] = multiple.get(question) or len(labels) > 1

    def answer(annotations: Sequence[Json], question: str) -> str | list[str] | None:
        settled = settle(annotations, question, multiple=multiple[question])
        if settled is None:
            return None
        return list(settled.labels) if multiple[question] else settled.labels[0]

    return {question: [answer(annotations, question) for annotations in annotations_by_task] for question in multiple}


def _from_annotation_rows(records: Sequence[Json]) -> Export:
    """JSON-MIN and CSV have a row per annotation, and do not say which columns are data and which are answers."""
    tasks: dict[str, list[Json]] = {}
    for record in records:
        tasks.setdefault(str(record["id"]), []).append(record)
    columns = [name for name in dict.fromkeys(key for record in records for key in record) if name not in _BOOKKEEPING]
    data = {key for record in records if not record["annotation_id"] for key, cell in record.items() if cell}
    questions = [name for name in columns if name not in data]
    answers = _answers([[_as_annotation(record, questions) for record in group] for group in tasks.values()])
    rows = []
    for index, (first, *_) in enumerate(tasks.values()):
        row = {"id": first["id"]} | {name: first.get(name) for name in columns}
        rows.append(row | {name: labels[index] for name, labels in answers.items() if labels[index] is not None})
    return Export(rows, list(answers))


def _as_annotation(record: Json, questions: Sequence[str]) -> Json:
    results = [
        {"from_name": question, "type": kind, "value": value}
        for question in questions
        for value in _result_values(record.get(question))
        for kind in value
    ]
    return {"updated_at": record["updated_at"], "result": results}


def _result_values(cell: object) -> list[Json]:
    """A lone choice stands bare. Other answers keep their result's value, which CSV holds as JSON."""
    if isinstance(cell, str) and cell.startswith(('{"', '[{"')):
        with suppress(ValueError):
            cell = json.loads(cell)
    if isinstance(cell, str):
        return [{"choices": [cell]}] if cell else []
    return [value for value in (cell if isinstance(cell, list) else [cell]) if isinstance(value, dict)]
