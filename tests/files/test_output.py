import csv
import io
import stat

import pytest

from rulemill.core.errors import InputError
from rulemill.files.output import write_rows
from rulemill.files.table import read_texts

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@shop hello", "\t=1+1", " =1+1", "＝1+1", "'=1+1"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json"])
def test_what_is_written_reads_back_the_same(tmp_path, suffix):
    texts = ["=1+1", "'=quoted", 'Grüße; "two"\nlines 😊', "'plain"]
    labels = [("a", "b, c"), ("-1",), (), ("+",)]
    rows = ({"text": text, "label": each} for text, each in zip(texts, labels, strict=True))
    assert write_rows(tmp_path / f"out.{suffix}", rows) == 4
    table = read_texts(tmp_path / f"out.{suffix}")
    assert (table.texts, table.labels) == (texts, labels)


def test_no_cell_can_run_as_a_formula_and_numbers_stay_numbers():
    stream = io.StringIO()
    write_rows(stream, [{"=name": cell} for cell in [*FORMULAS, "-1", -0.5]])
    cells = [cell for (cell,) in csv.reader(io.StringIO(stream.getvalue()))]
    assert cells == ["'=name", *(f"'{formula}" for formula in FORMULAS), "-1", "-0.5"]


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield {"text": "new"}
        raise KeyboardInterrupt

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, rows())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "out.csv").touch(mode=0o600)
    write_rows(path, [{"text": "a"}])
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "message"), [("out.xls", "must end in"), ("gone/out.csv", "no folder")])
def test_a_bad_destination_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_rows(tmp_path / name, [])
