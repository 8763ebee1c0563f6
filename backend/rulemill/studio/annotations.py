"""Turns the annotations of a task into one answer per question."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

PATH_SEPARATOR = " > "
OUR_RESULT = "rulemill-"
"""Starts the id of every result that Rulemill predicts; annotations made from it keep the id."""

_CLASSIFYING = ("choices", "taxonomy", "rating")


@dataclass(frozen=True)
class Answer:
    labels: tuple[str, ...]
    disputed: bool = False


def by_people(annotations: Iterable[Json]) -> list[Json]:
    """The annotations that count, oldest first: no skips, none made in bulk, and only ground truth if there is any."""
    counted = [each for each in annotations if not each.get("was_cancelled") and not _made_in_bulk(each)]
    truth = [each for each in counted if each.get("ground_truth")]
    return sorted(truth or counted, key=lambda each: each.get("updated_at") or "")


def _made_in_bulk(annotation: Json) -> bool:
    # The editor always reports the time taken. Deleting a prediction clears `parent_prediction`, hence the id too.
    from_prediction = annotation.get("parent_prediction") or any(map(is_ours, results_of(annotation)))
    return annotation.get("lead_time") is None and bool(from_prediction)


def is_ours(result: Json) -> bool:
    return str(result.get("id", "")).startswith(OUR_RESULT)


def results_of(annotation: Json) -> list[Json]:
    results = annotation.get("result")
    listed = results if isinstance(results, list) else []
    return [each for each in listed if isinstance(each, dict) and isinstance(each.get("value"), dict)]


def chosen(annotation: Json) -> dict[str, tuple[str, ...]]:
    """The labels of each control that classifies the whole task, as stored: aliases, and paths joined by " > "."""
    labels = {}
    for result in results_of(annotation):
        kind, value = result.get("type"), result["value"]
        if kind in _CLASSIFYING and value.get(kind) not in (None, []) and "start" not in value:
            picks = value[kind] if isinstance(value[kind], list) else [value[kind]]
            labels[str(result.get("from_name"))] = tuple(dict.fromkeys(map(_stored_label, picks)))
    return labels


def _stored_label(pick: object) -> str:
    return PATH_SEPARATOR.join(map(str, pick)) if isinstance(pick, list) else str(pick)


def settle(annotations: Iterable[Json], control: str, *, multiple: bool, none_counts: bool = False) -> Answer | None:
    """The majority's answer. The latest of equally frequent labels wins; of several labels, half the votes suffice.

    With `none_counts`, an annotation that ticks nothing says that no label applies.
    """
    picks = [chosen(annotation).get(control, ()) for annotation in by_people(annotations)]
    votes = [pick for pick in picks if pick or none_counts]
    if not votes:
        return None
    tally = Counter(label for vote in reversed(votes) for label in vote)
    if multiple:
        labels = tuple(sorted(label for label, count in tally.items() if 2 * count >= len(votes)))
    else:
        labels = tuple(label for label, _ in tally.most_common(1))
    return Answer(labels, disputed=len(set(map(frozenset, votes))) > 1)
