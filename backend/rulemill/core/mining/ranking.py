"""The best patterns found so far, and the verdict on each new one: report it, expand it, or drop it."""

from typing import NamedTuple

import numpy as np

from rulemill.core.kernels import borrowing_kernel, prefetch
from rulemill.core.mining.layout import Layout, Weights
from rulemill.core.text.constructs import fingerprint
from rulemill.core.text.corpus import bounds_of

ENTRY = np.dtype(
    [("key", np.int64), ("freq", np.int32), ("label", np.int32), ("words", np.int32), ("gaps", np.int32)], align=True
)
STATUS = np.dtype([("size", np.int64), ("steps_left", np.int64), ("floor", np.int64)])
PAD = -2
DROP, KEEP, EXPAND = range(3)
"""Verdicts. DROP: no pattern that contains this one can rank. KEEP: none that goes on from here after a gap."""
_MAX_ENTRIES = 1 << 22
_STEPS_PER_VISIT = 40
_LOOKAHEAD = 24


class Goal(NamedTuple):
    k: int
    alpha: float
    max_gaps: int
    max_words: int
    per_label: bool
    min_freq: int


class Ranking(NamedTuple):
    """One entry per set of matching sentences, holding the most specific pattern seen for it.

    There is one list of k, or one per label. Entries that fall out of it stay, but no longer count.
    """

    entries: np.ndarray
    symbols: np.ndarray
    """Each entry's words, with GAP between phrases and PAD after the last."""
    slots: np.ndarray
    """A hash table from keys to entries, counted from 1."""
    list_of: np.ndarray
    """By label."""
    thresholds: np.ndarray
    """By list: the k-th frequency, which a pattern must reach."""
    above: np.ndarray
    """By list: entries that are more frequent than the threshold."""
    histograms: np.ndarray
    """By list, end to end: entries by frequency."""
    histogram_bounds: np.ndarray
    sums: np.ndarray
    """Scratch, by label."""
    status: np.ndarray
    """One record: the number of entries, the work that may still be done, and the lowest threshold."""


def empty_ranking(goal: Goal, weights: Weights, sentence_count: int, steps: int) -> Ranking:
    texts, labels = len(weights.rows), weights.table.shape[1]
    totals = np.bincount(weights.rows, minlength=weights.table.shape[0]) @ weights.table
    # The highest frequency that each list can come to hold, by bound (2).
    highest = np.minimum(texts, totals / max(goal.alpha, 1e-9)).astype(int) if goal.per_label else np.array([texts])
    histogram_bounds = bounds_of(highest + 2)
    capacity = min(_MAX_ENTRIES, (1 << 17) + sentence_count + 16 * goal.k * len(highest))
    return Ranking(
        np.empty(capacity, ENTRY),
        np.empty((capacity, goal.max_words + goal.max_gaps), np.int32),
        np.zeros(2 << capacity.bit_length(), np.int32),
        np.arange(labels) if goal.per_label else np.zeros(labels, np.int64),
        np.full(len(highest), goal.min_freq),
        np.zeros(len(highest), np.int64),
        np.zeros(histogram_bounds[-1], np.int32),
        histogram_bounds,
        np.zeros(labels),
        np.array([(0, steps, goal.min_freq)], STATUS),
    )


def best_entries(ranking: Ranking, goal: Goal) -> tuple[np.ndarray, np.ndarray]:
    """The entries that are reported, and their symbols: by frequency, then specificity, then alphabetically."""
    entries = ranking.entries[: ranking.status[0]["size"]]
    rows = np.flatnonzero(entries["freq"] >= ranking.thresholds[ranking.list_of[entries["label"]]])
    entries, symbols = entries[rows], ranking.symbols[rows]
    order = np.lexsort((*symbols.T[::-1], entries["gaps"], -entries["words"], -entries["freq"]))
    lists = ranking.list_of[entries["label"][order]]
    by_list = np.argsort(lists, kind="stable")
    places = np.arange(len(order)) - np.searchsorted(lists[by_list], lists[by_list])
    kept = order[np.sort(by_list[places < goal.k])]
    return entries[kept], symbols[kept]


