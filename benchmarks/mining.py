"""Pattern mining from raw texts, against the sequence miners on PyPI (effspm, in C++, and prefixspan).

    python benchmarks/mining.py [SET ...]

The jobs are close, not equal. The peers are handed a threshold (the frequency of the 300th pattern, from
peers.json) and list all frequent subsequences; they neither count labels nor tell a gap from a phrase, and
effspm cannot limit the length. A peer that needs over 30 s counts as 30 s. Times are CPU seconds after a
warm-up, so threads and child processes earn nothing here.
"""

import json
import multiprocessing
import re
import resource
import sys
import time

import effspm
import numpy as np
from prefixspan import PrefixSpan

import rulemill
from sets import PEERS, load

LIMIT = 30.0


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def peer_seconds(peer: str, texts: list[str], support: int) -> float:
    start, ids = time.process_time(), {}
    rows = [[ids.setdefault(word, len(ids) + 1) for word in re.findall(r"[\w']+", text.lower())] for text in texts]
    rows = [row for row in rows if row]
    if peer == "effspm":
        effspm.PrefixProjection(rows, minsup=support / len(rows))
    else:
        search = PrefixSpan(rows)
        search.maxlen = 6
        search.frequent(support)
    return time.process_time() - start


def bounded(peer: str, texts: list[str], support: int) -> float:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(peer_seconds, (peer, texts, support)).get(LIMIT)
        except multiprocessing.TimeoutError:
            return LIMIT


def main() -> None:
    thresholds, ratios = json.loads(PEERS.read_text())["mining"], []
    for name in sys.argv[1:] or thresholds:
        data = load(name)
        miner = rulemill.PatternMiner(k=300, alpha=0.95, max_gaps=2, max_words=6, language="en")
        miner.fit(data.texts[:200], data.labels[:200])
        start = cpu_seconds()
        patterns = miner.fit(data.texts, data.labels).patterns_
        ours = cpu_seconds() - start
        support = thresholds[name]
        peers = {peer: bounded(peer, data.texts, support) for peer in ("effspm", "prefixspan")}
        ratios.append(min(peers.values()) / ours)
        times = "  ".join(f"{peer} {seconds:.2f} s" for peer, seconds in peers.items())
        found = f"{len(patterns)} patterns, frequency >= {patterns[-1].freq}"
        print(f"{name:16} {found}: {ours:.2f} s  {times}  {ratios[-1]:.1f}x", flush=True)
    mean = np.exp(np.log(ratios).mean())
    print(f"speed: {mean:.1f}x the faster peer (geometric mean), worst set {min(ratios):.1f}x")


if __name__ == "__main__":
    main()
