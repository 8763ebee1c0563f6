"""Keywords for a group of texts, spelt as people write them."""

import re
from collections import Counter

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from rulemill.core.clustering.keywords import keys_of_word
from rulemill.core.clustering.phrases import PhraseEncoder
from rulemill.core.clustering.pool import Pool
from rulemill.core.text.corpus import enter_words
from rulemill.core.text.enrich.enricher import count_terms
from rulemill.core.text.enrich.words import is_content

KEYWORDS = 16
_ENOUGH = 5
_SHORTLIST = 60
_LONGEST_WORD = 40
_SPELLINGS_READ = 50
_RAREST_WORD, _RAREST_PAIR = 0.025, 0.07
"""The share of a group's texts that must have a keyword."""
_LEAST_PURITY = 0.35
"""The share of a keyword's texts that must be in the group."""
_DOUBT = 1.5
"""A word's meaning weighs as much as this many texts when its purity is estimated."""
_APT = 3.0
"""The closeness at which a word is as likely to be about a group as not."""
_LEAST_APTNESS = 0.1
_BREADTH = 0.65
"""The power of the number of texts that a word adds. At 1, common words would crowd out telling ones."""
_FAINT = 0.04
"""Words that are worth less than this share of the best one would only pad a card."""
_PHRASE = re.compile(r"[^\s,;:/、，；：]+([ ][^\s,;:/、，；：]+)?")


