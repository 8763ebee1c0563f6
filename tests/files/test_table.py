import csv
import gzip
import io
import json

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.table import read_texts

ROWS = [
    ['The crème was £4, "fresh"; it was not', "NA"],
    ["Two lines,\nboth late", "01"],
    ["Schöne Grüße, alles bestens", "None"],
    ["No label yet", ""],
]
TEXTS = [text for text, _ in ROWS]
LABELS = [("NA",), ("01",), ("None",), ()]
OBJECTS = [{"text": text, "label": label or None} for text, label in ROWS]


def delimited(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def workbook(hidden=(), **sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_texts(tmp_path / name, **options)

    return read


CLEAN = [["text", "label"], *ROWS]
UNTIDY = [["Comments, March", ""], [], ["Text ", "LABEL"], ROWS[0], ["", ""], *ROWS[1:], []]
SAME_CONTENT = {
    "clean.csv": delimited(CLEAN),
    "german-excel.csv": delimited(CLEAN, ";").encode("cp1252"),
    "utf8-excel.CSV": delimited(CLEAN).encode("utf-8-sig"),
    "unicode-excel.txt": delimited(CLEAN, "\t").encode("utf-16"),
    "separator-line.csv": "sep=;\n" + delimited(CLEAN, ";"),
    "metadata.csv": delimited([["Exported", "March"], *CLEAN]),
    "untidy.csv": delimited(UNTIDY, ";"),
    "joined.csv": delimited(CLEAN[:3]) + delimited([CLEAN[0], *CLEAN[3:]]),
    "trailing-separators.tsv": delimited([[*row, "", ""] for row in CLEAN], "\t"),
    "packed.csv.gz": gzip.compress(delimited(CLEAN).encode()),
    "untidy.xlsx": workbook(Notes=[["Read me"]], Data=UNTIDY, Old=CLEAN[:2], hidden=["Old"]),
    "list.json": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"count": 4, "tags": ["x"], "results": OBJECTS}),
    "columns.json": json.dumps({key: dict(enumerate(each[key] for each in OBJECTS)) for key in OBJECTS[0]}),
    "spellings.json": json.dumps([*OBJECTS[:2], {"Text": TEXTS[2], "Label": "None"}, {"text": TEXTS[3]}]),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("name", SAME_CONTENT)
def test_every_form_gives_what_a_clean_file_gives(read, name):
    table = read(name, SAME_CONTENT[name])
    assert (table.texts, table.labels) == (TEXTS, LABELS)
    assert len(table.rows[0]) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Où est ma commande ? Ça ne fonctionne pas, je suis déçu", "cp1252"),
        ("Proszę o zwrot pieniędzy, paczka nie dotarła", "cp1250"),
        ("Посылка не пришла, верните деньги", "cp1251"),
        ("Siparişim gelmedi, hesabıma giriş yapamıyorum", "cp1254"),
        ("荷物がまだ届きません。返金してください", "cp932"),
    ],
)
def test_windows_encodings_are_read_and_reported(read, text, encoding):
    table = read("a.csv", f"text;label\n{text};x\n".encode(encoding))
    assert table.texts == [text]
    assert "--encoding" in table.notes[0]


def test_an_accent_in_the_last_row_of_a_long_file(read):
    assert read("a.txt", ("plain words\n" * 30_000 + "café crème").encode("cp1252")).texts[-1] == "café crème"


def test_a_named_encoding_overrides_the_guess(read):
    table = read("a.csv", "text\nGrüße\n".encode("cp850"), encoding="cp850")
    assert (table.texts, table.notes) == (["Grüße"], ())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.text('ab ,;|"\t\né', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_no_text_can_mislead_the_choice_of_separator(tmp_path_factory, texts, separator, labelled):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [[text, "label"][: 1 + labelled] for text in ["text", *texts]]
    path.write_bytes(delimited(rows, separator).encode())
    assert read_texts(path).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.txt", 'one, two\n\n"three"\tfour\n', {}, ["one, two", '"three"\tfour']),
        ("a.json", '["one", "two"]', {}, ["one", "two"]),
        ("a.json", '{"text": "one"}', {}, ["one"]),
        ("a.json", '[{"post": {"body": "one"}, "n": 1}]', {"text_column": "post.body"}, ["one"]),
        ("a.json", r'[{"text": "cut \ud83d"}]', {}, ["cut ?"]),
        ("a.csv", "comment\nlate, again\nfine\n", {}, ["late, again", "fine"]),
        ("a.tsv", 'text\tlabel\n"Great" it is not\tx\n', {}, ['"Great" it is not']),
        ("a.csv", "text,text\none,two\n", {"text_column": "text (2)"}, ["two"]),
        ("a.xlsx", workbook(May=[["text"], ["one"]], June=[["text"], ["two"]]), {"sheet": "June"}, ["two"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_texts_without_the_usual_columns(read, name, content, options, texts):
    assert read(name, content, **options).texts == texts


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ('["a", "b"]', ("a", "b")),
        ("['a', 'b']", ("a", "b")),
        ("[]", ()),
        ("[other]", ("[other]",)),
        ("Bags, shoes", ("Bags, shoes",)),
        (" Product\xa0quality ", ("Product quality",)),
        ("1.10", ("1.10",)),
    ],
)
def test_label_cells(read, cell, labels):
    assert read("a.csv", delimited([["text", "labels"], ["a", cell]])).labels == [labels]


def test_numbers_are_labels_as_people_see_them(read):
    assert read("a.xlsx", workbook(A=[["text", "label"], ["a", 0], ["b", 4]])).labels == [("0",), ("4",)]
    assert read("a.json", '[{"text": "a", "label": 0.0}, {"text": "b", "label": NaN}]').labels == [("0",), ()]


def test_a_merged_label_belongs_to_each_of_its_rows(read):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["text", "a", "b", "c"])
        sheet.write("C2", "label")
        sheet.merge_range("C3:C4", "x")
    assert read("a.xlsx", stream.getvalue()).labels == [("x",), ("x",), ()]


