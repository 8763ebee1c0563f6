"""How much human time does the learner need to be as accurate as a peer that was given 400 labels?

    python effort.py [--opaque] [--texts-only] [--pattern-seconds S] [--seeds N] [--save FILE] [SET ...]

A simulated team answers whatever `Learner.ask` puts to it, ten questions at a time. The saving is the time
that the peer needs to reach its own final accuracy over the time that the learner needs, at most 40.
SetFit was trained once, so it is charged all 400 labels.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from rulemill import Learner
from sets import CHECKPOINTS, PEER_LABELS, PEERS, load, review, split


def text_seconds(text: str) -> float:
    """König & Brill price a short comment like a pattern (6 s) and a 700-word review at 30 to 60 s."""
    return max(6.0, 0.06 * len(text.split()))


def peer_seconds(texts: list[str]) -> float:
    return PEER_LABELS * np.mean([text_seconds(text) for text in texts])


def card_seconds(kind: str, terms: list[str], per_pattern: float) -> float:
    return per_pattern * len(terms) if kind == "pattern" else 6.0 + 1.5 * len(terms)


def run(
    name: str, seed: int, args: argparse.Namespace, make: type[Learner] = Learner
) -> tuple[np.ndarray, float, float]:
    """Test accuracy at each checkpoint, the last macro-F1, and the share of time spent on cards."""
    whole = load(name)
    pool, test, world = split(whole)
    names = sorted(set(whole.labels))
    shown = {label: f"class {i + 1}" if args.opaque else str(label) for i, label in enumerate(names)}
    pool_labels, test_labels, world_labels = (
        np.array([shown[label] for label in part.labels]) for part in (pool, test, world)
    )
    budget = peer_seconds(pool.texts)
    rng = np.random.default_rng(seed)
    learner = make(pool.texts, list(shown.values()), random_state=seed)
    spent, on_cards, accuracy, waiting = 0.0, 0.0, [], []
    for share in CHECKPOINTS:
        while waiting or (waiting := list(learner.ask(10, kind="text" if args.texts_only else None))):
            question = waiting[0]
            if question.kind == "text":
                seconds = text_seconds(pool.texts[question.index])
            else:
                seconds = card_seconds(question.kind, question.terms, args.pattern_seconds)
            if spent + seconds > share * budget:
                break
            spent += seconds
            waiting.pop(0)
            if question.kind == "text":
                learner.tell(question, str(pool_labels[question.index]))
            else:
                on_cards += seconds
                hits = np.asarray(learner.matches(question, world.texts))
                label, kept = review(hits, world_labels, list(question.terms), question.label, rng)
                learner.tell(question, label, keep=kept)
        predicted = np.array([str(label) for label in learner.predict(test.texts)])
        accuracy.append(np.mean(predicted == test_labels))
    return np.array(accuracy), f1_score(test_labels, predicted, average="macro"), on_cards / spent


def time_to(curve: np.ndarray, target: float) -> float | None:
    """The share of the budget from which the curve stays within half a point of the target."""
    floor = np.minimum.accumulate(curve[::-1])[::-1] + 0.005
    if floor[-1] < target:
        return None
    return float(np.exp(np.interp(target, floor + 1e-9 * np.arange(len(floor)), np.log(CHECKPOINTS))))


def saving(curve: np.ndarray, peer: dict) -> float:
    """Counted as 0.5 when the learner never gets there."""
    ours = time_to(curve, peer["accuracy"])
    theirs = time_to(np.array(peer["curve"]), peer["accuracy"]) if "curve" in peer else 1.0
    return theirs / ours if ours else 0.5


def best_peer(peers: dict[str, dict]) -> tuple[str, dict]:
    return max(peers.items(), key=lambda peer: peer[1]["accuracy"])


def main() -> None:
    peers = json.loads(PEERS.read_text())["effort"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(peers))
    parser.add_argument("--opaque", action="store_true", help="label names that say nothing")
    parser.add_argument("--texts-only", action="store_true", help="ask for no cards")
    parser.add_argument("--pattern-seconds", type=float, default=6.0, help="6 for a bare pattern, as in the paper")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--save", type=Path, help="write the curves to this file, for chart.py")
    args = parser.parse_args()
    print(f"{'accuracy at % of peer time':26}", *(f"{100 * s:5.1f}" for s in CHECKPOINTS), " macro-F1  cards")
    savings, f1_gains, found = [], [], {}
    for name in args.sets:
        curves, f1s, cards = zip(*(run(name, seed, args) for seed in range(args.seeds)), strict=True)
        curve = np.mean(curves, axis=0)
        minutes = peer_seconds(split(load(name))[0].texts) / 60
        found[name] = {"minutes": round(minutes, 1), "curve": curve.round(4).tolist()}
        best_name, best = best_peer(peers[name])
        stock = peers[name]["stock"]
        savings.append((saving(curve, stock), saving(curve, best)))
        f1_gains.append(100 * (np.mean(f1s) - best["macro_f1"]))
        print(
            f"{name:26}",
            *(f"{100 * a:5.1f}" for a in curve),
            f"    {100 * np.mean(f1s):5.1f}   {np.mean(cards):4.0%}",
            f"| stock {100 * stock['accuracy']:.1f}: {savings[-1][0]:.1f}x",
            f"| {best_name} {100 * best['accuracy']:.1f} (F1 {100 * best['macro_f1']:.1f}): {savings[-1][1]:.1f}x",
            flush=True,
        )
    if args.save:
        args.save.write_text(json.dumps(found, indent=1) + "\n")
    over_stock, over_best = np.exp(np.log(savings).mean(axis=0))
    worst = min(best for _, best in savings)
    print(
        f"saving: {over_stock:.1f}x stock, {over_best:.1f}x best peer (geometric means), worst set {worst:.1f}x;",
        f"macro-F1 {np.mean(f1_gains):+.1f} points",
    )


if __name__ == "__main__":
    main()
