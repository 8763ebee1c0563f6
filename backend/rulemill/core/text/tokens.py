"""The one tokeniser: lower-case words with their spans, in sentences.

URLs, handles, hashtags, numbers and emoji are words; so is each character of a script without spaces.
Punctuation only separates.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rulemill.core.text import scanner
from rulemill.core.text.corpus import Corpus, bounds_of, enter_words
from rulemill.core.text.numbering import Numbering

__all__ = ["Corpus", "join_words", "tokenize"]

_BATCH_CHARACTERS = 1 << 18
"""Small enough for a batch's arrays to stay in the processor's cache."""
_ABBREVIATION = re.compile(
    r"[b-hj-tv-z]|[^\W\d](\.[^\W\d])+"
    r"|approx|bspw|bzgl|bzw|ca|cf|dept|dr|etc|evtl|ggf|inkl|jr|mio|mlle|mme|mr|mrs|ms|nr|prof|sog|sr|st|str|usw|vgl|vs"
)
_URL = re.compile(r"\n(?:https?://(?:www\.(?=\w))*|(?:www\.(?=\w))+)(\w+(?:[.-]+\w+)*)[^\n]*")
_INVISIBLE = re.compile("[\xad\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")


def tokenize(texts: Sequence[str], *, spans: bool = True) -> Corpus:
    """Spans take two thirds of the memory. Without them, `starts` and `ends` are empty: enough for counting."""
    numbering = Numbering()
    batches = [_scan(batch, numbering, spans) for batch in _batches(texts)]
    numbers, breaks, starts, ends, text_lengths = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    del batches
    index: dict[str, int] = {}
    words = enter_words(index, _normalised(numbering.lines()))[numbers]
    vocabulary = list(index)

    after_stop = np.flatnonzero(breaks == scanner.FULL_STOP)
    before_stop = words[after_stop - 1]
    abbreviations = [word for word in np.unique(before_stop).tolist() if _ABBREVIATION.fullmatch(vocabulary[word])]
    breaks[after_stop[np.isin(before_stop, abbreviations)]] = scanner.NO_BREAK
    sentence_bounds = np.append(np.flatnonzero(breaks), len(words))
    text_sentences = np.searchsorted(sentence_bounds, bounds_of(text_lengths))
    return Corpus(vocabulary, index, words, starts, ends, sentence_bounds, text_sentences)


def join_words(words: Sequence[str]) -> str:
    """Words as people write them, with no space within Chinese or in "l'eau". They tokenise to the same words."""
    return "".join(words[:1]) + "".join(
        word if _touch(before, word) else f" {word}" for before, word in pairwise(words)
    )


def _touch(before: str, word: str) -> bool:
    if before.endswith("'"):
        return word[0] in "aeiouyhàâéèêîôœ"
    return not word.isascii() and all(scanner.describe(ord(each[0]))[1] == scanner.UNSPACED for each in (before, word))


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    batch_of = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1) // _BATCH_CHARACTERS
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(batch_of)) + 1), len(texts)]):
        yield texts[start:end]


def _scan(texts: Sequence[str], numbering: Numbering, spans: bool) -> tuple[np.ndarray, ...]:
    """By token: its number, the break before it, its start and end. Then the tokens per text."""
    codes, kinds = _characters("\n".join(texts) + "\n" * scanner.PADDING)
    starts, ends, breaks = scanner.find_words(codes, kinds)
    text_starts = bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1).astype(np.int32)
    text_lengths = np.diff(np.searchsorted(starts, text_starts))
    shift = np.repeat(text_starts[:-1], text_lengths if spans else 0)
    kept = slice(len(shift))
    return numbering.number(codes, starts, ends), breaks.copy(), starts[kept] - shift, ends[kept] - shift, text_lengths


def _characters(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The plain form and the kind of each character. Only the distinct characters are looked up."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    present = np.zeros(codes.max() + 1, bool)
    scanner.mark_present(codes, present)
    distinct = np.flatnonzero(present)
    plain, kinds = np.empty(len(present), np.uint32), np.empty(len(present), np.uint8)
    plain[distinct], kinds[distinct] = zip(*map(scanner.describe, distinct.tolist()), strict=True)
    return scanner.look_up(codes, plain, kinds)


def _normalised(lines: str) -> list[str]:
    """One word a line. A URL stands for its site, an emoji for all its skin tones."""
    lines = _URL.sub(r"\nhttp://\1", f"\n{lines}")
    if not lines.isascii():
        lines = unicodedata.normalize("NFC", _INVISIBLE.sub("", lines))
    return lines.split("\n")[1:-1]