@borrowing_kernel
def visit(
    symbols: np.ndarray, gaps: int, balance: int, matches: np.ndarray, layout: Layout, goal: Goal, ranking: Ranking
) -> int:
    """Rank a pattern, given the sentences that it occurs in (ascending), and return the verdict."""
    sums = ranking.sums
    key, freq, sentence_count, one_wording = _tally(matches, layout, sums)
    ranking.status[0].steps_left -= _STEPS_PER_VISIT + len(matches) + len(sums)

    # The paper's bound (2): a label with too little weight here cannot dominate a frequent enough longer pattern.
    best, needed = np.int64(0), freq + 1  # a plain 0 would have numba compile _enter twice
    for label in range(len(sums)):
        threshold = ranking.thresholds[ranking.list_of[label]]
        if sums[label] / threshold > goal.alpha:
            needed = min(needed, threshold)
        if sums[label] > sums[best]:
            best = np.int64(label)
    if needed > freq:
        return DROP

    # Where a longer pattern can only match these sentences or too few, it counts only if it is more specific.
    settled = one_wording or sentence_count == needed
    if sums[best] / freq <= goal.alpha or freq < ranking.thresholds[ranking.list_of[best]]:
        return KEEP if settled else EXPAND

    slot = key & (len(ranking.slots) - 1)
    while ranking.slots[slot] and ranking.entries[ranking.slots[slot] - 1].key != key:
        slot = (slot + 1) & (len(ranking.slots) - 1)
    row = ranking.slots[slot] - 1
    if (
        balance >= 0
        and (row < 0 or _more_specific(symbols, gaps, ranking.entries[row], ranking.symbols[row]))
        and fingerprint(symbols, layout.constructs) == layout.fingerprints[matches[0]]
    ):
        if row < 0:
            row = _enter(slot, key, freq, best, goal.k, ranking)
        ranking.entries[row].words, ranking.entries[row].gaps = len(symbols) - gaps, gaps
        for at in range(ranking.symbols.shape[1]):
            ranking.symbols[row, at] = symbols[at] if at < len(symbols) else PAD
    if not settled or row < 0:
        return EXPAND
    entry, most_words = ranking.entries[row], min(goal.max_words, layout.sentences[matches[0]].length)
    return KEEP if entry.words == most_words and entry.gaps <= gaps else EXPAND


@borrowing_kernel
def _tally(matches: np.ndarray, layout: Layout, sums: np.ndarray) -> tuple[int, int, int, bool]:
    """Sum the labels' weights. Returns the set's key, its texts and sentences, and whether these all read the same."""
    for label in range(len(sums)):
        sums[label] = 0.0
    wording = layout.sentences[matches[0]].wording
    key, texts, sentences, one_wording, last_sentence, last_text = 0, 0, 0, True, -1, -1
    for place, number in enumerate(matches):
        prefetch(layout.sentences, matches[min(place + _LOOKAHEAD, len(matches) - 1)])
        if number == last_sentence:
            continue
        sentence, last_sentence = layout.sentences[number], number
        key, sentences = key + sentence.key, sentences + 1
        one_wording &= sentence.wording == wording
        if sentence.text != last_text:
            texts, last_text = texts + 1, sentence.text
            for at in range(sentence.weights_start, sentence.weights_end):
                sums[layout.weight_labels[at]] += layout.weight_values[at]
    return key, texts, sentences, one_wording


@borrowing_kernel
def _more_specific(symbols: np.ndarray, gaps: int, entry: np.record, entry_symbols: np.ndarray) -> bool:
    if len(symbols) - gaps != entry.words:
        return len(symbols) - gaps > entry.words
    if gaps != entry.gaps:
        return gaps < entry.gaps
    for at, symbol in enumerate(symbols):
        if symbol != entry_symbols[at]:
            return symbol < entry_symbols[at]
    return False


@borrowing_kernel
def _enter(slot: int, key: int, freq: int, label: int, k: int, ranking: Ranking) -> int:
    """Add an entry, and raise its list's threshold to the new k-th frequency."""
    status, chosen = ranking.status[0], ranking.list_of[label]
    row = status.size
    status.size += 1
    if status.size == len(ranking.entries):
        status.steps_left = -1
    ranking.slots[slot] = row + 1
    ranking.entries[row].key, ranking.entries[row].freq, ranking.entries[row].label = key, freq, label
    histogram = ranking.histograms[ranking.histogram_bounds[chosen] :]
    histogram[freq] += 1
    ranking.above[chosen] += freq > ranking.thresholds[chosen]
    if ranking.above[chosen] >= k:
        while ranking.above[chosen] >= k:
            ranking.thresholds[chosen] += 1
            ranking.above[chosen] -= histogram[ranking.thresholds[chosen]]
        status.floor = freq
        for threshold in ranking.thresholds:
            status.floor = min(status.floor, threshold)
    return row
