"""The model by itself, apart from the questions that it asks.

    python model.py all-labels|multi-label|calibration|updates [SET ...]

all-labels:   accuracy when the whole pool is labelled, beside each peer's recipe given the same labels.
multi-label:  micro- and macro-F1 beside one-vs-rest logistic regression on sentence embeddings.
calibration:  expected calibration error after 200 and 400 labels that the learner chose, and 200 random ones.
updates:      seconds from one more label to a packed model, with half of the pool labelled.
"""

import argparse
import json
import time

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from effort import best_peer
from recipes import head, model_name, svm, svm_grams
from rulemill import HybridClassifier, Learner
from rulemill.core.state import pack, unpack
from rulemill.core.text.encoder import load_encoder, meaning
from sets import PEERS, Part, load, load_multi, split

BINS = 10


def all_labels(name: str) -> None:
    pool, test, _ = split(load(name))
    ours = HybridClassifier(random_state=0).fit(pool.texts, pool.labels).score(test.texts, test.labels)
    recorded = json.loads(PEERS.read_text())
    peers = {peer: at["accuracy"] for peer, at in recorded.get("all_labels", {}).get(name, {}).items()}
    peers["svm"] = (
        svm()
        .fit((grams := svm_grams(name, pool)).transform(pool.texts), pool.labels)
        .score(grams.transform(test.texts), test.labels)
    )
    if best_peer(recorded["effort"][name])[0] != "svm":
        train, held_out = (meaning(load_encoder(model_name(name)).encode(part.texts)) for part in (pool, test))
        peers["encoder"] = head().fit(train, pool.labels).score(held_out, test.labels)
    print(f"{name:20} ours {100 * ours:.1f}", *(f"| {peer} {100 * accuracy:.1f}" for peer, accuracy in peers.items()))


def multi_label(name: str) -> None:
    names, whole = load_multi(name)
    pool = split(whole)[0]
    test = whole.take(np.arange(len(pool.texts), len(whole.texts))[:1500])

    def scores(predicted: np.ndarray) -> np.ndarray:
        return 100 * np.array(
            [f1_score(test.labels, predicted, average=a, zero_division=0) for a in ("micro", "macro")]
        )

    for size in sorted({100, min(400, len(pool.texts)), len(pool.texts)}):
        answers = [[names[column] for column in np.flatnonzero(row)] for row in pool.labels[:size]]
        model = HybridClassifier(labels=names, random_state=0).fit(
            pool.texts, answers + [None] * (len(pool.texts) - size)
        )
        found = {"ours": scores(model.predict(test.texts))}
        train, held_out = (meaning(load_encoder(model.encoder_).encode(part.texts)) for part in (pool, test))
        # Standardised to the spread of unit vectors around zero, without which E5's would barely differ.
        centre, spread = train.mean(axis=0), np.sqrt(train.var(axis=0).sum())
        for peer, weights in {"plain": None, "balanced": "balanced"}.items():
            head = OneVsRestClassifier(LogisticRegression(C=10, max_iter=300, class_weight=weights))
            head.fit((train[:size] - centre) / spread, pool.labels[:size])
            found[peer] = scores(head.predict((held_out - centre) / spread))
        print(f"{name:20} {size:5} labels", *(f"| {who} {f1[0]:.1f}/{f1[1]:.1f}" for who, f1 in found.items()))


def calibration_error(model: HybridClassifier, test: Part) -> float:
    explanations = model.explain(test.texts, spans=False)
    confidence = np.array([explanation.confidence for explanation in explanations])
    right = np.array([explanation.label for explanation in explanations]) == test.labels
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def calibration(name: str) -> None:
    whole = load(name)
    pool, test, _ = split(whole)
    learner = Learner(pool.texts, sorted(set(whole.labels)), random_state=0)
    errors = []
    for _ in range(2):
        for _ in range(10):
            for question in learner.ask(20, kind="text"):
                learner.tell(question, str(pool.labels[question.index]))
        errors.append(calibration_error(learner.classifier(), test))
    learner.update({row: [str(pool.labels[row])] for row in range(200)}, [])
    errors.append(calibration_error(learner.classifier(), test))
    print(f"{name:20}", "chosen 200: {:.3f}  chosen 400: {:.3f}  random 200: {:.3f}".format(*errors))


def updates(name: str) -> None:
    """The pool is repeated to reach each size, which changes no cost."""
    whole = load(name)
    pool, test, _ = split(whole)
    names = sorted(set(whole.labels))
    encoder = load_encoder(Learner(pool.texts[:200], names).classifier().encoder_)
    embeddings, unseen = encoder.encode(pool.texts).astype(np.float16), encoder.encode(test.texts[:1000])
    for size in (800, 10_000, 100_000):
        some = pool.take(rows := np.arange(size) % len(pool.texts))
        answers = {row: (str(some.labels[row]),) for row in range(size // 2)}
        seconds = []
        start = time.process_time()
        learner = Learner(some.texts, names, embeddings=embeddings[rows], random_state=0)
        for row in range(size // 2, size // 2 + 6):
            answers[row] = (str(some.labels[row]),)
            learner.update(answers, [])
            packed = pack(learner.classifier().to_state())
            seconds.append(time.process_time() - start)
            start += seconds[-1]
        HybridClassifier.from_state(unpack(packed)).explain(test.texts[:1000], unseen)
        print(
            f"{name:20} {size:7} texts: first fit {seconds[0]:.1f} s, one more label {np.median(seconds[1:]):.2f} s,",
            f"state {len(packed) / 1e6:.1f} MB, load and explain 1,000 texts {time.process_time() - start:.2f} s",
        )


def main() -> None:
    single = list(json.loads(PEERS.read_text())["effort"])
    measures = {
        "all-labels": (all_labels, single),
        "multi-label": (multi_label, ["goemotions", "de_ottensen_ideas"]),
        "calibration": (calibration, single),
        "updates": (updates, ["airline_complaints"]),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", nargs="*")
    args = parser.parse_args()
    measure, usual_sets = measures[args.measure]
    for name in args.sets or usual_sets:
        measure(name)


if __name__ == "__main__":
    main()
