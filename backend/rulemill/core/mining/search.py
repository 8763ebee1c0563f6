"""The k most frequent patterns whose best label has a probability above alpha (König & Brill, section 3)."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rulemill.core.errors import InputError
from rulemill.core.mining.gaps import search_gaps
from rulemill.core.mining.layout import Weights, lay_out
from rulemill.core.mining.ranking import Goal, best_entries, empty_ranking
from rulemill.core.mining.suffixes import frequent_phrases
from rulemill.core.mining.syntax import Pattern
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.language import word_lists

BASE_STEPS = 10**9
STEPS_PER_WORD = 1000
"""The limit on work. A step is a look at one phrase or sentence, and takes a few nanoseconds."""
_MOST_PLACES = 2**31 - 1


@dataclass(frozen=True)
class Findings:
    patterns: list[Pattern]
    """Most frequent first."""
    labels: np.ndarray
    """Each pattern's best label, as a column of the weights."""
    complete: bool
    """False if the limit on work ended the search: the patterns are valid, but better ones may exist."""


def find_patterns(
    corpus: Corpus, weights: Weights, goal: Goal, language: str, constructs: Constructs, steps: int | None = None
) -> Findings:
    if not len(corpus.words) or not weights.table.shape[1]:
        return Findings([], np.empty(0, np.int32), complete=True)
    if len(corpus.words) * (goal.max_words + 1) > _MOST_PLACES:
        most = _MOST_PLACES // (goal.max_words + 1)
        raise InputError(f"With max_words={goal.max_words}, at most {most:,} words can be mined at once.")
    goal = goal._replace(max_gaps=min(goal.max_gaps, goal.max_words - 1))
    layout, vocabulary = lay_out(
        corpus.respelled(constructs.spellings), weights, constructs, filler_words(language), goal.max_words
    )
    steps = BASE_STEPS + STEPS_PER_WORD * len(corpus.words) if steps is None else steps
    ranking = empty_ranking(goal, weights, len(layout.sentences), steps)
    # Phrases come first because they are cheap, and raise the k-th frequency that prunes the dear part.
    phrases, longest = frequent_phrases(layout, goal, ranking)
    if goal.max_gaps and ranking.status[0]["steps_left"] >= 0:
        search_gaps(phrases, longest, layout, goal, ranking)
    entries, symbols = best_entries(ranking, goal)
    patterns = [_decode(row, vocabulary) for row in symbols.tolist()]
    return Findings(patterns, entries["label"], complete=bool(ranking.status[0]["steps_left"] >= 0))


def filler_words(language: str) -> frozenset[str]:
    """The stop words of mining. "Not" and "why" say too much about a text to count among them."""
    lists = word_lists(language)
    return lists.stop.difference(lists.constructs)


def _decode(symbols: list[int], vocabulary: list[str]) -> Pattern:
    runs = groupby(symbols, lambda symbol: symbol >= 0)
    return Pattern(tuple(tuple(vocabulary[word] for word in run) for is_phrase, run in runs if is_phrase))
