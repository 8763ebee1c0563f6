"""How well a mined pattern reads as a rule. Every word and gap must earn its place."""

from collections.abc import Sequence

import numpy as np

from rulemill.core.mining.search import filler_words
from rulemill.core.mining.syntax import MAX_CHARACTERS, Pattern
from rulemill.core.text.language import stop_words, word_lists

_FIXED_SHARE = 0.8
"""A phrase that keeps this share of a shorter one's texts is a fixed expression, such as "how many"."""
_FIXED_BONUS, _NEEDLESS_WORD = 1.3, 0.7
_LEAST_Z_SCORE = 2.0
_PER_WORD, _PER_GAP, _PER_LOOSE_END, _CRYPTIC = 0.95, 0.6, 0.7, 0.3


def ease(patterns: Sequence[Pattern], language: str) -> np.ndarray:
    """1 for a plain word, less for what is harder to judge, and 0 for what nobody could, such as "my ... bag"."""
    fillers, empty = filler_words(language), stop_words(language) - word_lists(language).questions

    def of(pattern: Pattern) -> float:
        words, letters = pattern.words, "".join(pattern.words)
        if empty.issuperset(words) or len(letters) > MAX_CHARACTERS // 2:
            return 0.0
        if len(words) == 1:
            return _CRYPTIC if letters.isdigit() or (len(letters) == 1 and letters.isalpha()) else 1.0
        # Beside other words, a handle only says whom the text was sent to.
        idle = [[word in fillers or word[0] == "@" for word in phrase] for phrase in pattern.phrases]
        if any(map(all, idle)):
            return 0.0
        loose_ends = sum(phrase[0] + phrase[-1] for phrase in idle)
        return _PER_WORD ** (len(words) - 1) * _PER_GAP ** (len(pattern.phrases) - 1) * _PER_LOOSE_END**loose_ends

    return np.array([of(pattern) for pattern in patterns])


def shortened(pattern: Pattern) -> tuple[Pattern, Pattern]:
    """Without its last and without its first phrase or, if it has no gap, word. A single word stays as it is."""
    if len(pattern.phrases) > 1:
        return Pattern(pattern.phrases[:-1]), Pattern(pattern.phrases[1:])
    words = pattern.words
    return Pattern((words[:-1] or words,)), Pattern((words[1:] or words,))


def merit(patterns: Sequence[Pattern], freqs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A factor for what a pattern adds to its shortened forms. A gap that adds nothing gets 0: "today ... luggage".

    `freqs` and `shares` are 3 x patterns: the texts, and the label's share of them, for a pattern and both forms.
    """
    fixed = (freqs[0] >= _FIXED_SHARE * freqs[1:]) & (freqs[0] <= freqs[1:])
    noise = np.sqrt(np.maximum(shares[1:] * (1 - shares[1:]), 1e-9) / freqs[0])
    purer = shares[0] - shares[1:] > _LEAST_Z_SCORE * noise
    is_word = np.array([len(pattern.words) == 1 for pattern in patterns], bool)
    has_gap = np.array([len(pattern.phrases) > 1 for pattern in patterns], bool)
    earned = (fixed | purer).all(axis=0)
    return np.select(
        [is_word, has_gap, earned & fixed.any(axis=0), earned], [1.0, earned, _FIXED_BONUS, 1.0], _NEEDLESS_WORD
    )
