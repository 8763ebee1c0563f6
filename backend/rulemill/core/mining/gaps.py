"""Patterns with gaps (König & Brill, section 3.2.4): depth-first, one phrase at a time."""

import numpy as np

from rulemill.core.kernels import kernel
from rulemill.core.mining.layout import Layout
from rulemill.core.mining.matcher import GAP
from rulemill.core.mining.projection import Demand, Projection, Tables, project, project_all
from rulemill.core.mining.ranking import EXPAND, Goal, Ranking, visit


def search_gaps(phrases: np.ndarray, longest: np.ndarray, layout: Layout, goal: Goal, ranking: Ranking) -> None:
    """Rank all patterns that are made of several of these phrases."""
    demand = Demand(int(ranking.status[0]["floor"]), goal.max_words, balance=0, last=False)
    _search(*project_all(phrases, longest, layout, demand, ranking.status), layout, goal, ranking)


@kernel
def _search(root: Projection, tables: Tables, layout: Layout, goal: Goal, ranking: Ranking) -> None:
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
            words, balance = words_before + tables.lengths[phrase], balance_before + tables.balances[phrase]
            for offset in range(tables.lengths[phrase]):
                symbols[words_before + gaps + offset] = layout.words[tables.starts[phrase] + offset]
            verdict = visit(
                symbols[: words + gaps], gaps, balance, projection.sentences[low:high], layout, goal, ranking
            )
            if verdict == EXPAND and gaps < goal.max_gaps and words < goal.max_words:
                symbols[words + gaps] = GAP
                demand = Demand(status.floor, goal.max_words - words, balance, gaps + 1 == goal.max_gaps)
                deeper = project(projection, turn, demand, tables, ranking.status)
                if len(deeper.followers):
                    stack.append((projection, turn + 1, words_before, balance_before))
                    stack.append((deeper, 0, words, balance))
                    break
