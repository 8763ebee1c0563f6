"""What follows a pattern in its sentences (König & Brill, section 3.2.3).

The paper sorts a new suffix array for each pattern. Here the texts are rewritten once as a stream of the frequent
phrases that start at each word, and a projection is counted instead of sorted. Each projection keeps only the phrases
that are still frequent, since "a ... b ... c" occurs no more often than "a ... c".
"""

from typing import NamedTuple

import numpy as np

from rulemill.core.kernels import borrowing_kernel, kernel, prefetch
from rulemill.core.mining.layout import END, Layout

_TALLY = np.dtype([("texts", np.int32), ("places", np.int32), ("last_text", np.int32), ("next", np.int32)], align=True)
_NO_RESCUE = -128
_LOOKAHEAD = 8


class Tables(NamedTuple):
    """By phrase, but for `texts`, which is by sentence. `tallies` and `met` are scratch."""

    starts: np.ndarray
    lengths: np.ndarray
    balances: np.ndarray
    tallies: np.ndarray
    met: np.ndarray
    texts: np.ndarray


class Projection(NamedTuple):
    """The phrases that often follow one pattern, and where they do."""

    followers: np.ndarray
    bounds: np.ndarray
    """Each follower's part of the next three arrays."""
    sentences: np.ndarray
    places: np.ndarray
    rescues: np.ndarray
    """The highest balance of any later follower in the sentence. Few can make up for "the ... of"."""
    stream: np.ndarray
    """For each word the followers that start with it, longest first, and END after each sentence."""


class Demand(NamedTuple):
    """What a pattern asks of its next phrase."""

    freq: int
    room: int
    """Words that the pattern may still gain."""
    balance: int
    """The pattern's own. What follows must lift it to zero."""
    last: bool


def project_all(
    phrases: np.ndarray, longest: np.ndarray, layout: Layout, demand: Demand, status: np.ndarray
) -> tuple[Projection, Tables]:
    """The projection of the empty pattern, from the phrases and the longest of them at each word."""
    starts, lengths, balances, parents = (phrases[name].copy() for name in ("start", "length", "balance", "parent"))
    tallies, met = np.full(len(phrases), np.array((0, 0, -1, 0), _TALLY)), np.empty(len(phrases) + 1, np.int32)
    tables = Tables(starts, lengths, balances, tallies, met, layout.sentences["text"].copy())
    rests = np.empty((len(layout.sentences), 3), np.int32)
    stream = np.empty(np.sum(phrases["high"] - phrases["low"]) + len(rests), np.int32)
    _write_stream(longest, parents, layout.sentence_bounds, stream, rests)
    count, size = _choose_followers(stream, rests, 0, demand, tables, status)
    # Copying only ever drops entries, so the largest stream can be thinned out in place.
    projection = Projection(
        met[:count].copy(),
        np.empty(count + 1, np.int64),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.int8),
        stream,
    )
    _fill(projection, stream, rests, False, tables)
    return projection, tables


@kernel
def project(parent: Projection, turn: int, demand: Demand, tables: Tables, status: np.ndarray) -> Projection:
    """The projection of the pattern that ends with one of the parent's followers."""
    rests = np.empty((parent.bounds[turn + 1] - parent.bounds[turn], 3), np.int32)
    rests = rests[: _list_sentences(parent, turn, -demand.balance if demand.last else _NO_RESCUE, rests)]
    length = np.int64(tables.lengths[parent.followers[turn]])
    count, size = _choose_followers(parent.stream, rests, length, demand, tables, status)
    kept = 0 if demand.last else size
    projection = Projection(
        tables.met[:count].copy(),
        np.empty(count + 1, np.int64),
        np.empty(size, np.int32),
        np.empty(kept, np.int32),
        np.empty(kept, np.int8),
        np.empty(kept + len(rests), np.int32),
    )
    if count:
        _fill(projection, parent.stream, rests, demand.last, tables)
    return projection