class Wording:
    """The candidates are single words and pairs of neighbouring words, each with all its inflections."""

    def __init__(self, pool: Pool, language: str, directions: np.ndarray, phrases: PhraseEncoder) -> None:
        self._pool, self._language, self._directions, self._phrases = pool, language, directions, phrases
        corpus = pool.words
        keys = {word: keys_of_word(word, self._language) if self._can_name(word) else [] for word in corpus.vocabulary}
        index = {"": 0}
        own_keys = enter_words(index, [(keys[word] or [""])[0] for word in corpus.vocabulary])[corpus.words]
        # A part of a compound is a candidate only if it is also written alone somewhere.
        words = count_terms(corpus, lambda word: [key for key in keys[word] if key in index], index)

        joined = (own_keys[:-1] > 0) & (own_keys[1:] > 0) & (corpus.starts[1:] - corpus.ends[:-1] <= 1)
        joined[corpus.sentence_bounds[1:-1] - 1] = False
        (firsts,) = np.nonzero(joined)
        self._pairs, pair_of = np.unique(
            own_keys[firsts] * np.int64(len(index)) + own_keys[firsts + 1], return_inverse=True
        )
        self._text_of = np.repeat(np.arange(len(pool)), np.diff(corpus.text_bounds))
        pairs = csr_array(
            (np.ones(len(firsts), np.float32), (self._text_of[firsts], pair_of)), (len(pool), len(self._pairs))
        )

        self._words = len(index)
        self._present = hstack([words, pairs], format="csc").sign()
        self._texts_with = np.diff(self._present.indptr)
        tokens = np.concatenate([np.arange(len(own_keys)), firsts])
        candidates = np.concatenate([own_keys, self._words + pair_of])
        self._tokens = csr_array(
            (np.ones(len(tokens), bool), (candidates, tokens)), (len(self._texts_with), len(own_keys))
        )

    def keywords(self, members: np.ndarray) -> tuple[str, ...]:
        """The words that best tell these texts from the others. `members` has a weight from 0 to 1 for each text."""
        inside = self._present.T @ members
        shortlist = self._shortlist(inside, members)
        spelt = [self._spell(candidate) for candidate in shortlist]
        aptness = self._aptness(spelt, members)
        purity = (inside[shortlist] + _DOUBT * aptness) / (self._texts_with[shortlist] + _DOUBT)
        # A word that is unrelated in meaning is in the group by chance, unless many texts bear it out.
        aptness *= (aptness > _LEAST_APTNESS) | (inside[shortlist] > members.sum() / 4)
        quality = purity**2 * aptness * [_PHRASE.fullmatch(phrase) is not None for phrase in spelt]

        present = self._present[:, shortlist]
        uncovered = members.astype(float)
        chosen: list[str] = []
        faint = _FAINT * (quality * inside[shortlist] ** _BREADTH).max(initial=0)
        while len(chosen) < KEYWORDS and (worth := quality * (present.T @ uncovered) ** _BREADTH).any():
            best = int(worth.argmax())
            if worth[best] < faint and len(chosen) >= _ENOUGH:
                break
            chosen.append(spelt[best])
            uncovered[present.indices[present.indptr[best] : present.indptr[best + 1]]] /= 2
            quality[[self._overlap(shortlist[best], other) for other in shortlist]] = 0
        return tuple(chosen)

    def _shortlist(self, inside: np.ndarray, members: np.ndarray) -> np.ndarray:
        purity = inside / (self._texts_with + _DOUBT)
        # The paper offers every word that is more frequent in the group than in general, which makes hundreds.
        usable = inside >= _LEAST_PURITY * self._texts_with
        # In a hundred texts, good words often occur once. In a few hundred, such words are mostly slips and names.
        fewest = np.interp(len(members), (100, 400), (0.5, 2.2))
        usable &= inside > max(fewest, _RAREST_WORD * members.sum())
        pairs = slice(self._words, None)
        words = np.array(np.divmod(self._pairs, self._words))
        tells_more = purity[pairs] > purity[words].max(axis=0) + 0.1
        set_phrase = self._texts_with[pairs] > np.maximum(self._texts_with[words].min(axis=0) * 0.7, 2)
        usable[pairs] &= (inside[pairs] > max(1.2, _RAREST_PAIR * members.sum())) & (tells_more | set_phrase)
        merit = usable * inside**_BREADTH * purity**2
        return np.argsort(-merit, kind="stable")[: min(_SHORTLIST, usable.sum())]

    def _aptness(self, phrases: list[str], members: np.ndarray) -> np.ndarray:
        """From 0 to 1: how well each phrase, by its meaning alone, points to these texts and not to the others."""
        if not self._directions.size:
            return np.full(len(phrases), 0.5)
        closeness = self._phrases.closeness((members @ self._directions)[None], self._phrases.embed(phrases))[0]
        return expit(closeness - _APT)

    def _can_name(self, word: str) -> bool:
        readable = 1 < len(word) <= _LONGEST_WORD and not word.startswith("http://") and not word[0].isdigit()
        return readable and any(map(str.isalpha, word)) and is_content(word, self._language)

    def _parts(self, candidate: int) -> set[int]:
        return (
            {candidate} if candidate < self._words else set(divmod(self._pairs[candidate - self._words], self._words))
        )

    def _overlap(self, one: int, other: int) -> bool:
        return self._parts(one) <= self._parts(other) or self._parts(other) <= self._parts(one)

    def _spell(self, candidate: int) -> str:
        """The most frequent spelling, leaving aside capitals that only begin a sentence."""
        corpus = self._pool.words
        tokens = self._tokens.indices[self._tokens.indptr[candidate] : self._tokens.indptr[candidate + 1]]
        tokens = tokens[:: -(-len(tokens) // _SPELLINGS_READ)]
        inner = tokens[corpus.sentence_bounds[np.searchsorted(corpus.sentence_bounds, tokens)] != tokens]
        last = int(candidate >= self._words)
        spellings = Counter(
            self._pool.texts[self._text_of[token]][corpus.starts[token] : corpus.ends[token + last]]
            for token in (inner if len(inner) else tokens)
        )
        return min(spellings, key=lambda spelling: (-spellings[spelling], len(spelling)))


def suggest_name(keywords: tuple[str, ...], language: str) -> str:
    """The best single word, with a capital; in German, where capitals give them away, the best noun."""
    words = [keyword for keyword in keywords[:5] if " " not in keyword]
    nouns = [word for word in words if language.startswith("de") and word[0].isupper()]
    name = next(iter([*nouns, *words, *keywords]), "")
    return name.capitalize() if name.islower() else name
