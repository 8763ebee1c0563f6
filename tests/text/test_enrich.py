from pathlib import Path

import pytest

from rulemill.core.errors import InputError
from rulemill.core.text.enrich import TYPES, Enricher, Lexicon
from rulemill.core.text.enrich.morphology import split_compound
from rulemill.core.text.enrich.translator import load_translator
from rulemill.core.text.enrich.words import with_whole_words
from rulemill.core.text.tokens import tokenize
from tests.support.servers import require

T5 = "google-t5/t5-small"


def bag(text, kind, language="de", lexicon=None):
    index = {}
    counts = Enricher(kind, language, lexicon).count([text], index).toarray()[0]
    return {term: int(counts[column]) for term, column in index.items()}


@pytest.mark.parametrize(
    ("kind", "has", "lacks"),
    [
        (1, "kindergeburtstage museen", "kind museum"),
        (2, "kindergeburtstag muse", "kindergeburtstage"),
        (3, "kindergeburtstage museen museums musée", "kind museum"),
        (4, "kind geburtstage museen", "kindergeburtstage geburtstag"),
        (5, "kind geburtstage child birthdays enfant", "geburtstag"),
        (6, "kind geburtstag museum", "museen child"),
        (7, "kind geburtstag child birthday enfant anniversaire", "geburtstage wiegenfest"),
        (8, "kind geburtstag wiegenfest nachwuchs", "child"),
        (9, "kind wiegenfest child offspring", "geburtstage"),
        (10, "kind geburtstag muse", "museum"),
        (11, "kind geburtstag museum", "muse"),
        (12, "kind geburtstag wiegenf", "wiegenfest child"),
    ],
)
def test_the_twelve_types(kind, has, lacks):
    if kind in (3, 5, 7, 8, 9, 12):
        files = ("openthesaurus-de/openthesaurus.txt", "dictd/freedict-deu-eng.index", "dictd/freedict-deu-fra.index")
        require(all(Path("/usr/share", file).exists() for file in files), "Debian's thesaurus or a dictionary")
    terms = bag("Die 12 Kindergeburtstage in den Museen", kind).keys()
    assert set(has.split()) <= terms
    assert not {*lacks.split(), "die", "12"} & terms


@pytest.mark.parametrize(
    "parts",
    [
        "kindergeburtstag kind geburtstag",
        "suppenautomat suppe automat",
        "kaffeemaschine kaffee maschine",
        "arbeitsplatz arbeit platz",
        "fahrradständer fahrrad ständer",
        "geburtstag geburtstag",
        "mannschaft mannschaft",
        "vorschlag vorschlag",
        "beleuchtung beleuchtung",
    ],
)
def test_compounds(parts):
    word, *expected = parts.split()
    assert list(split_compound(word, "de")) == expected


def test_each_word_of_a_mixed_project_is_treated_in_its_language():
    assert bag("Die Häuser and the mice, mice", 6, "de+en") == {"haus": 1, "mouse": 2}


def test_a_language_without_tools_keeps_its_words():
    assert bag("mèo đen", 11, "vi") == {"mèo": 1, "đen": 1}


def test_chinese_and_katakana_become_words_with_their_spans():
    texts = ["股票市场，iPhone手机。足球", "", "コーヒー"]
    words = with_whole_words(tokenize(texts))
    assert [words.sentences(row) for row in range(3)] == [
        [["股票市场", "iphone", "手机"], ["足球"]],
        [],
        [["コーヒー"]],
    ]
    assert list(zip(words.starts, words.ends, strict=True)) == [(0, 4), (5, 11), (11, 13), (14, 16), (0, 4)]


def test_a_thesaurus_of_ones_own(tmp_path):
    (path := tmp_path / "words.txt").write_text("# cars;comment\nCar;Auto (informal);motor car\ncar;wagon\n")
    assert bag("cars", 8, "en", Lexicon(thesaurus=path)) == {"car": 1, "auto": 1, "wagon": 1}


def test_a_model_translates_whole_texts():
    assert load_translator(T5).translate(["The house is small.", ""], "en", "de") == ["Das Haus ist klein.", ""]
    assert {"house", "haus", "maison"} <= bag("The house is small.", 3, "en", Lexicon(translator=T5)).keys()


def test_bad_lexicons_name_their_cause(tmp_path):
    (prose := tmp_path / "prose.txt").write_text("no synonyms here")
    for kind, language, lexicon, cause in [
        (8, "fi", None, "needs a thesaurus"),
        (8, "de", Lexicon(thesaurus=tmp_path / "missing"), "Cannot read the thesaurus"),
        (8, "de", Lexicon(thesaurus=prose), "is no thesaurus"),
        (3, "vi", None, "needs translations"),
        (3, "de", Lexicon(dictionaries=(prose,)), "Cannot read the FreeDict"),
        (3, "en", Lexicon(translator="sentence-transformers/all-MiniLM-L6-v2"), "supported are T5"),
        (len(TYPES) + 1, "de", None, "from 1 to 12"),
    ]:
        with pytest.raises(InputError, match=cause):
            bag("word", kind, language, lexicon)
