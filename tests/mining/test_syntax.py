import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill.core.errors import InputError
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.syntax import MAX_CHARACTERS, MAX_WORDS, Pattern, parse_pattern
from rulemill.core.text.tokens import tokenize

FUZZ = settings(derandomize=True, deadline=None, max_examples=500, database=None)
PIECES = [*"alq1 .'’@#+-:)&;/_退👍🇩\u0301\u200d\xad…", "qu", "...", " ... ", "www.", "http://", "Dr", "not", "é"]
typed = st.text(max_size=20) | st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("Want...Money  back!", "want ... money back"),
        ("want … money", "want ... money"),
        ('"don’t buy"', "don't buy"),
        ("n'est ... pas", "n'est ... pas"),
        ("要....退款", "要 ... 退款"),
    ],
)
def test_canonical_form(text, canonical):
    assert str(parse_pattern(text)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"),
        ("?! ... --", "no words"),
        ("... back", "both sides"),
        ("want ... ... back", "both sides"),
        ("refund*", r'"\*" has no meaning'),
        ("late|delayed", r'"\|" has no meaning'),
        ("want .. back", r'"\.\." has no meaning'),
        ("thanks. bye", "sentence ends after 'thanks'"),
        ("w " * (MAX_WORDS + 1), "32 words"),
        ("w" * (MAX_CHARACTERS + 1), "1,000 characters"),
        (None, "must be text"),
    ],
)
def test_the_message_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_pattern(text)


def test_the_limits_themselves_are_allowed():
    assert len(parse_pattern(" ... ".join("w" * MAX_WORDS)).phrases) == MAX_WORDS
    assert parse_pattern("w" * MAX_CHARACTERS).words == ("w" * MAX_CHARACTERS,)


@FUZZ
@given(typed)
def test_anything_typed_is_refused_or_has_a_stable_form_that_matches_itself(text):
    try:
        pattern = parse_pattern(text)
    except InputError:
        return
    assert parse_pattern(str(pattern)) == pattern
    sentence = str(pattern).replace(" ... ", " filler ")
    assert PatternMatcher([pattern], "en").matrix(tokenize([sentence])).toarray().all()


@FUZZ
@given(typed)
def test_whatever_can_be_mined_can_be_typed(text):
    for sentence in tokenize([text]).sentences(0):
        pattern = Pattern((tuple(sentence),))
        assert parse_pattern(str(pattern)) == pattern
