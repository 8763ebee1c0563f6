"""Does `rulemill export --precision` keep its promise, and how much does it label?

For each set the real model learns from random labels. Each run then draws a blind sample from the other texts,
picks a threshold from it, and checks the precision of the remaining texts above that threshold.
"""

import argparse
import json
from collections import defaultdict

import numpy as np

from rulemill import HybridClassifier
from rulemill.core.learner.audit import precision_threshold
from rulemill.core.text.encoder import encoder_name, load_encoder
from rulemill.core.text.language import resolve_language
from sets import PEER_LABELS, PEERS, load

MOST_TEXTS = 4500
PRECISIONS = (0.9, 0.95)
AUDIT_SIZES = (100, 300, 1000)


def predictions(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each text that the model had no label for, and whether it was right."""
    whole = load(name)
    texts, truth = whole.texts[:MOST_TEXTS], whole.labels[:MOST_TEXTS].tolist()
    embeddings = load_encoder(encoder_name("auto", resolve_language("auto", texts))).encode(texts)
    given = truth[:PEER_LABELS] + [None] * (len(texts) - PEER_LABELS)
    model = HybridClassifier(random_state=0).fit(texts, given, embeddings)
    guesses = model.explain(texts[PEER_LABELS:], embeddings[PEER_LABELS:], spans=False)
    right = [guess.label == label for guess, label in zip(guesses, truth[PEER_LABELS:], strict=True)]
    return np.array([guess.confidence for guess in guesses]), np.array(right)


def simulate(confidences: np.ndarray, right: np.ndarray, precision: float, size: int, runs: int) -> tuple[float, float]:
    """The mean share of remaining texts that get a label, and the share of runs that keep the promise."""
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(runs):
        audit, rest = np.split(rng.permutation(len(right)), [size])
        threshold = precision_threshold(confidences[audit], right[audit], precision, confidences[rest])
        labelled = rest[:0] if threshold is None else rest[confidences[rest] >= threshold]
        outcomes.append((len(labelled) / len(rest), right[labelled].sum() >= precision * len(labelled)))
    return tuple(np.mean(outcomes, axis=0))


def best_share(confidences: np.ndarray, right: np.ndarray, precision: float) -> float:
    """What a threshold could label if every true label were known."""
    sizes = np.arange(1, len(right) + 1)
    return sizes[np.cumsum(right[np.argsort(-confidences)]) >= precision * sizes].max(initial=0) / len(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help="by default, all in peers.json")
    parser.add_argument("--runs", type=int, default=1000)
    args = parser.parse_args()
    lines, worst = defaultdict(list), 1.0
    for name in args.sets or json.loads(PEERS.read_text())["effort"]:
        confidences, right = predictions(name)
        for precision in PRECISIONS:
            cells = [name, f"{right.mean():.0%}", f"{best_share(confidences, right, precision):.0%}"]
            for size in AUDIT_SIZES:
                if 2 * size > len(right):
                    cells.append("")
                    continue
                share, kept = simulate(confidences, right, precision, size, args.runs)
                cells.append(f"{share:.0%} ({kept:.1%})")
                worst = min(worst, kept)
            lines[precision].append(cells)
    header = ["Set", "Accuracy", "Best possible", *(f"{size:,} blind labels" for size in AUDIT_SIZES)]
    for precision, rows in lines.items():
        print(f"\nPrecision {precision}: share labelled (runs that kept the promise)\n")
        for cells in [header, ["---"] * len(header), *rows]:
            print("| " + " | ".join(cells) + " |")
    print(f"\nIn the worst cell, {worst:.1%} of {args.runs:,} runs kept the promise.")


if __name__ == "__main__":
    main()
