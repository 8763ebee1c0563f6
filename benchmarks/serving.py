"""Rulemill as a server, against a real Label Studio. From the repository's root:

PYTHONPATH=. python benchmarks/serving.py annotators|delay|large|workers [--tasks N] [--peer-python PYTHON]

annotators  at 10,000 tasks: label-to-model delay beside the stock backend's way, /predict beside
            sentence-transformers (run by --peer-python), and response times while 20 annotators submit
delay       label-to-model delay alone, half of --tasks labelled
large       time to the first cards, and memory, while --tasks are read and embedded; the workers are killed once
workers     embedding with one and with two one-core workers, on PostgreSQL and Redis
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from rulemill.core.text.encoder import encoder_name
from rulemill.jobs.installation import Installation
from rulemill.jobs.scheduler import Step
from rulemill.store.tables import Project
from serving_setup import Running, big_project, connected, label_studio, texts_and_labels, timed
from tests.support.installation import Installation as Commands
from tests.support.servers import Postgres, RedisServer, eventually
from tests.support.stores import task
from tests.support.studio import RealProject, choice, picked

ENCODER = encoder_name("auto", "en")
ANNOTATORS, SECONDS_PER_TEXT, LOAD_SECONDS = 20, 6, 60
PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer(sys.argv[1], device="cpu"), json.load(sys.stdin)
model.encode(texts[:64])
start = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - start)
"""


def wait_until_idle(running: Running, project: RealProject) -> None:
    def is_idle() -> bool:
        status = running.rulemill.status(project)
        return "embedded" not in status["encoder"] and status["open_cards"] and not status["activity"]

    eventually(is_idle, seconds=3600, every=3)


def label_to_model(running: Running, project: RealProject, rows: list[tuple[str, str]]) -> float:
    """Median seconds from Label Studio's answer to a Submit until /setup names a model with that label."""
    store, delays, submits = Installation(running.rulemill.config()).store, [], []
    with httpx.Client(base_url=running.rulemill.url) as web:
        for row in range(len(rows) - 9, len(rows)):
            labelled = store.models.all(project.id)[0].labelled
            submits.append(timed(partial(project.annotate, project.first_task + row, choice("label", rows[row][1]))))
            start = time.perf_counter()
            while (model := store.models.all(project.id)[0]).labelled == labelled:
                time.sleep(0.02)
            assert web.post("/setup", json={"project": str(project.id)}).json()["model_version"] == model.version
            delays.append(time.perf_counter() - start)
            time.sleep(SECONDS_PER_TEXT)
    print(f"label to model, {len(rows):,} tasks: median {np.median(delays):.2f} s, worst {max(delays):.2f} s")
    print(f"Submit in Label Studio: median {np.median(submits):.2f} s")
    return float(np.median(delays))


def stock_way(project: RealProject) -> None:
    """Download every labelled task, then refit with the settings of Label Studio's scikit-learn example."""
    tasks = project.call("GET", f"/api/projects/{project.id}/export", exportType="JSON")
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 3), token_pattern=r"\w+"), LogisticRegression(C=10))
    model.fit([each["data"]["text"] for each in tasks], [picked(each["annotations"][0])[0] for each in tasks])


def predict_speed(running: Running, project: RealProject, rows: list[tuple[str, str]], peer_python: str) -> None:
    known = [{"id": project.first_task + row, "data": {"text": rows[row][0]}} for row in range(6000, 7000)]
    new = [{"data": {"text": text}} for text, _ in texts_and_labels(7000, seed=1)[6000:]]
    for name, tasks in (("known", known), ("new", new)):
        body = {"project": str(project.id), "label_config": project.config(), "tasks": tasks}
        with httpx.Client(base_url=running.rulemill.url, timeout=100) as web:
            ours = np.median([timed(lambda: web.post("/predict", json=body).raise_for_status()) for _ in range(3)])  # noqa: B023
        texts = json.dumps([each["data"]["text"] for each in tasks])
        theirs = float(
            subprocess.run(
                [peer_python, "-c", PEER, ENCODER], input=texts, capture_output=True, text=True, check=True
            ).stdout
        )
        print(f"/predict, 1,000 {name} texts: {ours:.2f} s; sentence-transformers {theirs:.2f} s: {theirs / ours:.1f}x")


