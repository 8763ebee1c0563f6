"""`rulemill label`."""

import csv
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import excerpt, note, print_json, print_table, progress_bar
from rulemill.cli.file_options import (
    AsJson,
    EncoderSetting,
    Encoding,
    File,
    LabelColumn,
    Language,
    Sheet,
    TextColumn,
    choose_encoder,
    fetch_encoder,
    no_labels,
    open_table,
)
from rulemill.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from rulemill.core.classify.hybrid import HybridClassifier
    from rulemill.core.explanation import Explanation
    from rulemill.files.table import Table

_MAX_LABELS = 1000


def label(
    file: File,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write every row with its label: .csv, .tsv, .jsonl or .json.")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(help='Labels that may have no row yet, as in "Refund,Delivery,Praise".')
    ] = None,
    model: Annotated[Path | None, typer.Option(help="Apply this saved model instead of learning.")] = None,
    save_model: Annotated[Path | None, typer.Option(help="Save what was learned to this file.")] = None,
    language: Language = "auto",
    encoder: EncoderSetting = "auto",
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Learn from a file's labelled rows, or from label names alone, and label the other rows."""
    from rulemill.files.output import check_destination, output_format, write_rows

    if model and (labels or save_model or language != "auto" or encoder != "auto"):
        raise InputError("A saved model is applied as it is: leave out --labels, --save-model, --language, --encoder.")
    if output:
        output_format(output)
    if save_model:
        check_destination(save_model)
    table = open_table(file, text_column, label_column, encoding, sheet)
    names = [] if model else _label_names(file, table, labels)

    from rulemill.files import labelling, saved_model

    embeddings: dict[str, np.ndarray] = {}
    if model:
        classifier = saved_model.load_model(model)
        fetch_encoder(classifier.encoder_)
    else:
        classifier, embeddings = _learn(table, names, language, encoder)
    if save_model:
        saved_model.save_model(classifier, save_model)
        note(f"Saved the model to {save_model}.")
    with progress_bar("Labelling") as progress:
        predictions = labelling.predict_open_texts(table, classifier, embeddings, progress)

    multiple = classifier.multiple_ or table.multiple
    if as_json:
        print_json(list(labelling.labelled_rows(table, predictions, multiple)))
    else:
        _print_summary(table, predictions, classifier.classes_.tolist())
    if output:
        write_rows(output, labelling.labelled_rows(table, predictions, multiple))
        note(f"Wrote {output}.")
    elif predictions and not as_json:
        note("To keep the labels, add --output FILE.")


def _label_names(file: Path, table: "Table", option: str | None) -> list[str]:
    named = [name.strip() for row in csv.reader((option or "").splitlines(), skipinitialspace=True) for name in row]
    names = list(dict.fromkeys([*table.with_texts().label_names, *filter(None, named)]))
    if not names:
        raise no_labels(file, table, ", name the labels with --labels, or give a --model")
    if len(names) == 1:
        raise InputError(f"'{names[0]}' is the only label. Label some rows otherwise, or name more with --labels.")
    if len(names) > _MAX_LABELS:
        raise InputError(f"{len(names):,} different labels are more than {_MAX_LABELS:,}. Check --label-column.")
    return names


def _learn(
    table: "Table", names: Sequence[str], language: str, encoder: str
) -> tuple["HybridClassifier", dict[str, "np.ndarray"]]:
    """The classifier, and the embeddings that were computed for it."""
    from rulemill.core.classify.hybrid import HybridClassifier
    from rulemill.core.text.encoder import encoder_name
    from rulemill.files.labelling import training_set

    language, encoder = choose_encoder(encoder, language, list(filter(None, table.texts)), encoder_name)
    with progress_bar("Encoding") as progress:
        training = training_set(table, encoder, progress)
    with progress_bar("Learning"):
        classifier = HybridClassifier(labels=names, language=language, encoder=encoder, random_state=0)
        return classifier.fit(training.texts, training.labels, training.embeddings), training.known_embeddings()


def _print_summary(table: "Table", predictions: Mapping[str, "Explanation"], known: Sequence[object]) -> None:
    given = Counter(label for labels in table.labels for label in labels)
    predicted: dict[str, list[tuple[float, str]]] = defaultdict(list)
    left_open = 0
    for text, labels in zip(table.texts, table.labels, strict=True):
        if text and not labels:
            guess = predictions[text]
            left_open += not guess.labels
            for name in guess.labels:
                predicted[str(name)].append((guess.confidence, text))
    rows = []
    for name in sorted({*map(str, known), *given}, key=lambda name: (-given[name] - len(predicted[name]), name)):
        guesses = predicted[name]
        mean = f"{sum(confidence for confidence, _ in guesses) / len(guesses):.0%}" if guesses else ""
        rows.append((name, f"{given[name]:,}", f"{len(guesses):,}", mean, excerpt(max(guesses)[1]) if guesses else ""))
    if left_open:
        rows.append(("(no label)", "", f"{left_open:,}", "", ""))
    figures = ["Given", "Predicted", "Confidence"]
    print_table(["Label", *figures, "Surest prediction"], rows, title=f"{len(table.rows):,} rows", right=figures)
    if not predictions:
        note("Every text has a label already.")
