"""How well are unknown themes found?

    python benchmarks/themes.py [SET ...]

whole:    `HebbianClusterer` on a 3,000-text pool, told the number of classes.
contest:  the same on twelve 100-text contests (k = 5); their noise texts are left out of the score.
reviewed: a `Learner` that starts with no labels on those contests, after six keyword cards.

Each cell is adjusted Rand index / Jaccard. Jaccard is Christen et al.'s measure, but one big cluster
scores 0.27 by it, so the ratios use the Rand index. A text left outside every theme counts as alone.
"""

import argparse
import json

import numpy as np
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix

from sets import PEERS, Part, contest, load, review, split

CONTESTS = 12
CARDS = 6


def agreement(truth: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    groups = [f"alone {row}" if group is None or group == -1 else str(group) for row, group in enumerate(found)]
    (_, only_found), (only_truth, both) = pair_confusion_matrix(truth, groups)
    return adjusted_rand_score(truth, groups), float(both / (both + only_found + only_truth))


def knowledge(groups: np.ndarray, world: Part) -> Part:
    """As in the paper, the reviewer knows the contest's subject: its four groups, and as much noise as it holds."""
    inside = np.isin(world.labels, groups)
    members = np.flatnonzero(inside)[:2000]
    return world.take(np.concatenate([members, np.flatnonzero(~inside)[: int(0.7 * len(members))]]))


def reviewed(ideas: Part, groups: np.ndarray, world: Part, seed: int) -> np.ndarray:
    from rulemill import Learner  # noqa: PLC0415 - peers.py imports this file where Rulemill is not installed

    known = knowledge(groups, world)
    rng = np.random.default_rng(seed)
    learner = Learner(ideas.texts, [], random_state=seed)
    for _ in range(CARDS):
        for card in learner.ask(1, kind="keywords"):
            hits = np.asarray(learner.matches(card, known.texts))
            label, kept = review(hits, known.labels, list(card.terms), None, rng)
            learner.tell(card, label, keep=kept)
    return np.array(list(learner.predict(ideas.texts)), dtype=object)


def measure(name: str) -> np.ndarray:
    from rulemill import HebbianClusterer  # noqa: PLC0415

    world = load(name)
    pool, _, _ = split(world)
    found = HebbianClusterer(n_clusters=len(set(pool.labels)), random_state=0).fit_predict(pool.texts)
    scores = []
    for seed in range(CONTESTS):
        members, grouped = contest(pool, seed)
        ideas = pool.take(members)
        truth = ideas.labels[grouped]
        alone = np.asarray(HebbianClusterer(n_clusters=5, random_state=seed).fit_predict(ideas.texts))
        helped = reviewed(ideas, np.unique(truth), world, seed)
        scores.append((agreement(truth, alone[grouped]), agreement(truth, helped[grouped])))
    return np.array([agreement(pool.labels, found), *np.mean(scores, axis=0)])


def show(name: str, cells: np.ndarray) -> None:
    print(f"{name:18}", *(f"{rand:9.3f}/{jaccard:.2f}" for rand, jaccard in cells), flush=True)


def main() -> None:
    peers = json.loads(PEERS.read_text())["themes"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(peers))
    names = parser.parse_args().sets
    print(f"{'':18}", *(f"{title:>14}" for title in ("whole", "contest", "reviewed", "peer whole", "peer contest")))
    rows = []
    for name in names:
        best = [max(peer[key] for peer in peers[name].values()) for key in ("whole", "contest")]
        rows.append(np.vstack([measure(name), best]))
        show(name, rows[-1])
    mean = np.mean(rows, axis=0)
    show("mean", mean)
    whole, alone, helped, peer_whole, peer_contest = mean[:, 0]
    print(
        f"whole {whole / peer_whole:.2f}x, contest {alone / peer_contest:.2f}x,",
        f"reviewed {helped / peer_contest:.2f}x the best peer",
    )


if __name__ == "__main__":
    main()
