"""Labelled sets, their fixed splits, and the simulated reviewer that the benchmarks share."""

import gzip
import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DATA = Path(os.environ.get("BENCH_DATA", Path(__file__).parent / "data"))
PEERS = Path(os.environ.get("BENCH_PEERS", Path(__file__).parent / "peers.json"))
PEER_LABELS = 400
CHECKPOINTS = (0.025, 0.05, 0.1, 0.14, 0.2, 0.28, 0.4, 0.56, 0.8, 1.0)  # shares of the time for those labels
CATCH_ALL = {"Can't Tell", "Sonstiges", "out_of_scope"}


@dataclass(frozen=True)
class Part:
    texts: list[str]
    labels: np.ndarray

    def take(self, rows: np.ndarray) -> "Part":
        return Part([self.texts[i] for i in rows], self.labels[rows])


def load(name: str) -> Part:
    """A set without repeated texts, in a fixed shuffled order."""
    label_of = _read(name, "label")
    return _shuffled(Part(list(label_of), np.array(list(label_of.values()))))


def load_multi(name: str) -> tuple[list[str], Part]:
    """The same for a multi-label set: its labels' names, and a row of 0 and 1 for each text."""
    labels_of = _read(name, "labels")
    names = sorted({label for labels in labels_of.values() for label in labels})
    rows = [[label in labels for label in names] for labels in labels_of.values()]
    return names, _shuffled(Part(list(labels_of), np.array(rows, int)))


def _read(name: str, field: str) -> dict:
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return {row["text"]: row[field] for row in map(json.loads, lines)}


def _shuffled(whole: Part) -> Part:
    return whole.take(np.random.default_rng(0).permutation(len(whole.texts)))


def split(whole: Part) -> tuple[Part, Part, Part]:
    """Pool to label, test texts, and the rest, which stands for the reviewer's knowledge of the world."""
    n = len(whole.texts)
    pool, test = min(3000, n // 2), min(1500, n // 4)
    pool_rows, test_rows, world_rows = np.split(np.arange(n), [pool, pool + test])
    return whole.take(pool_rows), whole.take(test_rows), whole.take(world_rows[:8000])


def contest(pool: Part, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of a 100-text idea contest as in Christen et al. (four groups and noise), and which are grouped."""
    rng = np.random.default_rng(seed)
    names, counts = np.unique(pool.labels, return_counts=True)
    large = [name for name, count in zip(names, counts, strict=True) if count >= 22 and name not in CATCH_ALL]
    groups = rng.choice(large, 4, replace=False)
    rows = [
        rng.choice(np.flatnonzero(pool.labels == group), size, replace=False)
        for group, size in zip(groups, (9, 10, 18, 22), strict=True)
    ]
    rows.append(rng.choice(np.flatnonzero(~np.isin(pool.labels, groups)), 41, replace=False))
    mixed = rng.permutation(np.concatenate(rows))
    return mixed, np.isin(pool.labels[mixed], groups)


def review(
    hits: np.ndarray, labels: np.ndarray, terms: list[str], proposed: str | None, rng: np.random.Generator
) -> tuple[str | None, list[str]]:
    """Judge a card as a fallible person would: the label it stands for, and the terms worth keeping.

    `hits` is texts x terms over the texts that the reviewer knows; the learner never sees their labels.
    A term is good when it is seen at least three times and three quarters of those texts share a label.
    One good term in ten is missed and one bad term in twenty is let through.
    """
    names = np.unique(labels)
    counts = hits.T.astype(float) @ (labels[:, None] == names)
    seen = counts.sum(axis=1, keepdims=True)
    good = (seen >= 3) & (counts >= 0.75 * seen)
    if good.any():
        column = int((counts * good).sum(axis=0).argmax())
        label, fits = str(names[column]), good[:, column]
    else:
        label, fits = proposed, np.zeros(len(terms), bool)
    kept = [term for term, fit in zip(terms, fits, strict=True) if rng.random() < (0.9 if fit else 0.05)]
    return (label, kept) if kept and label is not None else (None, [])
