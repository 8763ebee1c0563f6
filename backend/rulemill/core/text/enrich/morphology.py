"""Stems, lemmas and the parts of compounds. Words come and go in lower case."""

from collections.abc import Mapping
from functools import lru_cache

import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY, SUPPORTED_LANGUAGES

from rulemill.core.text.language import stop_words

COMPOUNDING = frozenset({"da", "de", "fi", "nl", "no", "sv"})
"""Languages that write compounds as one word."""

_DICTIONARY_CODES = {"no": "nb", "hr": "hbs"}
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 60
# Endings that are also in the dictionary, as "Schaft" is, but here only derive a word.
_SUFFIXES = frozenset({"schaft", "haft", "heit", "chen", "lein", "ling", "innen", "ende", "enden", "ieren", "sten"})
# Likewise at the front: "Transport" is no kind of "Sport".
_PREFIXES = frozenset({"ent", "ver", "zer", "miss", "wider", "rück", "pro", "kon", "inter", "trans"})


def language_of(word: str, languages: str) -> str:
    """The first of several joined languages ("de+en") whose dictionary lists the word, or else the main one."""
    codes = languages.split("+")
    return next((code for code in codes if _look_up(word, code)), codes[0]) if len(codes) > 1 else languages


@lru_cache(maxsize=200_000)
def stem(word: str, language: str) -> str:
    """The Snowball stem. Words of a language without a stemmer stay as they are."""
    try:
        # A stemmer is cheap to make and not thread-safe, so none is kept.
        return Stemmer.Stemmer(language, 0).stemWord(word)
    except KeyError:
        return word


def lemma(word: str, language: str) -> str:
    """The dictionary form, or the word itself if the dictionary lacks it."""
    return (_look_up(word, language) or word).lower()


@lru_cache(maxsize=200_000)
def split_compound(word: str, language: str) -> tuple[str, ...]:
    """The parts of a compound noun: "kindergeburtstage" gives kind, geburtstage. Other words stay whole."""
    if language not in COMPOUNDING or not 2 * _SHORTEST_PART <= len(word) <= _LONGEST_COMPOUND:
        return (word,)
    listed = _look_up(word, language)
    if listed and not _is_noun(listed, language):
        return (word,)
    cut = _best_cut(word, language)
    # A listed word with a very short head, such as "Geburtstag" or "Fahrrad", has a meaning of its own.
    if cut is None or (listed and len(listed) - cut <= _SHORTEST_PART):
        return (word,)
    return (*split_compound(_modifier(word[:cut], language), language), *split_compound(word[cut:], language))


def _best_cut(word: str, language: str) -> int | None:
    """Of the places where the word falls into two known ones, the nearest to the middle."""
    first = max([_SHORTEST_PART, *(len(prefix) + 1 for prefix in _PREFIXES if word.startswith(prefix))])
    cuts = [
        cut
        for cut in range(first, len(word) - _SHORTEST_PART + 1)
        if _is_head(word[cut:], language) and _modifier(word[:cut], language)
    ]
    # After a long first part, an "s" that could go either way is the link: Geburts|tag, not Geburt|stag.
    cuts = [cut for cut in cuts if not (cut > 5 and word[cut] == "s" and cut + 1 in cuts)]
    return min(cuts, key=lambda cut: abs(2 * cut - len(word)), default=None)


def _dictionary(language: str) -> Mapping[str, str]:
    code = _DICTIONARY_CODES.get(language, language)
    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code) if code in SUPPORTED_LANGUAGES else {}


def _look_up(word: str, language: str) -> str | None:
    dictionary = _dictionary(language)
    # German nouns are listed with their capital, and a noun says more about a theme than a verb of the same spelling.
    return (language == "de" and dictionary.get(word.capitalize())) or dictionary.get(word)


def _is_noun(listed: str, language: str) -> bool:
    return language != "de" or listed[0].isupper()


def _is_head(part: str, language: str) -> bool:
    listed = _look_up(part, language)
    if listed is None or len(listed) < _SHORTEST_PART or not _is_noun(listed, language):
        return False
    return not _SUFFIXES.intersection((part, listed.lower()))


def _modifier(part: str, language: str) -> str:
    """The dictionary form of a compound's first part, without its linking "s"; empty if it has none."""
    if part in stop_words(language):
        return ""
    listed = _look_up(part, language) or (len(part) > _SHORTEST_PART + 1 and _look_up(part.removesuffix("s"), language))
    return listed.lower() if listed else ""
