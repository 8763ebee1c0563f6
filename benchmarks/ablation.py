"""What does each part of the learner contribute?

    python ablation.py [--seeds N] [--only VARIANT ...] [SET ...]

Runs effort.py's simulated team with one part taken out or put in. Each cell is the saving against the set's best
peer, and the accuracy averaged over the checkpoints.
"""

import argparse
import json
from unittest.mock import patch

import numpy as np

from effort import best_peer, run, saving
from rulemill import Learner
from rulemill.core.classify import trainer
from rulemill.core.questions import Question
from sets import PEERS

CARDS, CARDS_AT_ONCE = 12, 3


class WithCards(Learner):
    """Opens each of its first rounds with cards of one kind, when they have most to teach."""

    card_kind = "pattern"
    asked = 0

    def ask(self, n: int = 10, kind: str | None = None) -> list[Question]:
        cards = super().ask(CARDS_AT_ONCE, self.card_kind) if self.asked < CARDS else []
        self.asked += CARDS_AT_ONCE
        return [*cards, *super().ask(n - len(cards), "text")]


class WithKeywordCards(WithCards):
    card_kind = "keywords"


class WithRandomTexts(Learner):
    def __init__(self, texts: list[str], labels: list[str], random_state: int) -> None:
        super().__init__(texts, labels, random_state=random_state)
        self._order = iter(np.random.default_rng(random_state).permutation(len(texts)).tolist())

    def next_texts(self, n: int) -> list[int]:
        return [next(self._order) for _ in range(n)]


VARIANTS: dict[str, dict] = {
    "default": {},
    "no-names": {"opaque": True},
    "no-self-training": {"self_train": False},
    "random-texts": {"make": WithRandomTexts},
    "patterns": {"make": WithCards},
    "patterns-15s": {"make": WithCards, "pattern_seconds": 15.0},
    "keywords": {"make": WithKeywordCards},
}


def curve(
    name: str,
    seed: int,
    make: type[Learner] = Learner,
    opaque: bool = False,
    pattern_seconds: float = 6.0,
    self_train: bool = True,
) -> np.ndarray:
    args = argparse.Namespace(opaque=opaque, texts_only=False, pattern_seconds=pattern_seconds)
    with patch.object(trainer, "FEWEST_UNLABELLED", trainer.FEWEST_UNLABELLED if self_train else np.inf):
        return run(name, seed, args, make)[0]


def main() -> None:
    peers = json.loads(PEERS.read_text())["effort"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", default=list(peers))
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    print(f"{'':17}", *(f"{name[:12]:>12}" for name in [*args.sets, "mean"]))
    for variant in args.only:
        curves = [
            np.mean([curve(name, seed, **VARIANTS[variant]) for seed in range(args.seeds)], axis=0)
            for name in args.sets
        ]
        cells = [
            (saving(one, best_peer(peers[name])[1]), one.mean()) for name, one in zip(args.sets, curves, strict=True)
        ]
        savings, accuracies = np.transpose(cells)
        cells.append((np.exp(np.log(savings).mean()), accuracies.mean()))
        print(f"{variant:17}", *(f"{times:6.1f}x {100 * accuracy:4.1f}" for times, accuracy in cells), flush=True)


if __name__ == "__main__":
    main()
