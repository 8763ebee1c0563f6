"""Patterns as people write them: phrases with gaps between, such as "want ... money back"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rulemill.core.errors import InputError
from rulemill.core.text.tokens import join_words, tokenize

MAX_WORDS = 32
MAX_CHARACTERS = 1000
_GAP = re.compile(r"(?:\.{3,}|…)+")
_FOREIGN_SYNTAX = re.compile(r"[*|\\^\[\]{}]|\.\.")


@dataclass(frozen=True)
class Pattern:
    phrases: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        return " ... ".join(map(join_words, self.phrases))

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for phrase in self.phrases for word in phrase)


def parse_pattern(text: str) -> Pattern:
    """Read a typed pattern as texts are read. Raises InputError, which says what is wrong."""
    return parse_patterns([text])[0]


def parse_patterns(texts: Sequence[str]) -> list[Pattern]:
    """Many at once, which is far quicker than one by one."""
    parts = [_split_at_gaps(text) for text in texts]
    corpus = tokenize([part for of_pattern in parts for part in of_pattern])
    read = map(corpus.sentences, range(len(corpus)))
    return [_assemble(text, [next(read) for _ in of_pattern]) for text, of_pattern in zip(texts, parts, strict=True)]


def _split_at_gaps(text: str) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f"A pattern must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A pattern may have {MAX_CHARACTERS:,} characters; this one has {len(text):,}.")
    parts = _GAP.split(text)
    for part in parts:
        # Dropped like other punctuation, these would leave a rule that means something else than its writer thinks.
        if foreign := _FOREIGN_SYNTAX.search(part):
            raise InputError(
                f'"{foreign.group()}" has no meaning in the pattern {text!r}. Write whole words, with "..." for a gap.'
            )
    return parts


def _assemble(text: str, parts: list[list[list[str]]]) -> Pattern:
    if not any(parts):
        raise InputError(f"The pattern {text!r} has no words. Punctuation is not matched.")
    if not all(parts):
        raise InputError(f'In the pattern {text!r}, each "..." needs a word on both sides.')
    for sentences in parts:
        if len(sentences) > 1:
            raise InputError(
                f"The pattern {text!r} could never match: a sentence ends after {sentences[0][-1]!r}, "
                "and a pattern stays within one."
            )
    pattern = Pattern(tuple(tuple(sentences[0]) for sentences in parts))
    if len(pattern.words) > MAX_WORDS:
        raise InputError(f"A pattern may have {MAX_WORDS} words; {text!r} has {len(pattern.words)}.")
    return pattern
