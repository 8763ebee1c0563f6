"""The encoder beside sentence-transformers, and a refit beside SetFit's training, in CPU seconds.

    python speed.py PEER_PYTHON

PEER_PYTHON is the interpreter of the environment that peers.py runs in.
"""

import argparse
import json
import subprocess
import time

import numpy as np

from rulemill import Learner
from rulemill.core.text.encoder import ENGLISH, MULTILINGUAL, load_encoder, meaning
from sets import PEER_LABELS, PEERS, load, split

TEXTS = 300
PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer

found = []
for name, texts in json.load(sys.stdin):
    model = SentenceTransformer(name, device="cpu")
    model.encode(texts[:8])
    start = time.process_time()
    vectors = model.encode(texts, normalize_embeddings=True, prompt="query: " if "e5-" in name else None)
    found.append((time.process_time() - start, vectors.tolist()))
json.dump(found, sys.stdout)
"""


def encoders(peer_python: str) -> None:
    jobs = [(ENGLISH, load("mr").texts[:TEXTS]), (MULTILINGUAL, load("de_10kgnad_leads").texts[:TEXTS])]
    answer = subprocess.check_output([peer_python, "-c", PEER], input=json.dumps(jobs), text=True)
    for (name, texts), (peer_seconds, peer_vectors) in zip(jobs, json.loads(answer), strict=True):
        encoder = load_encoder(name)
        start = time.process_time()
        vectors = meaning(encoder.encode(texts))
        seconds = time.process_time() - start
        print(
            f"{name}: {TEXTS / seconds:.0f} texts/s against {TEXTS / peer_seconds:.0f}, {peer_seconds / seconds:.1f}x;",
            f"mean cosine {(vectors * peer_vectors).sum(axis=1).mean():.3f}",
        )


def refit(name: str, setfit_seconds: float) -> None:
    pool = split(load(name))[0]
    learner, seconds = Learner(pool.texts, sorted(set(pool.labels)), random_state=0), []
    for count in range(PEER_LABELS - 4, PEER_LABELS + 1):
        learner.update({row: [str(pool.labels[row])] for row in range(count)}, [])
        start = time.process_time()
        learner.classifier()
        seconds.append(time.process_time() - start)
    ours = np.median(seconds)
    print(f"{name}: a fresh fit takes {ours:.2f} s, SetFit {setfit_seconds} s, {setfit_seconds / ours:.0f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python")
    encoders(parser.parse_args().peer_python)
    for set_name, peers in json.loads(PEERS.read_text())["all_labels"].items():
        refit(set_name, peers["setfit"]["cpu_seconds"])
