"""Predictions as Label Studio's JSON, and how to recognise our own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rulemill.core.explanation import Explanation
from rulemill.core.state import digest
from rulemill.studio.annotations import OUR_RESULT, Json, chosen, is_ours, results_of
from rulemill.studio.fields import own_field
from rulemill.studio.protocol import RequestedTask
from rulemill.studio.schema import Option, Question, Schema
from rulemill.studio.tasks import timestamp

VERSION_PREFIX = "rulemill-"
UNTRAINED = f"{VERSION_PREFIX}0"
TAB_PREFIX = "Rulemill: "

_REASONS = {"pattern": "Pattern: {rule}", "keywords": "Keywords: {rule}", "model": "Weighed most for the model"}


@dataclass(frozen=True)
class Stored:
    """One of our predictions in Label Studio."""

    id: int
    version: str
    content: str
    score: float
    created_at: float
    is_parent: bool
    """An annotation was made from it."""


def model_number(version: str) -> int:
    """0 for a version that names no model, such as a tab's."""
    found = re.match(rf"{VERSION_PREFIX}(\d{{1,15}})", version)
    return int(found[1]) if found else 0


def prediction(schema: Schema, version: str, explained: Mapping[str, Explanation], texts: Mapping[str, str]) -> Json:
    """`explained` holds labels as keys, by question; `texts` the text of each source."""
    picks = {
        question.name: list(filter(None, map(question.option, explained[question.name].labels)))
        for question in schema.questions
        if question.name in explained
    }
    shown: list[Question] = []
    for question in schema.questions:
        if picks.get(question.name) and schema.is_shown(question, picks):
            shown.append(question)
        else:
            picks[question.name] = []
    results = [classification(question, picks[question.name]) for question in shown]
    for question in shown:
        results += _highlights(question, explained[question.name], own_field(texts[question.source.name]))
    score = min((explained[question.name].confidence for question in shown), default=0.0)
    return {"model_version": version, "score": round(float(score), 4), "result": results}


def classification(question: Question, options: Sequence[Option]) -> Json:
    options = options if question.multiple else options[:1]
    picks = [list(option.path) if question.stores_paths else option.path[-1] for option in options]
    value = int(options[0].key) if question.kind == "rating" else picks
    return result(question.name, question.source.name, question.kind, {question.kind: value})


def _highlights(question: Question, explanation: Explanation, text: str) -> list[Json]:
    if not question.why_control:
        return []
    reason = _REASONS[explanation.source].format(rule=explanation.rule)
    return [
        result(
            question.why_control,
            question.source.name,
            "choices",
            {"start": start, "end": end, "text": text[start:end], "choices": ["evidence"]},
        )
        | {"id": OUR_RESULT + digest(question.name, start, end)[:8], "readonly": True, "meta": {"text": [reason]}}
        for start, end in explanation.spans
        if end <= len(text)
    ]


def result(control: str, target: str, kind: str, value: Json) -> Json:
    return {
        "id": OUR_RESULT + digest(control)[:8],
        "from_name": control,
        "to_name": target,
        "type": kind,
        "value": value,
    }


def as_first_shown(task: RequestedTask, version: str) -> Json | None:
    """For a task that waits for another annotator: what the first one saw, as the model has learned their answer."""
    annotations = [each for each in task.annotations if not each.was_cancelled]
    if task.is_labeled or not annotations:
        return None
    parent = next((each for each in task.predictions if each.id == annotations[0].parent_prediction), None)
    results = results_of({"result": parent.result}) if parent else []
    return {
        "model_version": version,
        "score": (parent and parent.score) or 0.0,
        "result": list(filter(is_ours, results)),
    }


def content(predicted: Json) -> str:
    """Equal for predictions that give the same labels for the same reason."""
    reasons = {str(result.get("meta")) for result in results_of(predicted)}
    return digest(sorted(chosen(predicted).items()), sorted(reasons))


def ours(task: Json, backend_title: str) -> list[Stored]:
    """Oldest first. Predictions that people imported are never among them, even under the same version."""
    parents = {annotation["parent_prediction"] for annotation in task["annotations"]}
    return [
        Stored(
            each["id"],
            version,
            content(each),
            each["score"] or 0.0,
            timestamp(each["created_at"]),
            each["id"] in parents,
        )
        for each in sorted(task["predictions"], key=lambda each: each["id"])
        if (version := each["model_version"] or "") == backend_title or version.startswith((VERSION_PREFIX, TAB_PREFIX))
        if all(map(is_ours, results_of(each)))
    ]
