"""min.json and flat.csv are what Label Studio 1.23's converter makes of full.json."""

import json
from pathlib import Path

import pytest

from rulemill.files.table import read_texts

EXPORTS = Path(__file__).parent / "exports"


@pytest.mark.parametrize("name", ["full.json", "min.json", "flat.csv"])
@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("topic", [("Refund",), ("01",), ("NA",), ()]),
        ("tags", [("angry", "urgent"), ("angry",), (), ()]),
        ("area", [("Shop > App",), (), (), ()]),
        ("stars", [("4",), (), (), ()]),
    ],
)
def test_every_export_gives_one_row_per_task(name, question, labels):
    table = read_texts(EXPORTS / name, label_column=question)
    assert table.texts == ["I want my money back", "Outvoted, though latest", "Skipped once", "Still open"]
    assert table.labels == labels
    assert table.rows[0]["source"] == "mail"


@pytest.mark.parametrize("name", ["full.json", "min.json", "flat.csv"])
def test_one_of_several_questions_is_not_guessed(name):
    assert read_texts(EXPORTS / name).label_column is None


def annotation(label, control="mood", **fields):
    return {"result": [{"from_name": control, "type": "choices", "value": {"choices": [label]}}], **fields}


def read(tmp_path, document):
    path = tmp_path / "export.json"
    path.write_text(json.dumps(document))
    return read_texts(path)


def test_the_only_field_and_the_only_question_need_no_naming(tmp_path):
    table = read(tmp_path, [{"id": 1, "data": {"review": "Lovely"}, "annotations": [annotation("good")]}])
    assert (table.texts, table.labels) == (["Lovely"], [("good",)])
    assert "'review'" in table.notes[0] and "'mood'" in table.notes[1]


def test_ground_truth_wins_and_bulk_annotations_do_not_count(tmp_path):
    outvoted = [annotation("bad", ground_truth=True), annotation("good"), annotation("good")]
    in_bulk = [annotation("good", parent_prediction=7, lead_time=None)]
    tasks = [{"data": {"text": "a"}, "annotations": each} for each in (outvoted, in_bulk)]
    assert read(tmp_path, tasks).labels == [("bad",), ()]


@pytest.mark.parametrize("control", ["label", "mood"])
def test_answers_win_over_a_label_that_came_with_the_data(tmp_path, control):
    table = read(tmp_path, [{"data": {"text": "a", "label": "old"}, "annotations": [annotation("new", control)]}])
    assert table.labels == [("new",)]


def test_tasks_written_for_import(tmp_path):
    table = read(tmp_path, [{"data": {"text": "a", "label": "x"}}, {"data": {"text": "b"}}])
    assert (table.texts, table.labels) == (["a", "b"], [("x",), ()])