def under_load(running: Running, project: RealProject, rows: list[tuple[str, str]]) -> None:
    stop_at, submitted = time.monotonic() + LOAD_SECONDS, []

    def annotator(number: int) -> None:
        chance = random.Random(number)
        for row in range(len(rows) // 2 + number, len(rows), ANNOTATORS):
            time.sleep(chance.uniform(0, 2 * SECONDS_PER_TEXT))
            if time.monotonic() > stop_at:
                return
            project.call("GET", f"/api/tasks/{project.first_task + row}/")
            submitted.append(project.annotate(project.first_task + row, choice("label", rows[row][1])))

    store = Installation(running.rulemill.config()).store
    one_task = [{"id": project.first_task + 9000, "data": {"text": rows[9000][0]}}]
    calls = {
        "/health": None,
        "/setup": {"project": str(project.id)},
        "/webhook": {"action": "ANNOTATION_CREATED", "project": {"id": project.id}},
        "/predict": {"project": str(project.id), "label_config": project.config(), "tasks": one_task},
    }
    first_model, seconds = store.models.all(project.id)[0].number, defaultdict(list)
    threads = [threading.Thread(target=annotator, args=(number,)) for number in range(ANNOTATORS)]
    for thread in threads:
        thread.start()
    # Label Studio opens a connection for each call.
    with httpx.Client(
        base_url=running.rulemill.url, auth=("rulemill", store.secret), headers={"Connection": "close"}
    ) as web:
        while time.monotonic() < stop_at:
            for path, body in calls.items():
                response = web.request("POST" if body else "GET", path, json=body).raise_for_status()
                seconds[path].append(response.elapsed.total_seconds())
            time.sleep(0.1)
    for thread in threads:
        thread.join()
    models = store.models.all(project.id)[0].number - first_model
    print(f"{len(submitted)} labels and {models} new models in {LOAD_SECONDS} s")
    for path, times in seconds.items():
        median, p99 = 1e3 * np.quantile(times, [0.5, 0.99])
        print(f"{path:9} {len(times)} calls: median {median:.0f} ms, p99 {p99:.0f} ms")


def large(running: Running, project: RealProject, rows: list[tuple[str, str]]) -> None:
    start, seen, peaks = time.monotonic(), set(), []
    while "all embedded" not in seen:
        status = running.rulemill.status(project)
        reached = {"a model": status["version"], "cards": status["open_cards"]}
        reached |= {"half read": status["tasks"] >= len(rows) / 2, "all read": status["tasks"] == len(rows)}
        reached["all embedded"] = reached["all read"] and "embedded" not in status["encoder"]
        for name in [name for name, holds in reached.items() if holds and name not in seen]:
            seen.add(name)
            progress = f"{status['tasks']:,} tasks read; {status['encoder']}"
            print(f"{name} after {time.monotonic() - start:.0f} s; {progress}", flush=True)
            if name == "half read":
                peaks.append(running.workers_peak_gb())
                running.kill_workers()
            elif name == "all read":
                label_to_model(running, project, rows)
        time.sleep(5 if len(seen) < 2 else 30)
    store = Installation(running.rulemill.config()).store
    predictions = project.settings()["total_predictions_number"]
    print(f"peak of a worker {max(*peaks, running.workers_peak_gb()):.2f} GB; errors {status['errors']}")
    print(f"{len(store.models.all(project.id))} stored models, {predictions:,} predictions")


def embedding_rate(cores: list[int], folder: Path, postgres: Postgres, count: int) -> float:
    with RedisServer(folder) as redis:
        commands = Commands(folder, RULEMILL_REDIS_URL=redis.url, RULEMILL_DATABASE_URL=postgres.new_database())
        site = Installation(commands.config())
        site.store.projects.add(
            project := Project(id=1, uid="1.1", backend_title="Rulemill", encoder=ENCODER, encoder_ready=True)
        )
        texts = {(number, "text"): text for number, (text, _) in enumerate(texts_and_labels(count))}
        site.store.mirror.save(1, [task(project, number) for number in range(count)], texts)
        workers = [commands.start("worker", OMP_NUM_THREADS="1") for _ in cores]
        try:
            for worker, core in zip(workers, cores, strict=True):
                os.sched_setaffinity(worker.pid, {core})
            eventually(lambda: len(site.scheduler.live_workers() or ()) == len(cores))
            site.scheduler.request(Step.EMBED, 1)
            # From when every worker has loaded the encoder.
            eventually(lambda: site.store.texts.count(1, ENCODER) > 1000, every=0.2)
            left = site.store.texts.count(1, "")
            return left / timed(lambda: eventually(lambda: not site.store.texts.count(1, ""), seconds=600, every=0.2))
        finally:
            for worker in workers:
                worker.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["annotators", "delay", "large", "workers"])
    parser.add_argument("--tasks", type=int, default=10_000)
    parser.add_argument("--labelled", type=int, default=1000, help="for large; in the others, half of the tasks are")
    parser.add_argument("--encoder", default="auto", help='"none" spares embedding a large project')
    parser.add_argument("--peer-python", help="an interpreter that has sentence-transformers")
    parser.add_argument(
        "--studio-data", type=Path, help="a folder for Label Studio to keep, which spares its first start"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.what == "workers":
            with Postgres() as postgres:
                cores = sorted(os.sched_getaffinity(0))
                one, two = (embedding_rate(cores[:count], Path(scratch), postgres, args.tasks) for count in (1, 2))
            print(f"one worker {one:.0f} texts/s, two workers {two:.0f}: {two / one:.2f}x")
            return
        with label_studio(args.studio_data or Path(scratch)) as studio:
            rows = texts_and_labels(args.tasks)
            project = big_project(studio, rows, args.labelled if args.what == "large" else args.tasks // 2)
            with connected(project, args.encoder) as running:
                if args.what == "large":
                    large(running, project, rows)
                    return
                wait_until_idle(running, project)
                ours = label_to_model(running, project, rows)
                print(f"peak of a worker {running.workers_peak_gb():.2f} GB", flush=True)
                if args.what == "annotators":
                    wait_until_idle(running, project)
                    stock = timed(lambda: stock_way(project))
                    print(f"the stock way: {stock:.1f} s: {stock / ours:.1f}x")
                    if args.peer_python:
                        predict_speed(running, project, rows, args.peer_python)
                    under_load(running, project, rows)


if __name__ == "__main__":
    main()
