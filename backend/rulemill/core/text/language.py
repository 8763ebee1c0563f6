"""Which languages a project is written in, and their word lists.

A language is an ISO 639-1 code. Wherever one is taken, several may be joined, main one first: "de+en".
"""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import stopwordsiso
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from rulemill.core.errors import InputError

DEFAULT_LANGUAGE = "en"
_SAMPLE_TEXTS = 200
_SAMPLE_CHARACTERS = 300
_MINOR_SHARE = 0.1
_MINOR_TEXTS = 3
_OWN_LISTS = ("de", "en", "fr")


@dataclass(frozen=True)
class WordLists:
    stop: frozenset[str]
    questions: frozenset[str] = frozenset()
    constructs: tuple[str, ...] = ()
    """Words and phrases that can turn a sentence's meaning round."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Careless spellings of constructs, and what they stand for."""


def detect_languages(texts: Sequence[str]) -> tuple[str, ...]:
    """The main language of an even sample, then every other that makes up a tenth of it."""
    step = max(1, len(texts) // _SAMPLE_TEXTS)
    sample = [texts[row][:_SAMPLE_CHARACTERS] for row in range(0, len(texts), step)]
    sample = [text for text in sample if any(map(str.isalpha, text))]
    if not sample:
        return (DEFAULT_LANGUAGE,)
    guesses = [_identifier().classify(text)[0] for text in sample]
    votes = Counter(guesses)
    enough = max(_MINOR_TEXTS, _MINOR_SHARE * len(sample))
    # A guess from a few words is often wrong, so each language must be confirmed on its texts taken together.
    confirmed = [
        _identifier().classify(" ".join(text for text, guess in zip(sample, guesses, strict=True) if guess == code))[0]
        for code, count in votes.most_common()
        if count >= enough
    ]
    return tuple(dict.fromkeys(confirmed)) or (_identifier().classify(" ".join(sample))[0],)


def detect_language(texts: Sequence[str]) -> str:
    """The main language of a sample; English if there is nothing to go on."""
    return detect_languages(texts)[0]


def resolve_language(setting: str, texts: Sequence[str]) -> str:
    """The setting itself or, for "auto", all languages of the texts: "en", or "de+en"."""
    return "+".join(detect_languages(texts)) if setting == "auto" else setting


@cache
def stop_words(language: str) -> frozenset[str]:
    """Lower-case words that name no topic, question words and negations included. Empty for an unknown language."""
    lists = word_lists(language)
    return lists.stop | lists.questions | {word for word in (*lists.constructs, *lists.spellings) if " " not in word}


@cache
def word_lists(language: str) -> WordLists:
    if not re.fullmatch(r"[a-z]{2}(\+[a-z]{2})*", language):
        raise InputError(f'A language is a two-letter code such as "en", or several like "de+en", not {language!r}.')
    parts = [_read_lists(code) for code in language.split("+")]
    stop = frozenset().union(*(part.stop for part in parts))
    return WordLists(
        stop,
        frozenset().union(*(part.questions for part in parts)),
        tuple(construct for part in parts for construct in part.constructs),
        # "dont" is a slip in English and a word in French.
        {slip: word for part in parts for slip, word in part.spellings.items() if slip not in stop},
    )


def _read_lists(code: str) -> WordLists:
    if code not in _OWN_LISTS:
        return WordLists(frozenset(stopwordsiso.stopwords(code)))
    lists = tomllib.loads((files("rulemill.core.text") / "languages" / f"{code}.toml").read_text(encoding="utf-8"))
    return WordLists(
        frozenset(lists["stop"].split()),
        frozenset(lists["questions"].split()),
        tuple(construct for kind in lists["constructs"].values() for construct in kind),
        lists.get("spellings", {}),
    )


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Rare languages and dialects would only take votes from their large neighbours.
    identifier.set_languages(sorted(stopwordsiso.langs() & set(identifier.labels) - {"la", "eo"}))
    return identifier
