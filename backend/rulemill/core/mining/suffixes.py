"""Patterns without gaps (König & Brill, section 3.2.2), from a word-level suffix array.

The suffixes are sorted one word at a time, and only within intervals that bound (2) leaves alive. Each interval is
a phrase and its depth the common prefix, so sorting, LCP and the traversal are one pass, and rare words cost nothing.
"""

from typing import NamedTuple

import numpy as np

from rulemill.core.kernels import borrowing_kernel, prefetch
from rulemill.core.mining.layout import END, Layout
from rulemill.core.mining.ranking import DROP, Goal, Ranking, visit

PHRASE = np.dtype(
    [
        ("low", np.int32),  # its interval of ranks
        ("high", np.int32),
        ("start", np.int32),  # one of its places in the words
        ("length", np.int32),
        ("balance", np.int32),
        ("parent", np.int32),  # the phrase without its last word, or -1
    ],
    align=True,
)
_SPARE_PHRASES = 1 << 22
_LOOKAHEAD = 32


class _Scratch(NamedTuple):
    tallies: np.ndarray
    """By word, with END last."""
    followers: np.ndarray
    rows: np.ndarray
    """For each suffix of an interval: its place, its sentence and its next word."""


def frequent_phrases(layout: Layout, goal: Goal, ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """Rank all phrases. Returns those that a gapped pattern may still be made of, and the array's inverse:
    the longest of them that starts at each place, or -1."""
    size, groups = len(layout.words), len(layout.group_bounds) - 1
    suffixes = np.arange(size, dtype=np.int32)
    owners = np.repeat(np.arange(len(layout.sentences), dtype=np.int32), np.diff(layout.sentence_bounds))
    phrases = np.zeros(groups + min(goal.max_words * size, size + _SPARE_PHRASES), PHRASE)
    # Each group of sentences starts as the interval of an empty phrase.
    group_starts = layout.sentence_bounds[layout.group_bounds]
    phrases["low"][:groups], phrases["high"][:groups] = group_starts[:-1], group_starts[1:]
    tallies, followers = np.zeros((2, len(layout.balances) + 1), np.int32)
    scratch = _Scratch(tallies, followers, np.empty((np.diff(group_starts).max(), 3), np.int32))
    phrases = phrases[: _sort(suffixes, owners, phrases, groups, scratch, layout, goal, ranking)]
    del owners, scratch

    kept = (phrases["high"] - phrases["low"] >= ranking.status[0]["floor"]) & (phrases["length"] > 0)
    kept &= phrases["length"] < goal.max_words
    phrases = phrases[kept]
    phrases["parent"] = np.where(kept, np.cumsum(kept) - 1, -1)[phrases["parent"]]
    longest = np.full(size, -1, np.int32)
    _invert(suffixes, phrases, longest)
    return phrases, longest


@borrowing_kernel
def _sort(
    suffixes: np.ndarray,
    owners: np.ndarray,
    phrases: np.ndarray,
    count: int,
    scratch: _Scratch,
    layout: Layout,
    goal: Goal,
    ranking: Ranking,
) -> int:
    """Split each phrase's interval by the next word, shortest phrases first. Returns the number of phrases."""
    status, tallies = ranking.status[0], scratch.tallies
    number = -1
    while number + 1 < count:
        number += 1
        phrase = phrases[number]
        if phrase.length == goal.max_words or phrase.high - phrase.low < status.floor:
            continue
        kinds = _split(suffixes, owners, phrase, layout.words, scratch)
        high = phrase.low
        for word in scratch.followers[:kinds]:
            low, high, tallies[word] = high, tallies[word], 0
            if word == END or high - low < status.floor:
                continue
            if count == len(phrases) or status.steps_left < 0:
                status.steps_left = -1
                return count
            start, length, balance = suffixes[low], phrase.length + 1, phrase.balance + layout.balances[word]
            symbols = layout.words[start : start + length]
            if visit(symbols, np.int64(0), balance, owners[low:high], layout, goal, ranking) != DROP:
                child = phrases[count]
                child.low, child.high, child.start = low, high, start
                child.length, child.balance, child.parent = length, balance, number
                count += 1
    return count


@borrowing_kernel
def _split(suffixes: np.ndarray, owners: np.ndarray, phrase: np.record, words: np.ndarray, scratch: _Scratch) -> int:
    """A stable counting sort of one interval. Lists the next words in `followers`, and their ends in `tallies`."""
    tallies, followers, rows = scratch
    low, size, kinds = phrase.low, phrase.high - phrase.low, 0
    for at in range(size):
        prefetch(words, suffixes[low + min(at + _LOOKAHEAD, size - 1)] + phrase.length)
        suffix = suffixes[low + at]
        rows[at, 0], rows[at, 1], rows[at, 2] = suffix, owners[low + at], words[suffix + phrase.length]
    for at in range(size):
        word = rows[at, 2]
        if tallies[word] == 0:
            followers[kinds] = word
            kinds += 1
        tallies[word] += 1
    for word in followers[:kinds]:
        tallies[word], low = low, low + tallies[word]
    for at in range(size):
        rank = tallies[rows[at, 2]]
        tallies[rows[at, 2]] += 1
        suffixes[rank], owners[rank] = rows[at, 0], rows[at, 1]
    return kinds


@borrowing_kernel
def _invert(suffixes: np.ndarray, phrases: np.ndarray, longest: np.ndarray) -> None:
    for number in range(len(phrases)):
        for rank in range(phrases[number].low, phrases[number].high):
            longest[suffixes[rank]] = number
