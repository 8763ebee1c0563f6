"""The miner and the matcher against their yardsticks, at scale and on hostile input. Times are CPU seconds.

python benchmarks/mining_speed.py [search] [matching] [scale] [hostile]
"""

import multiprocessing
import re
import resource
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from pydivsufsort import divsufsort
from scipy.sparse import eye_array
from sklearn.exceptions import ConvergenceWarning

from rulemill import PatternMiner
from rulemill.core.mining.layout import Weights
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.ranking import Goal
from rulemill.core.mining.search import find_patterns
from rulemill.core.mining.syntax import Pattern
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.tokens import tokenize
from sets import load

SHORT_SETS = ("banking77", "stackoverflow", "mr", "airline_tweets")
PAPER_COMMENTS = 1_800_000


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The quickest of several runs, which leaves out loading the kernels."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def search() -> None:
    data = load("polarity_v2")
    corpus = tokenize(data.texts)
    names, rows = np.unique(data.labels, return_inverse=True)
    weights = Weights(eye_array(len(names), format="csr"), rows)
    goal = Goal(k=300, alpha=0.99, max_gaps=2, max_words=6, per_label=False, min_freq=1)
    ours = seconds(lambda: find_patterns(corpus, weights, goal, "en", Constructs("en")))
    sorting = seconds(lambda: divsufsort(corpus.words))
    print(f"search of {len(corpus.words):,} words {ours:.2f} s, suffix sort {sorting:.2f} s: {ours / sorting:.1f}x")


def as_regex(pattern: Pattern) -> re.Pattern[str]:
    """An easier job than the matcher's: it knows no constructs, and is given lower-case texts."""
    # Each word comes before the test of its left edge, which lets the engine skip ahead to the literal.
    phrases = (
        r"\W+".join(rf"{word}(?<!\w{word})(?!\w)" for word in map(re.escape, phrase)) for phrase in pattern.phrases
    )
    return re.compile(r"[^.!?\n]*?".join(phrases))


def match_rules(name: str) -> None:
    data = load(name)
    texts, lowered = data.texts, [text.lower() for text in data.texts]
    rules = PatternMiner(k=1000, language="en").fit(texts, data.labels).matcher_.patterns
    matcher, expressions, corpus = PatternMatcher(rules, "en"), list(map(as_regex, rules)), tokenize(texts)
    tokenising, ours = seconds(lambda: tokenize(texts)), seconds(lambda: matcher.matrix(corpus))
    theirs = seconds(lambda: [list(filter(expression.search, lowered)) for expression in expressions], repeats=1)
    print(
        f"{name:16} {len(rules):,} rules: tokenising {tokenising:.3f} s, matching {ours:.3f} s",
        f"({ours / tokenising:.2f}x); regular expressions {theirs:.1f} s ({theirs / (tokenising + ours):.0f}x both)",
    )


def matching() -> None:
    for name in SHORT_SETS:
        match_rules(name)


def comments(count: int) -> tuple[list[str], np.ndarray]:
    """Each is the start of one text and the end of another with the same label, so that few are alike."""
    rng = np.random.default_rng(0)
    by_label: dict[str, list[list[str]]] = {}
    for name in SHORT_SETS:
        data = load(name)
        for text, label in zip(data.texts, data.labels, strict=True):
            by_label.setdefault(label, []).append(text.split())
    groups = list(by_label.values())
    sizes = np.array(list(map(len, groups)))
    labels = rng.choice(len(groups), count, p=sizes / sizes.sum())
    texts = []
    for label in labels:
        first, second, cut = rng.random(3)
        head, tail = groups[label][int(first * sizes[label])], groups[label][int(second * sizes[label])]
        texts.append(" ".join(head[: round(cut * len(head))] + tail[round(cut * len(tail)) :]))
    return texts, labels


def mine_comments(count: int) -> tuple[float, str]:
    texts, labels = comments(count)
    miner = PatternMiner(k=300, alpha=0.95, language="en")
    taken = seconds(lambda: miner.fit(texts, labels), repeats=3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    size = f"{count:,} comments, {sum(map(len, texts)) / 1e6:.0f} million characters"
    return taken, f"{size}: {taken:.2f} s, peak {peak / 1e9:.2f} GB with the texts, complete: {miner.complete_}"


def scale() -> None:
    times = []
    for count in (PAPER_COMMENTS // 10, PAPER_COMMENTS):
        with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
            taken, report = fresh_process.apply(mine_comments, (count,))
        times.append(taken)
        print(report, flush=True)
    print(f"ten times the comments take {times[1] / times[0]:.1f}x the time")


def hostile() -> None:
    reviews, rng = load("polarity_v2"), np.random.default_rng(0)
    run_on = [re.sub(r"[.!?\n]", " ", text) for text in reviews.texts]
    template = [f"w{number}" for number in range(60)]
    shapes = {
        "one word 100,000 times": (["spam " * 100_000, "ham"], ["a", "b"]),
        "10,000 identical texts": ([" ".join(template)] * 10_000, ["a"] * 10_000),
        "10,000 texts that differ in one word": (
            [" ".join([*template[: row % 60], f"x{row}", *template[row % 60 :]]) for row in range(10_000)],
            ["a"] * 10_000,
        ),
        "two sentences of 100,000 random words": (
            [" ".join(f"w{word}" for word in rng.integers(5000, size=100_000)) for _ in range(2)],
            ["a", "a"],
        ),
        "polarity_v2 without sentence breaks": (run_on, reviews.labels),
    }
    warnings.simplefilter("ignore", ConvergenceWarning)
    miner = PatternMiner(language="en").fit(reviews.texts[:10], reviews.labels[:10])
    for name, shape in shapes.items():
        taken = seconds(lambda shape=shape: miner.fit(*shape), repeats=1)
        print(f"{name:40} {taken:5.2f} s, {len(miner.patterns_)} patterns, complete: {miner.complete_}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, matching, scale, hostile)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
