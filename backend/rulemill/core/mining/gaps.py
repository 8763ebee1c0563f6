"""Patterns with gaps (König & Brill, sections 3.2.3 and 3.2.4): depth-first, one phrase at a time.

The paper sorts a new suffix array for what follows each pattern. Here the texts are rewritten once as a stream of the
frequent phrases that start at each place, and a projection is counted instead of sorted. Each level keeps only the
phrases that are still frequent, since "a ... b ... c" occurs no more often than "a ... c".
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from rulemill.core.mining.layout import END, Layout
from rulemill.core.mining.matcher import GAP
from rulemill.core.mining.ranking import EXPAND, Goal, Ranking, visit

_TALLY = np.dtype([("texts", np.int32), ("places", np.int32), ("last_text", np.int32), ("next", np.int32)], align=True)


class _Tables(NamedTuple):
    """By phrase, but for `texts`, which is by sentence."""

    starts: np.ndarray
    lengths: np.ndarray
    balances: np.ndarray
    tallies: np.ndarray
    met: np.ndarray
    texts: np.ndarray


class _Projection(NamedTuple):
    """The phrases that often follow one pattern, and where they do."""

    followers: np.ndarray
    bounds: np.ndarray
    """Each follower's part of the next two arrays."""
    sentences: np.ndarray
    places: np.ndarray
    stream: np.ndarray
    """For each word the followers that start with it, longest first, and END after each sentence."""


def search_gaps(phrases: np.ndarray, longest: np.ndarray, layout: Layout, goal: Goal, ranking: Ranking) -> None:
    """Rank all patterns that are made of several of these phrases."""
    starts, lengths, balances, parents = (phrases[name].copy() for name in ("start", "length", "balance", "parent"))
    tallies, met = np.zeros(len(phrases), _TALLY), np.empty(len(phrases) + 1, np.int32)
    tables = _Tables(starts, lengths, balances, tallies, met, layout.sentences["text"].copy())
    stream, places = _write_stream(longest, parents, layout.sentence_bounds, np.sum(phrases["high"] - phrases["low"]))
    sentences = np.arange(len(places), dtype=np.int32)
    root = _project(stream, sentences, places, 0, goal.max_words, 0, False, tables, ranking.status)
    del stream
    _search(root, tables, layout, goal, ranking)


@njit(cache=True, nogil=True)
def _write_stream(
    longest: np.ndarray, parents: np.ndarray, sentence_bounds: np.ndarray, occurrences: int
) -> tuple[np.ndarray, np.ndarray]:
    """The stream of all phrases, and where each sentence starts in it."""
    places = np.empty(len(sentence_bounds) - 1, np.int32)
    stream, size = np.empty(occurrences + len(places), np.int32), 0
    for sentence in range(len(places)):
        places[sentence] = size
        for at in range(sentence_bounds[sentence], sentence_bounds[sentence + 1]):
            phrase = longest[at]
            while phrase >= 0:
                stream[size], phrase = phrase, parents[phrase]
                size += 1
        stream[size] = END
        size += 1
    return stream, places


@njit(cache=True, nogil=True)
def _search(root: _Projection, tables: _Tables, layout: Layout, goal: Goal, ranking: Ranking) -> None:
    status = ranking.status[0]
    symbols = np.empty(goal.max_words + goal.max_gaps, np.int32)
    # One level per gap: its projection, the follower to try next, and the words and balance of the pattern so far.
    stack = [(root, 0, 0, 0)]
    while stack and status.steps_left >= 0:
        projection, first, words_before, balance_before = stack.pop()
        gaps = len(stack)
        for turn in range(first, len(projection.followers)):
            phrase, low, high = projection.followers[turn], projection.bounds[turn], projection.bounds[turn + 1]
            if high - low < status.floor or status.steps_left < 0:
                continue
            length, balance = np.int64(tables.lengths[phrase]), balance_before + tables.balances[phrase]
            for offset in range(length):
                symbols[words_before + gaps + offset] = layout.words[tables.starts[phrase] + offset]
            words, sentences = words_before + length, projection.sentences[low:high]
            verdict = visit(symbols[: words + gaps], gaps, balance, sentences, layout, goal, ranking)
            if verdict == EXPAND and gaps < goal.max_gaps and words < goal.max_words:
                symbols[words + gaps] = GAP
                places, room, last = projection.places[low:high], goal.max_words - words, gaps + 1 == goal.max_gaps
                deeper = _project(
                    projection.stream, sentences, places, length, room, balance, last, tables, ranking.status
                )
                if len(deeper.followers):
                    stack.append((projection, turn + 1, words_before, balance_before))
                    stack.append((deeper, 0, words, balance))
                    break


@njit(cache=True, nogil=True)
def _project(
    stream: np.ndarray,
    sentences: np.ndarray,
    places: np.ndarray,
    length: int,
    room: int,
    balance: int,
    last: bool,
    tables: _Tables,
    status: np.ndarray,
) -> _Projection:
    """What follows a pattern whose last phrase, of `length` words, starts at these places.

    A follower may have `room` words. If it is the pattern's `last` phrase, it must outweigh the stop words so far.
    """
    tallies, met, kinds, steps = tables.tallies, tables.met, 0, 0
    rests = np.empty(len(places), np.int32)
    for row, sentence in enumerate(sentences):
        # The first match in a sentence leaves the most room, so later ones add nothing.
        if row and sentence == sentences[row - 1]:
            rests[row] = -1
            continue
        at, unread, text = places[row], length, tables.texts[sentence]
        # Each word of a follower is a follower itself, and the last entry of its place.
        while unread:
            unread -= tables.lengths[stream[at]] == 1
            at += 1
        rests[row] = at
        while stream[at] != END:
            tally, met[kinds] = tallies[stream[at]], stream[at]
            kinds += tally.places == 0
            tally.texts += (tally.places == 0) | (tally.last_text != text)
            tally.places += 1
            tally.last_text = text
            at += 1
        steps += at - places[row] + 1
    status[0].steps_left -= steps

    followers, bounds, count = np.empty(kinds, np.int32), np.empty(kinds + 1, np.int64), 0
    bounds[0] = 0
    for phrase in met[:kinds]:
        tally, spare = tallies[phrase], room - tables.lengths[phrase]
        tally.next = -1
        if (
            tally.texts >= status[0].floor
            and spare >= 0
            and balance + tables.balances[phrase] + spare * (not last) >= 0
        ):
            followers[count], tally.next, bounds[count + 1] = phrase, bounds[count], bounds[count] + tally.places
            count += 1
        tally.texts = tally.places = 0

    new_sentences, kept = np.empty(bounds[count], np.int32), 0 if last else bounds[count]
    new_places, new_stream, size = np.empty(kept, np.int32), np.empty(kept + len(places), np.int32), 0
    for row in range(len(rests) if count else 0):
        at = rests[row]
        if at < 0:
            continue
        while stream[at] != END:
            tally = tallies[stream[at]]
            if tally.next >= 0:
                new_sentences[tally.next] = sentences[row]
                if not last:
                    new_places[tally.next], new_stream[size] = size, stream[at]
                    size += 1
                tally.next += 1
            at += 1
        new_stream[size] = END
        size += 1
    return _Projection(followers[:count], bounds, new_sentences, new_places, new_stream)
