import pytest

from rulemill.core.errors import InputError
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.state import pack, unpack
from rulemill.core.text.tokens import tokenize


def matches(pattern, text, language="en", constructs=()):
    return PatternMatcher([pattern], language, constructs).matrix(tokenize([text])).toarray().item()


@pytest.mark.parametrize(
    ("language", "pattern", "text", "expected"),
    [
        ("en", "want ... money back", "I WANT all my money back!", True),
        ("en", "want ... money back", "want money back", True),
        ("en", "want ... money back", "What I want. My money back", False),
        ("en", "fund", "refund", False),
        ("en", "works ... well", "It works, but not well", False),
        ("en", "works well", "If it works well, I'll keep it", False),
        ("en", "works well", "I wish it works well", False),
        ("en", "works well", "The seller claims that it works well", False),
        ("en", "works well", "It is not cheap. It works well.", True),
        ("en", "order ... not", "I will order it, or not", True),
        ("en", "not ... order", "I will not order if it is late", False),
        ("en", "order again", "dont order again", False),
        ("en", "don't order", "Dont order again", True),
        ("en", "dont order", "Don’t order again", True),
        ("de", "guter radweg", "Das ist kein guter Radweg", False),
        ("de", "guter radweg", "Das wäre ein guter Radweg", False),
        ("de", "kein ... radweg", "Das ist kein guter Radweg", True),
        ("fr", "bon vélo", "Ce n’est pas un bon vélo", False),
        ("fr", "n'est pas ... bon", "Ce n’est pas un bon vélo", True),
        ("fr+en", "bon vélo", "Le bon vélo dont je parle", True),
        ("de+en", "good", "not good", False),
        ("zh", "要 ... 退款", "我要马上退款", True),
    ],
)
def test_matching(language, pattern, text, expected):
    assert matches(pattern, text, language) == expected


def test_a_project_adds_constructs():
    assert matches("great", "Far from great")
    assert not matches("great", "Far from great", constructs=["far from"])
    assert matches("great", "great, and from far", constructs=["far from"])


@pytest.mark.parametrize("constructs", [["?"], ["one. two"], "never"])
def test_unusable_constructs_are_refused(constructs):
    with pytest.raises(InputError, match=r"[Cc]onstruct"):
        PatternMatcher([], "en", constructs)


def test_spans_are_tight_and_skip_an_invalid_sentence():
    text = "I never want money back. 👍 I want it, I Want my money back"
    [spans] = PatternMatcher(["want ... money back"], "en").spans(tokenize([text]), [0], [0])
    assert spans == ((40, 44), (48, 58))
    assert [text[start:end] for start, end in spans] == ["Want", "money back"]


def test_no_texts_or_no_patterns():
    assert PatternMatcher(["late"], "en").matrix(tokenize([])).shape == (0, 1)
    assert PatternMatcher([], "en").matrix(tokenize(["late", ""])).shape == (2, 0)
    assert PatternMatcher([], "en").spans(tokenize(["late"]), [], []) == []


def test_state_survives_packing():
    matcher = PatternMatcher(["too ... late", "great"], "en", ["far from"])
    loaded = PatternMatcher.from_state(unpack(pack(matcher.to_state())))
    corpus = tokenize(["too damn late", "far from great", "great"])
    assert loaded.matrix(corpus).toarray().tolist() == [[True, False], [False, False], [False, True]]
