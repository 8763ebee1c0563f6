"""The forms in which scikit-learn users give labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.multiclass import type_of_target

from rulemill.core.classify.descent import Lessons
from rulemill.core.errors import InputError

Answer = list[Any] | None


def read_answers(y: Any, count: int, names: Sequence[Any]) -> tuple[list[Answer], bool]:
    """The labels of each text (None if it is unlabelled), and whether a text may have several.

    `y` holds one label per text, a list of labels per text, or a row of 0 and 1 per text with `names` as columns.
    """
    if not (hasattr(y, "__iter__") or hasattr(y, "__array__")) or isinstance(y, str):
        raise InputError("Fitting requires y to be passed, but the target y is None or not a list of labels.")
    listed = list(y.toarray() if issparse(y) else np.asarray(y) if hasattr(y, "__array__") else y)
    if len(listed) != count:
        raise InputError(f"Found inconsistent numbers of samples: {count} texts and {len(listed)} labels.")
    if getattr(y, "ndim", 1) == 2:
        if not np.isin(listed, (0, 1)).all() or len(names) not in (0, np.shape(y)[1]):
            raise InputError("A matrix of labels must hold only 0 and 1, with one column for each label.")
        columns = names if len(names) else range(np.shape(y)[1])
        return [[columns[column] for column in np.flatnonzero(row).tolist()] for row in listed], True
    many = list | tuple | set | frozenset | np.ndarray
    # NaN, which differs from itself, is how data frames spell a missing label.
    answers = [list(one) if isinstance(one, many) else None if one is None or one != one else [one] for one in listed]
    floats = [float(label) for answer in answers for label in answer or () if isinstance(label, float | np.floating)]
    if floats and (not np.isfinite(floats).all() or type_of_target(floats) == "continuous"):
        raise InputError("Unknown label type: continuous. Labels must be classes, not measurements.")
    return answers, any(isinstance(one, many) for one in listed)


def as_lessons(answers: dict[int, Sequence[Any]], labels: Sequence[Any]) -> Lessons:
    """Answers by row, in the order of their rows."""
    column_of = {label: column for column, label in enumerate(labels)}
    rows = sorted(answers)
    places = np.repeat(np.arange(len(rows)), [len(answers[row]) for row in rows])
    targets = np.zeros((len(rows), len(labels)), np.float32)
    targets[places, [column_of[label] for row in rows for label in answers[row]]] = 1
    return Lessons(np.array(rows, int), targets, np.ones(len(rows), np.float32))
