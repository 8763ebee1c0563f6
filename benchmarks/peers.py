"""Measure the peers that effort.py and themes.py compare with, and add them to peers.json.

    python peers.py effort|setfit|all_labels|themes SET ...

Needs sentence-transformers, setfit and umap-learn, so run it in an environment of its own.
"""

import functools
import json
import sys
import tempfile

import numpy as np
from datasets import Dataset
from sentence_transformers import SentenceTransformer
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from umap import UMAP

from recipes import SETFIT_STEPS, head, model_name, svm, svm_grams
from sets import CHECKPOINTS, PEER_LABELS, PEERS, Part, contest, load, split
from themes import CONTESTS, agreement

SIZES = [round(share * PEER_LABELS) for share in CHECKPOINTS]
SEEDS = 3


@functools.cache
def encoder(model: str) -> SentenceTransformer:
    return SentenceTransformer(model, device="cpu")


def encode(name: str, part: Part) -> np.ndarray:
    return encoder(model_name(name)).encode(part.texts, normalize_embeddings=True, show_progress_bar=False)


def score(test: Part, runs: list[np.ndarray]) -> dict:
    return {
        "accuracy": round(float(np.mean([run == test.labels for run in runs])), 4),
        "macro_f1": round(float(np.mean([f1_score(test.labels, run, average="macro") for run in runs])), 4),
    }


def shuffled(labels: np.ndarray, seed: int) -> list[int]:
    """A random order whose first ten rows hold at least two labels."""
    rng = np.random.default_rng(seed)
    while len(set(labels[(rows := rng.permutation(len(labels)))[:10]])) < 2:
        pass
    return list(rows)


def by_margin(model, vectors, labels: np.ndarray, seed: int) -> list[int]:
    """Rows picked ten at a time by the smallest margin, after twenty random ones."""
    rows = shuffled(labels, seed)[:20]
    while len(rows) < PEER_LABELS:
        model.fit(vectors[rows], labels[rows])
        scores = getattr(model, "predict_proba", model.decision_function)(vectors)
        margin = np.abs(scores) if scores.ndim == 1 else np.diff(np.sort(scores)[:, -2:])[:, 0]
        margin[rows] = np.inf
        rows += list(np.argsort(margin)[:10])
    return rows


def effort(name: str) -> dict[str, dict]:
    """Learning curves of three peers.

    `stock` has the settings of Label Studio's scikit-learn example, `svm` is König & Brill's active-learning
    baseline, and `encoder` is active learning on sentence embeddings.
    """
    pool, test, _ = split(load(name))
    grams = svm_grams(name, pool)
    stock = make_pipeline(TfidfVectorizer(ngram_range=(1, 3), token_pattern=r"\w+"), head())
    peers = {
        "stock": (stock, np.array(pool.texts, dtype=object), test.texts),
        "svm": (svm(), grams.transform(pool.texts), grams.transform(test.texts)),
        "encoder": (head(), encode(name, pool), encode(name, test)),
    }
    found = {}
    for peer, (model, inputs, test_inputs) in peers.items():
        orders = [
            shuffled(pool.labels, seed) if peer == "stock" else by_margin(model, inputs, pool.labels, seed)
            for seed in range(SEEDS)
        ]
        points = [
            score(test, [model.fit(inputs[rows[:n]], pool.labels[rows[:n]]).predict(test_inputs) for rows in orders])
            for n in SIZES
        ]
        found[peer] = points[-1] | {"curve": [point["accuracy"] for point in points]}
    return found


def setfit(name: str) -> dict[str, dict]:
    """SetFit fine-tuned for 250 steps on the rows that margin sampling picked; one seed."""
    pool, test, _ = split(load(name))
    some = pool.take(np.array(by_margin(head(), encode(name, pool), pool.labels, 0)))
    return {"setfit": fine_tuned(name, some, test)}


def all_labels(name: str) -> dict[str, dict]:
    """SetFit given the whole pool, for the same number of steps."""
    pool, test, _ = split(load(name))
    return {"setfit": fine_tuned(name, pool, test)}


def fine_tuned(name: str, some: Part, test: Part) -> dict:
    model = SetFitModel.from_pretrained(model_name(name), head_params={"C": 10})
    rows = Dataset.from_dict({"text": some.texts, "label": some.labels.tolist()})
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            output_dir=folder, num_iterations=5, max_steps=SETFIT_STEPS, save_strategy="no", report_to="none"
        )
        Trainer(model=model, args=settings, train_dataset=rows).train()
    return score(test, [np.asarray(model.predict(test.texts))])


def themes(name: str) -> dict[str, dict]:
    """k-means on TF-IDF, on embeddings, and on their UMAP (BERTopic's recipe for a known number of topics)."""
    pool, _, _ = split(load(name))
    vectors = encode(name, pool)
    spaces = {
        "tfidf": lambda rows: TfidfVectorizer(sublinear_tf=True, max_df=0.1).fit_transform(pool.take(rows).texts),
        "encoder": lambda rows: vectors[rows],
        "umap": lambda rows: UMAP(n_components=5, min_dist=0, metric="cosine", random_state=0).fit_transform(
            vectors[rows]
        ),
    }
    found = {}
    for peer, space in spaces.items():
        groups = KMeans(len(set(pool.labels)), n_init=10, random_state=0).fit_predict(space(np.arange(len(vectors))))
        small = []
        for seed in range(CONTESTS):
            rows, grouped = contest(pool, seed)
            five = KMeans(5, n_init=10, random_state=0).fit_predict(space(rows))
            small.append(agreement(pool.labels[rows][grouped], five[grouped]))
        found[peer] = {
            "whole": np.round(agreement(pool.labels, groups), 4).tolist(),
            "contest": np.mean(small, axis=0).round(4).tolist(),
        }
    return found


if __name__ == "__main__":
    measure = {"effort": effort, "setfit": setfit, "all_labels": all_labels, "themes": themes}[sys.argv[1]]
    for set_name in sys.argv[2:]:
        result = measure(set_name)
        table = json.loads(PEERS.read_text()) if PEERS.exists() else {}
        section = "effort" if measure is setfit else sys.argv[1]
        table.setdefault(section, {}).setdefault(set_name, {}).update(result)
        PEERS.write_text(json.dumps(table, indent=1) + "\n")
        print(set_name, result, flush=True)
