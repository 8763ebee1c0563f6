import pytest

from rulemill.core.errors import InputError
from rulemill.core.text.language import detect_language, resolve_language, stop_words, word_lists
from rulemill.core.text.tokens import tokenize

SAMPLES = {
    "en": "The parcel arrived two days late and the box was open.",
    "de": "Das Paket kam zwei Tage zu spät und der Karton war offen.",
    "fr": "Le colis est arrivé avec deux jours de retard et la boîte était ouverte.",
    "es": "El paquete llegó con dos días de retraso y la caja estaba abierta.",
    "zh": "包裹晚了两天才到，而且箱子是开着的。",
}


@pytest.mark.parametrize(("language", "text"), SAMPLES.items())
def test_one_text_is_enough(language, text):
    assert detect_language([text]) == language


@pytest.mark.parametrize("texts", [[], [""], ["123", "👍"]])
def test_without_letters_it_is_english(texts):
    assert detect_language(texts) == "en"


def test_a_mixed_project_names_its_main_language_first_and_no_stray_one():
    texts = [SAMPLES["en"]] * 300 + [SAMPLES["de"]] * 690 + [SAMPLES["fr"]] * 10
    assert resolve_language("auto", texts) == "de+en"
    assert resolve_language("fr", texts) == "fr"


def test_stop_words_are_function_words():
    assert {"the", "not", "why", "und"} <= stop_words("de+en")
    assert not {"want", "back", "problem", "good"} & stop_words("en")
    assert "el" in stop_words("es")
    assert stop_words("xx") == frozenset()


@pytest.mark.parametrize("language", ["en", "de", "fr"])
def test_each_listed_word_is_one_that_the_tokeniser_gives(language):
    words = sorted(word_lists(language).stop | word_lists(language).questions)
    corpus = tokenize(words)
    assert [corpus.sentences(row) for row in range(len(words))] == [[[word]] for word in words]


def test_a_language_name_is_refused():
    with pytest.raises(InputError, match="two-letter code"):
        stop_words("english")