@borrowing_kernel
def _write_stream(
    longest: np.ndarray, parents: np.ndarray, sentence_bounds: np.ndarray, stream: np.ndarray, rests: np.ndarray
) -> None:
    """A row of `rests` is a sentence, and the start and end of what is left of it in the stream."""
    size = 0
    for sentence in range(len(rests)):
        rests[sentence, 0], rests[sentence, 1] = sentence, size
        for at in range(sentence_bounds[sentence], sentence_bounds[sentence + 1]):
            phrase = longest[at]
            while phrase >= 0:
                stream[size], phrase = phrase, parents[phrase]
                size += 1
        stream[size] = END
        size += 1


@borrowing_kernel
def _list_sentences(parent: Projection, turn: int, rescue: int, rests: np.ndarray) -> int:
    """Start a row for the first match in each sentence, which leaves the most room. Returns their number."""
    count, previous = 0, -1
    for at in range(parent.bounds[turn], parent.bounds[turn + 1]):
        sentence = parent.sentences[at]
        rests[count, 0], rests[count, 1] = sentence, parent.places[at]
        count += (sentence != previous) & (parent.rescues[at] >= rescue)
        previous = sentence
    return count


@borrowing_kernel
def _choose_followers(
    stream: np.ndarray, rests: np.ndarray, skipped_words: int, demand: Demand, tables: Tables, status: np.ndarray
) -> tuple[int, int]:
    """List in `tables.met` the phrases that meet the demand. Returns their number and that of their places."""
    # Unsigned indices spare the hottest loop numba's test for negative ones.
    kinds, steps, one = np.uint64(0), 0, np.uint64(1)
    for row in range(len(rests)):
        ahead = min(row + _LOOKAHEAD, len(rests) - 1)
        prefetch(tables.texts, rests[ahead, 0])
        prefetch(stream, rests[ahead, 1])
        prefetch(stream, rests[ahead, 1] + 16)
        at, unread, text = np.uint64(rests[row, 1]), skipped_words, tables.texts[rests[row, 0]]
        # Each word of a follower is a follower itself, and the last of those that start with it.
        while unread:
            unread -= tables.lengths[stream[at]] == 1
            at += one
        rests[row, 1] = at
        while stream[at] != END:
            tally, tables.met[kinds] = tables.tallies[np.uint32(stream[at])], stream[at]
            kinds += np.uint64(tally.places == 0)
            tally.texts += tally.last_text != text
            tally.places += 1
            tally.last_text = text
            at += one
        rests[row, 2] = at
        steps += rests[row, 2] - rests[row, 1] + skipped_words + 1
    status[0].steps_left -= steps

    count = size = 0
    for phrase in tables.met[:kinds]:
        tally = tables.tallies[phrase]
        tally.next = 0
        if tally.texts >= demand.freq:
            spare = demand.room - tables.lengths[phrase]
            if spare >= 0 and demand.balance + tables.balances[phrase] + (0 if demand.last else spare) >= 0:
                size += tally.places
                tables.met[count], tally.next = phrase, size
                count += 1
        tally.texts, tally.places, tally.last_text = 0, 0, -1
    return count, size


@borrowing_kernel
def _fill(projection: Projection, stream: np.ndarray, rests: np.ndarray, last: bool, tables: Tables) -> None:
    """Copy the followers' places. This runs backwards, so that each knows what comes after it."""
    projection.bounds[0] = 0
    for turn, phrase in enumerate(projection.followers):
        projection.bounds[turn + 1] = tables.tallies[phrase].next
    place = len(projection.stream)
    for row in range(len(rests) - 1, -1, -1):
        ahead = max(row - _LOOKAHEAD, 0)
        prefetch(stream, rests[ahead, 1])
        prefetch(stream, rests[ahead, 2])
        place, rescue = place - 1, _NO_RESCUE
        projection.stream[place] = END
        for at in range(rests[row, 2] - 1, rests[row, 1] - 1, -1):
            phrase = stream[np.uint64(at)]
            tally = tables.tallies[np.uint32(phrase)]
            if tally.next:
                tally.next -= 1
                projection.sentences[tally.next] = rests[row, 0]
                if not last:
                    place -= 1
                    projection.stream[place], projection.places[tally.next] = phrase, place
                    projection.rescues[tally.next], rescue = rescue, max(rescue, tables.balances[phrase])
