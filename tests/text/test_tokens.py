import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill.core.errors import InputError
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.tokens import join_words, tokenize

SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)
any_texts = st.lists(st.text(st.characters() | st.sampled_from("ab1 .'@\n")), max_size=6)


def read(text):
    return " | ".join(" ".join(sentence) for sentence in tokenize([text]).sentences(0))


def contents(corpus):
    bounds = corpus.text_bounds
    spans = list(zip(corpus.starts.tolist(), corpus.ends.tolist(), strict=True))
    return [(corpus.sentences(row), spans[bounds[row] : bounds[row + 1]]) for row in range(len(corpus))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        (" ?! -- ", ""),
        ("Well, THAT was e-mail", "well that was e mail"),
        ("One. Two!Three?\nFour... five… six", "one | two | three | four | five | six"),
        ("it broke.Then nothing", "it broke | then nothing"),
        ("spaced out . like this", "spaced out | like this"),
        ("Ask Dr. Lee, e.g. in the U.S. office. So do I. Bye", "ask dr lee e.g in the u.s office | so do i | bye"),
        ("z.B. ca. 3,5 km", "z.b ca 3,5 km"),
        ("$1,299.50 at 10:30, 20% off", "$ 1,299.50 at 10:30 20 % off"),
        ("don’t, 'quoted' Anna's", "don't quoted anna's"),
        ("L’eau n'est pas jusqu'ici aujourd'hui", "l' eau n' est pas jusqu' ici aujourd'hui"),
        ("See HTTPS://www.Example.org/a.b?c=1. Or www.example.org", "see http://example.org | or http://example.org"),
        ("@shop_help #fail me@mail.example.org", "@shop_help #fail me@mail.example.org"),
        ("C++ or C# on ASP.NET", "c++ or c# on asp net"),
        ("fish &amp; chips & peas", "fish chips peas"),
        ("ok👍🏽👍 👩‍🔬🇩🇪🇫🇷 ❤️ :(", "ok 👍 👍 👩‍🔬 🇩🇪 🇫🇷 ❤ :("),
        ("我要退款。iPhone坏了", "我 要 退 款 | iphone 坏 了"),
        ("ＡＢＣ cafe\u0301 Fahr\xadrad ПРИВЕТ", "abc café fahrrad привет"),
        ("a\ud800b\x00c", "a b c"),
    ],
)
def test_words_and_sentences(text, expected):
    assert read(text) == expected


def test_spans_count_code_points_in_each_text():
    texts = ["👍🏽 İyi", "", "  Don’t see http://example.org/x!"]
    found = [
        [text[start:end] for start, end in spans]
        for text, (_, spans) in zip(texts, contents(tokenize(texts)), strict=True)
    ]
    assert found == [["👍🏽", "İyi"], [], ["Don’t", "see", "http://example.org/x"]]


@SEEDED
@given(any_texts)
def test_a_text_reads_the_same_in_any_company(texts):
    assert contents(tokenize(texts)) == [contents(tokenize([text]))[0] for text in texts]


@SEEDED
@given(any_texts, any_texts, st.data())
def test_take_and_concat_equal_tokenising_again(first, second, data):
    texts = first + second
    rows = data.draw(st.lists(st.sampled_from(range(len(texts))))) if texts else []
    taken = tokenize(first).concat(tokenize(second)).take(rows)
    assert contents(taken) == contents(tokenize([texts[row] for row in rows]))


def test_numbers_hold_across_batches_while_the_vocabulary_grows():
    texts = [f"w{row} w{row // 2} " + "x" * 20 for row in range(60_000)]
    corpus = tokenize(texts)
    assert len(corpus.vocabulary) == 60_001
    assert np.array(corpus.vocabulary)[corpus.words].tolist() == " ".join(texts).split()


def test_words_are_joined_as_people_write_them():
    assert join_words(["l'", "eau", "退", "款", "ok", "n'"]) == "l'eau 退款 ok n'"


@pytest.mark.parametrize(
    ("texts", "cause"), [("one", "not one str"), (["a", None], "index 1 is NoneType"), (np.array([["a"]]), "table")]
)
def test_what_is_no_list_of_texts_is_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        as_texts(texts)
