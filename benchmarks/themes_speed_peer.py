"""The time that sentence-transformers, UMAP and k-means take on a whole set, to set beside themes_speed.py.

    python benchmarks/themes_speed_peer.py [SET]

Needs sentence-transformers and umap-learn, so run it in an environment of its own.
"""

import sys
import time

import numpy as np
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from umap import UMAP

from recipes import model_name
from sets import load


def main(name: str = "stackoverflow") -> None:
    whole, model = load(name), SentenceTransformer(model_name(name), device="cpu")
    settings = {"n_components": 5, "min_dist": 0, "metric": "cosine"}
    # Compiling is not timed. UMAP takes another path above 4,096 rows, so the trial must be as large.
    UMAP(n_epochs=11, **settings).fit(np.random.default_rng(0).random((4100, 8), np.float32))
    start = time.process_time()
    vectors = model.encode(whole.texts, normalize_embeddings=True)
    encoded = time.process_time()
    KMeans(len(set(whole.labels)), n_init=10).fit(UMAP(**settings).fit_transform(vectors))
    print(f"{len(vectors)} texts: {time.process_time() - start:.1f} CPU s, of which encoding {encoded - start:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
