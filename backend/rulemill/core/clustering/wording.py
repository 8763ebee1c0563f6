"""Keywords for a group of texts, spelt as people write them."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from rulemill.core.clustering.features import unit_rows
from rulemill.core.clustering.keywords import keys_of_word
from rulemill.core.clustering.pool import Pool
from rulemill.core.text.corpus import enter_words
from rulemill.core.text.encoder import load_encoder, meaning
from rulemill.core.text.enrich.enricher import count_terms
from rulemill.core.text.enrich.words import is_content

KEYWORDS = 12
_SHORTLIST = 60
_LONGEST_WORD = 40
_SPELLINGS_READ = 50
P = dict(doubt=1.5, mid=0.25, slope=12, power=2, cover=0.5, gain=0.5)


class Wording:
    """The candidates are single words and pairs of neighbouring words, each with all its inflections."""

    def __init__(self, language: str, encoder: str | None) -> None:
        self._language, self._encoder = language, encoder
        self._vectors: dict[str, np.ndarray] = {}

    def read(self, pool: Pool) -> None:
        self._pool, corpus = pool, pool.words
        self._centre = pool.embeddings.mean(axis=0)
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

    def keywords(self, members: np.ndarray, count: int = KEYWORDS) -> tuple[str, ...]:
        """The words that best tell these texts from the others. `members` has a weight from 0 to 1 for each text."""
        inside = self._present.T @ members
        share = members.mean()
        usable = (inside > 0.5) & (inside >= share * self._texts_with - 1e-3)
        usable[self._words :] &= inside[self._words :] > 1.2
        merit = inside ** P["gain"] * (inside / (self._texts_with + P["doubt"])) ** P["power"] * usable
        shortlist = np.argsort(-merit, kind="stable")[: min(_SHORTLIST, usable.sum())]
        spelt = [self._spell(candidate) for candidate in shortlist]
        aptness = self._aptness(spelt, members)
        purity = (inside[shortlist] + P["doubt"] * aptness) / (self._texts_with[shortlist] + P["doubt"])
        quality = purity ** P["power"] * aptness

        present = self._present[:, shortlist]
        unexplained = members.astype(float)
        chosen: list[str] = []
        for _ in range(count):
            worth = quality * (present.T @ unexplained) ** P["gain"]
            if not worth.any():
                break
            best = int(worth.argmax())
            chosen.append(spelt[best])
            unexplained[present[:, [best]].indices] *= P["cover"]
            quality[[self._overlap(shortlist[best], other) for other in shortlist]] = 0
        return tuple(chosen)

    def embed(self, phrases: list[str]) -> np.ndarray:
        """Unit vectors in the space of the texts' embeddings; without an encoder, they have no columns."""
        if not self._encoder or not phrases or not len(self._centre):
            return np.zeros((len(phrases), len(self._centre)), np.float32)
        if new := [phrase for phrase in phrases if phrase not in self._vectors]:
            self._vectors.update(zip(new, meaning(load_encoder(self._encoder).encode(new)), strict=True))
        return np.array([self._vectors[phrase] for phrase in phrases])

    def _aptness(self, phrases: list[str], members: np.ndarray) -> np.ndarray:
        """From 0 to 1: how well each phrase, by its meaning alone, points to these texts and not to the others."""
        direction = unit_rows((members @ self._pool.embeddings / max(members.sum(), 1e-6) - self._centre)[None])[0]
        cosines = self.embed(phrases) @ direction
        return expit(P["slope"] * (cosines - P["mid"])) if cosines.any() else np.full(len(phrases), 0.5)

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


def suggest_name(keywords: tuple[str, ...]) -> str:
    return ", ".join(keywords[:2])
