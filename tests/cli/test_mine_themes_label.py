"""The file commands on the sample. Words and characters serve, save where meaning is the point."""

import json
import subprocess
import sys

import pytest
from rich.console import Console
from typer.testing import CliRunner

from rulemill.cli import console
from rulemill.cli.app import app
from rulemill.core.errors import InputError
from rulemill.files import labelling
from rulemill.files.output import write_rows
from rulemill.files.table import read_texts
from rulemill.resources import SAMPLE

COMMENTS = read_texts(SAMPLE).rows
QUICK = ("--encoder", "none", "--language", "en")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def file(tmp_path):
    def file(rows, name="in.csv"):
        write_rows(tmp_path / name, rows)
        return tmp_path / name

    return file


def partly_labelled(count):
    return [row | {"label": row["label"] if number < count else ""} for number, row in enumerate(COMMENTS)]


def share_right(rows, truth):
    return sum(row["label"] == true["label"] for row, true in zip(rows, truth, strict=True)) / len(rows)


def test_mine_finds_the_recurring_phrases():
    patterns = {each["text"]: each for each in as_json("mine", SAMPLE)}
    assert patterns["money back"] == {
        "text": "money back",
        "label": "Refund",
        "freq": 12,
        "counts": {"Refund": 11, "Praise": 1},
    }


def test_mine_lists_only_patterns_that_add_texts_unless_told():
    assert "a ... refund" not in run("mine", SAMPLE).stdout
    assert "a ... refund" in run("mine", SAMPLE, "--all").stdout


def test_mine_takes_several_labels_and_leaves_out_unlabelled_rows(file):
    rows = [("late parcel", ["late", "post"]), ("late reply", ["late"]), ("lost parcel", ["post"]), ("late", [])]
    found = as_json("mine", file({"text": text, "label": labels} for text, labels in rows), "--language", "en")
    assert {(each["text"], each["label"], each["freq"]) for each in found} == {
        ("late", "late", 2),
        ("parcel", "post", 2),
    }


def test_tables_show_markup_and_escape_codes_as_text(file):
    rows = [{"text": "parcel", "label": "[red]a[/] :smile:"}, {"text": "refund", "label": "b\x1b[2J"}] * 2
    shown = run("mine", file(rows)).stdout
    assert "[red]a[/] :smile:" in shown and "\x1b" not in shown


def test_themes_line_up_with_the_rows(file, tmp_path):
    rows = [{"text": "", "theme": "mine"}, *(row | {"theme": "mine"} for row in COMMENTS[:150])]
    page, output = tmp_path / "map.html", tmp_path / "out.csv"
    result = as_json("themes", file(rows), "-k", 4, *QUICK, "--html", page, "--output", output)
    names = {theme["id"]: theme["name"] for theme in result["themes"]}
    assert len(names) == 4 and result["rows"][0] is None
    assert all(result["rows"].count(theme["id"]) == theme["size"] for theme in result["themes"])
    written = read_texts(output).rows
    assert [(row["theme"], row["rulemill_theme"]) for row in written] == [
        ("mine", names.get(id, "")) for id in result["rows"]
    ]
    assert all(name in page.read_text() for name in names.values())


@pytest.mark.parametrize("texts", [["alone"], ["same"] * 3, ["...", "?"]])
def test_themes_of_next_to_nothing(file, texts):
    assert f"Themes of {len(texts)} texts" in run("themes", file({"text": text} for text in texts), *QUICK).stdout


def test_label_fills_the_gaps_and_keeps_the_rest(file, monkeypatch):
    monkeypatch.setattr(labelling, "UNLABELLED_LIMIT", 50)
    rows = [row | {"origin": "Peru"} for row in [*partly_labelled(200), {"text": "", "label": ""}]]
    *labelled, empty = as_json("label", file(rows), *QUICK)
    assert share_right(labelled[:200], COMMENTS[:200]) == 1
    assert share_right(labelled[200:], COMMENTS[200:]) > 0.65
    assert [row["rulemill_origin"] for row in labelled] == ["person"] * 200 + ["model"] * (len(COMMENTS) - 200)
    assert (empty["label"], empty["origin"], empty["rulemill_origin"]) == (None, "Peru", None)


def test_label_from_names_alone(file):
    truth = COMMENTS[:60]
    names = "Refund, Delivery, Product quality, Account, Praise"
    assert share_right(as_json("label", file({"text": row["text"]} for row in truth), "--labels", names), truth) > 0.6


def test_a_saved_model_labels_alike_and_predictions_are_never_learned_from(file, tmp_path):
    model, output = tmp_path / "model.rulemill", tmp_path / "out.csv"
    assert (
        "Surest prediction"
        in run("label", file(partly_labelled(100)), *QUICK, "--save-model", model, "-o", output).stdout
    )
    written = read_texts(output)
    assert sum(map(bool, written.labels)) == 100
    again = as_json("label", output, "--model", model)
    assert [list(row) for row in again] == [list(row) for row in written.rows]
    assert share_right(again, written.rows) > 0.99


def test_label_gives_lists_where_people_did(file):
    rows = [("late parcel", ["late", "post"]), ("late reply", ["late"]), ("lost parcel", ["post"])] * 8
    source = file({"text": text, "labels": labels} for text, labels in [*rows, ("late parcel", [])])
    assert sorted(as_json("label", source, *QUICK)[-1]["labels"]) == ["late", "post"]


@pytest.mark.parametrize(
    ("arguments", "row", "message"),
    [
        (["mine"], {"text": "a", "mood": "x"}, "'mood' with --label-column"),
        (["mine"], {"text": "a", "label": "x"}, "two or more labels"),
        (["label"], {"text": "a"}, "--labels"),
        (["label"], {"text": "a", "label": "x"}, "the only label"),
        (["label", "--labels", "a,b", "--output", "out.pdf"], {"text": "a"}, "must end in"),
        (["label", "--labels", "a,b", "--model", "m"], {"text": "a"}, "leave out --labels"),
        (["themes", "--language", "english"], {"text": "a"}, "two-letter code"),
        (["themes", "--html", "gone/map.html"], {"text": "a"}, "no folder"),
    ],
)
def test_refusals_name_the_remedy(file, arguments, row, message):
    with pytest.raises(InputError, match=message):
        run(*arguments, file([row]))


def test_help_loads_nothing_heavy():
    check = "import sys, rulemill.cli.app; print(*{'numpy', 'sklearn', 'numba', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, check=True).stdout.strip() == b""


def test_results_stay_on_stdout_while_a_bar_shows(monkeypatch, capsys):
    monkeypatch.setattr(console, "stderr", Console(stderr=True, force_terminal=True))
    with console.progress_bar("Working") as progress:
        progress(1, 2)
        print("result")
    assert capsys.readouterr().out == "result\n"
