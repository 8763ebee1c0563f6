"""König & Brill's two experiments: SVMs, Simple Margin active learning and the hybrid, by training size.

    python benchmarks/mining_paper.py            run both, and draw docs/benchmarks/mining-paper.png
    python benchmarks/mining_paper.py --list     print the mined patterns for review, without labels or counts

Five folds; patterns are mined from the training folds only. As in the paper they come from all training texts,
whatever share of these the SVM is given. mining_review.json holds the review: a language model saw each pattern's
words alone, and gave it a label or none.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from rulemill import PatternMiner
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.state import digest
from rulemill.core.text.tokens import tokenize
from sets import Part, load

REVIEW = Path(__file__).with_name("mining_review.json")
PLOT = Path(__file__).parent.parent / "docs" / "benchmarks" / "mining-paper.png"
SHARES = (0.125, 0.25, 0.5, 0.75, 0.9, 1.0)
QUERY_ROUNDS = 6


@dataclass(frozen=True)
class Experiment:
    name: str
    alpha: float
    queries: tuple[int, ...]
    """The texts that active learning may add, in the time that reviewing 300 patterns takes."""

    def folds(self) -> Iterator[tuple[Part, Part, PatternMiner]]:
        whole = load(self.name)
        # The paper's comments also have a third label, which it leaves out.
        whole = whole.take(np.flatnonzero(whole.labels != "neutral"))
        for rows in StratifiedKFold(5).split(whole.texts, whole.labels):
            train, test = map(whole.take, rows)
            yield train, test, PatternMiner(k=300, alpha=self.alpha, language="en").fit(train.texts, train.labels)

    def patterns(self) -> list[str]:
        return sorted({pattern.text for _, _, miner in self.folds() for pattern in miner.patterns_})


EXPERIMENTS = (Experiment("polarity_v2", 0.99, (30, 60)), Experiment("airline_tweets", 0.95, (300,)))


def features(train: Part, test: Part, longest: int) -> tuple[csr_array, csr_array]:
    """Presence of n-grams, as in the paper."""
    vectorizer = CountVectorizer(binary=True, ngram_range=(1, longest), token_pattern=r"[\w']+|[!?]", dtype=float)
    return vectorizer.fit_transform(train.texts), vectorizer.transform(test.texts)


def svm(rows: csr_array, labels: np.ndarray) -> LinearSVC:
    # The tolerance is LIBLINEAR's own default. Tighter ones take many minutes on the tweets.
    return LinearSVC(loss="hinge", tol=0.1, random_state=0).fit(rows, labels)


def simple_margin(rows: csr_array, labels: np.ndarray, size: int, queries: int) -> LinearSVC:
    """Starts from the first `size` texts, and adds those nearest to the hyperplane."""
    known = np.arange(len(labels)) < size
    for _ in range(QUERY_ROUNDS):
        distances = np.abs(svm(rows[known], labels[known]).decision_function(rows))
        known[np.argsort(np.where(known, np.inf, distances))[: queries // QUERY_ROUNDS]] = True
    return svm(rows[known], labels[known])


def votes(rules: dict[str, str], texts: list[str]) -> np.ndarray:
    """Per text, the positive rules that match minus the negative ones."""
    signs = np.array([1 if label == "positive" else -1 for label in rules.values()])
    return PatternMatcher(list(rules), "en").matrix(tokenize(texts)) @ signs


def hybrid(rule_votes: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Rules first. The paper does not say what happens when they disagree: the majority wins, or else the SVM."""
    return np.select([rule_votes > 0, rule_votes < 0], ["positive", "negative"], predicted)


def run(experiment: Experiment, review: dict) -> tuple[list[int], dict[str, np.ndarray]]:
    """The training sizes, and for each method its accuracy as sizes x folds."""
    if review["reviewed"] != digest(experiment.patterns()):
        raise SystemExit(
            f"The patterns of {experiment.name} are not those that were reviewed. Review them with --list."
        )
    judged = {text: label for label in ("negative", "positive") for text in review[label]}
    scores: dict[str, np.ndarray] = {}
    for fold, (train, test, miner) in enumerate(experiment.folds()):
        mined = {pattern.text: pattern.label for pattern in miner.patterns_}
        rules = {text: label for text, label in mined.items() if judged.get(text) == label}
        # As a control, `leaked` also has the rules of the other folds, which were mined from these test texts.
        reviewed, unreviewed, leaked = (votes(each, test.texts) for each in (rules, mined, judged))
        (words, test_words), (grams, test_grams) = features(train, test, 1), features(train, test, 3)
        sizes = [round(share * len(train.texts)) for share in SHARES]
        for step, size in enumerate(sizes):
            model = svm(grams[:size], train.labels[:size]).predict(test_grams)
            predictions = {
                "unigram SVM": svm(words[:size], train.labels[:size]).predict(test_words),
                "1-3-gram SVM": model,
                "hybrid, reviewed": hybrid(reviewed, model),
                "hybrid, all 300 patterns": hybrid(unreviewed, model),
                "hybrid, test texts mined": hybrid(leaked, model),
            }
            for queries in experiment.queries if size < len(train.texts) else ():
                active = simple_margin(grams, train.labels, size, queries)
                predictions[f"Simple Margin +{queries}"] = active.predict(test_grams)
            for method, predicted in predictions.items():
                table = scores.setdefault(method, np.full((len(SHARES), 5), np.nan))
                table[step, fold] = 100 * np.mean(predicted == test.labels)
        ruled = reviewed != 0
        right, model_right = (np.mean(each[ruled] == test.labels[ruled]) for each in (hybrid(reviewed, model), model))
        print(
            f"{experiment.name} fold {fold}: {len(rules)} rules accepted; they decide {ruled.mean():.1%} of the test",
            f"texts and get {right:.1%} of those right, the full SVM {model_right:.1%}",
            flush=True,
        )
    return sizes, scores


def report(name: str, sizes: list[int], scores: dict[str, np.ndarray], axes: plt.Axes) -> None:
    print(f"{'training texts':28}", *(f"{size:6}" for size in sizes))
    for method, table in scores.items():
        print(f"{method:28}", *(f"{mean:6.1f}" for mean in table.mean(axis=1)))
        axes.plot(sizes, table.mean(axis=1), "o-" if "hybrid, reviewed" in method else ".--", label=method)
    gains = scores["hybrid, reviewed"] - scores["1-3-gram SVM"]
    print(f"{'hybrid minus 1-3-gram SVM':28}", *(f"{mean:+6.1f}" for mean in gains.mean(axis=1)))
    print(f"{'  its standard error':28}", *(f"{error:6.1f}" for error in gains.std(axis=1, ddof=1) / np.sqrt(5)))
    axes.set(title=name, xlabel="labelled training texts", ylabel="accuracy (%), mean of five folds")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2, frameon=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--list", action="store_true")
    if parser.parse_args().list:
        for experiment in EXPERIMENTS:
            patterns = experiment.patterns()
            print(f"# {experiment.name}, reviewed: {digest(patterns)}", *patterns, sep="\n")
        return
    reviews = json.loads(REVIEW.read_text(encoding="utf-8"))
    figure, panels = plt.subplots(1, 2, figsize=(11, 5), layout="constrained")
    for experiment, axes in zip(EXPERIMENTS, panels, strict=True):
        report(experiment.name, *run(experiment, reviews[experiment.name]), axes)
    figure.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    main()
