"""How fast are themes found, and how close does the Hebbian network come to exact PCA?

    python benchmarks/themes_speed.py time [SET]
    python benchmarks/themes_speed.py variance [SET ...]

time:     a whole set from raw text to themes and keywords; taking in its last 1%; and, without encoding, a tenth of
          it against all of it. Imports and loading the model are left out, as in themes_speed_peer.py.
variance: the variance that the components capture on a set's pool, as a share of what exact PCA's do.
"""

import argparse
import resource
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.linalg import eigvalsh

from rulemill import HebbianClusterer
from rulemill.core.text.encoder import load_encoder
from sets import load, split

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def measure_time(name: str) -> None:
    whole = load(name)
    texts, count = whole.texts, len(set(whole.labels))
    trial = HebbianClusterer(count).fit(texts[:200])
    encoding, rows = timed(lambda: load_encoder(str(trial.encoder_)).encode(texts))

    def fit(size: int) -> HebbianClusterer:
        clusterer = HebbianClusterer(count, random_state=0).fit(texts[:size], embeddings=rows[:size])
        assert clusterer.keywords_
        return clusterer

    tenth, _ = timed(lambda: fit(len(texts) // 10))
    clustering, _ = timed(lambda: fit(len(texts)))
    most = len(texts) * 99 // 100
    earlier = fit(most)
    more, _ = timed(lambda: earlier.partial_fit(texts[most:]).keywords_)
    print(f"{len(texts)} texts: {encoding + clustering:.1f} CPU s, of which encoding {encoding:.1f}")
    print(f"the last 1%, from raw text: {more:.1f} CPU s, {(encoding + clustering) / more:.0f}x as fast")
    print(f"without encoding: {clustering:.1f} CPU s, and {tenth:.1f} for a tenth of the texts")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def captured(clusterer: HebbianClusterer) -> float:
    model = clusterer.model_
    inputs = model.features.inputs(model.pool)
    gram = inputs.dense @ inputs.dense.T + (inputs.sparse @ inputs.sparse.T).toarray()
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    # The paper's recipe uses only the first of its neurons.
    scores = model.scores[:, : clusterer.n_clusters] if model.paper else model.scores
    return float((scores**2).sum() / eigvalsh(gram)[-scores.shape[1] :].sum())


def measure_variance(name: str) -> None:
    texts = split(load(name))[0].texts
    cells = []
    for recipe in ("paper", "default"):
        cells.append(captured(HebbianClusterer(5, recipe=recipe, random_state=0).fit(texts)))
        online = HebbianClusterer(5, recipe=recipe, random_state=0)
        for batch in np.array_split(np.array(texts, object), 5):
            online.partial_fit(batch)
        cells.append(captured(online))
    print("", name, *(f"{cell:.2%}" for cell in cells), "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["time", "variance"])
    parser.add_argument("sets", nargs="*", default=["stackoverflow"])
    arguments = parser.parse_args()
    if arguments.what == "variance":
        print("| Set | Paper's recipe | in five batches | Default | in five batches |")
    for name in arguments.sets:
        (measure_time if arguments.what == "time" else measure_variance)(name)


if __name__ == "__main__":
    main()