def test_oddities_are_reported(read):
    table = read("a.csv", "text,label\n,Refund\nb,refund\n")
    assert table.with_texts().labels == [("refund",)]
    assert "1 of 2" in table.notes[0] and "'Refund', 'refund'" in table.notes[1]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "title,body\na,b\n", {}, "'title', 'body' with --text-column"),
        ("a.csv", "Title\ntitle;body\na;b\n", {}, "'title', 'body' with --text-column"),
        ("a.csv", "text,text\na,b\n", {}, r"'text \(1\)', 'text \(2\)'"),
        ("a.csv", "id,body,type\n1,a,photo\n2,b,text\n3,c,photo\n", {}, "'id', 'body', 'type'"),
        ("a.csv", "body,type\na,text\nb,text\n", {}, "'body', 'type'"),
        ("a.csv", "Text,TEXT\na,b\n", {}, "could each be"),
        ("a.csv", "text,label,label\na,b,c\n", {}, "--label-column"),
        ("a.csv", "text,mood\na,b\n", {"label_column": "topic"}, "no column 'topic'"),
        ("a.csv", "text,label\na,x\nlate, again,x\n", {}, "row 3 has 3 cells"),
        ("a.csv", 'text,label\na,x\n"open,x\nb,y\n', {}, "from line 3"),
        ("a.tsv", 'text\tlabel\n"two\nlines"\tx\n"open\tx\n', {}, "from line 4"),
        ("a.csv", "text,label\n", {}, "no texts"),
        ("a.csv", "", {}, "no texts"),
        ("a.csv", "text,label\n,x\n", {}, "'text' is empty"),
        ("a.csv", "text\né\n", {"encoding": "ascii"}, "cannot be read as ascii"),
        ("a.csv", "text\na\n", {"encoding": "utf-9"}, "utf-9"),
        ("a.csv", workbook(A=CLEAN), {}, "binary"),
        ("a.csv.gz", gzip.compress(b"text\na\n")[:-6], {}, "gzip"),
        ("a.jsonl", '{"text": "a"}\n{"text": }\n', {}, "line 2"),
        ("a.json", "[1, 2]", {}, "item 1"),
        ("a.json", "[" * 5000, {}, "not valid JSON"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', {}, "'train', 'test'"),
        ("a.xlsx", "text\na\n", {}, "not an xlsx"),
        ("a.xlsx", workbook(May=CLEAN, June=CLEAN), {}, "'May', 'June'. Choose one with --sheet"),
        ("a.xlsx", workbook(May=CLEAN), {"sheet": "June"}, "no sheet 'June'"),
        ("a.pdf", "", {}, "must end in"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(read, name, content, options, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content, **options)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_texts(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_BYTES", "a.txt", "a" * 20_000),
        ("MAX_BYTES", "a.txt.gz", gzip.compress(b"a" * 1_000_000)),
        ("MAX_BYTES", "a.xlsx", workbook(A=[["a" * 30_000]])),
        ("MAX_ROWS", "a.csv", "\n" * 20_000),
        ("MAX_ROWS", "a.json", json.dumps(["a"] * 20_000)),
        ("MAX_CELLS", "a.csv", "text" + ",a" * 200 + "\nb" * 200),
        ("MAX_CELLS", "a.json", json.dumps([{"text": "a", str(key): 1} for key in range(200)])),
        ("MAX_TEXT_LENGTH", "a.txt", "a" * 20_000),
        ("MAX_TEXT_LENGTH", "a.csv", "text\n" + "a" * 20_000),
    ],
    ids=lambda value: value[:15] if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 10_000)
    with pytest.raises(InputError, match=r"the limit|field limit"):
        read(name, content)


@pytest.mark.parametrize("slip", ["REFUND", "Refund."])
def test_labels_that_look_alike_are_named(read, slip):
    [note] = read("texts.csv", f"text,label\nMoney back,Refund\nPay me,{slip}\nThanks,Praise\n").notes
    assert (f"'{slip}'" in note, "'Refund'" in note, "Praise" in note) == (True, True, False)
