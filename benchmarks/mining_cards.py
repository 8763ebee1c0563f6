"""How good are the pattern cards? The first ten, after a learner has asked for 50, 150 and 300 labels.

    python benchmarks/mining_cards.py [--show] [SET ...]

A card's precision is the share of the pool's matching texts that truly carry its label.
"""

import argparse
import time

import numpy as np

from rulemill import Learner
from sets import load, split

SETS = (
    "airline_complaints",
    "banking77",
    "de_raddialog_bonn",
    "mr",
    "stackoverflow",
    "trec",
    "youtube_spam",
    "zh_tnews",
)
LABELS = (50, 150, 300)


def measure(name: str, show: bool) -> None:
    pool, _, _ = split(load(name))
    learner = Learner(pool.texts, sorted(set(pool.labels.tolist())), random_state=0)
    precisions, covers, times = [], [], []
    for count in np.diff(LABELS, prepend=0).tolist():
        for question in learner.ask(count, kind="text"):
            learner.tell(question, str(pool.labels[question.index]))
        learner.ask(1, kind="pattern")  # retrains, which is no part of choosing cards
        start = time.process_time()
        cards = learner.ask(10, kind="pattern")
        times.append(time.process_time() - start)
        for card in cards:
            precisions.append(np.mean(pool.labels[learner.matches(card, pool.texts)[:, 0]] == card.label))
            covers.append(card.covers)
            if show:
                print(f"  {card.terms[0]:40} {card.label:32} covers {card.covers:4}, precision {precisions[-1]:.0%}")
    print(
        f"{name:20} {len(pool.texts):5} texts: precision {np.mean(precisions):.0%},",
        f"{np.mean(covers):.0f} unlabelled texts per card, {1000 * np.median(times):.0f} ms",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--show", action="store_true", help="print the cards")
    args = parser.parse_args()
    for chosen in args.sets:
        measure(chosen, args.show)
