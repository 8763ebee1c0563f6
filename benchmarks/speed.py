"""The encoder beside sentence-transformers, and a refit beside SetFit's training, in CPU seconds.

    python speed.py PEER_PYTHON

PEER_PYTHON is the interpreter of the environment that peers.py runs in.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np

from rulemill import Learner
from rulemill.core.text.encoder import ENGLISH, MULTILINGUAL, load_encoder, meaning
from sets import PEER_LABELS, Part, load, split

TEXTS = 160


def encoders(jobs: list[tuple[str, list[str]]], peer_results: list) -> None:
    for (name, texts), (peer_seconds, peer_vectors) in zip(jobs, peer_results, strict=True):
        encoder = load_encoder(name)
        start = time.process_time()
        vectors = meaning(encoder.encode(texts))
        seconds = time.process_time() - start
        print(
            f"{name}: {TEXTS / seconds:.0f} texts/s against {TEXTS / peer_seconds:.0f}, {peer_seconds / seconds:.1f}x;",
            f"mean cosine {(vectors * peer_vectors).sum(axis=1).mean():.3f}",
        )


def refit(pool: Part, setfit_seconds: float) -> None:
    learner, seconds = Learner(pool.texts, sorted(set(pool.labels)), random_state=0), []
    for count in range(PEER_LABELS - 4, PEER_LABELS + 1):
        learner.update({row: [str(pool.labels[row])] for row in range(count)}, [])
        start = time.process_time()
        learner.classifier()
        seconds.append(time.process_time() - start)
    ours = np.median(seconds)
    print(f"A fresh fit takes {ours:.2f} s, SetFit {setfit_seconds:.0f} s, {setfit_seconds / ours:.0f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python")
    command = [parser.parse_args().peer_python, Path(__file__).with_name("speed_peer.py")]
    jobs = [(ENGLISH, load("mr").texts[:TEXTS]), (MULTILINGUAL, load("de_10kgnad_leads").texts[:TEXTS])]
    pool = split(load("trec"))[0]
    rows = {"text": pool.texts[:PEER_LABELS], "label": pool.labels[:PEER_LABELS].tolist()}
    printed = subprocess.check_output(command, input=json.dumps({"encode": jobs, "train": rows}), text=True)
    peer = json.loads(printed.splitlines()[-1])
    encoders(jobs, peer["encode"])
    refit(pool, peer["train"])


if __name__ == "__main__":
    main()
