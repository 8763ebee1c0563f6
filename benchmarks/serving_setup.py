"""A real Label Studio with a project of any size, and Rulemill beside it, for serving.py."""

import json
import os
import signal
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np

from rulemill.studio import local
from rulemill.studio.new_project import config_for
from sets import load
from tests.support.installation import Installation
from tests.support.studio import RealProject, RealStudio, choice


def texts_and_labels(count: int, seed: int = 0) -> list[tuple[str, str]]:
    """Stack Overflow titles. Past the set's size, each gets a word of another, so that few repeat."""
    data, rng = load("stackoverflow"), np.random.default_rng(seed)
    size = len(data.texts)
    extra = [rng.choice(data.texts[other].split()) for other in rng.integers(size, size=count)]
    return [
        (data.texts[row % size] + (f" {extra[row]}" if row >= size or seed else ""), str(data.labels[row % size]))
        for row in range(count)
    ]


@contextmanager
def label_studio(folder: Path) -> Iterator[RealStudio]:
    with local.running(folder, local.free_port()) as url:
        yield RealStudio(url, folder)


def big_project(studio: RealStudio, rows: list[tuple[str, str]], labelled: int) -> RealProject:
    """The first task goes through the API. The others are copies of its rows, as importing them takes many minutes."""
    first = {"data": {"text": rows[0][0]}, "annotations": [{"result": [choice("label", rows[0][1])]}]}
    project = studio.project(config_for("topics", [[label] for _, label in rows]), [first])
    with closing(sqlite3.connect(studio.data / "label_studio.sqlite3", timeout=60)) as database, database:
        database.row_factory = sqlite3.Row
        task, annotation = (
            dict(database.execute(f"SELECT * FROM {table} WHERE project_id = ?", [project.id]).fetchone())
            for table in ("task", "task_completion")
        )

        def insert(table: str, template: dict, changes: Iterator[dict]) -> None:
            statement = f"INSERT INTO {table} VALUES ({', '.join(':' + column for column in template)})"
            database.executemany(statement, (template | each for each in changes))

        tasks = (
            {"id": task["id"] + row, "inner_id": row + 1, "data": json.dumps({"text": rows[row][0]})}
            | {"is_labeled": row < labelled, "total_annotations": int(row < labelled)}
            for row in range(1, len(rows))
        )
        annotations = (
            {"id": None, "task_id": task["id"] + row, "unique_id": uuid4().hex}
            | {"result": json.dumps([choice("label", rows[row][1])])}
            for row in range(1, labelled)
        )
        insert("task", task, tasks)
        insert("task_completion", annotation, annotations)
    project.first_task = task["id"]
    return project


@dataclass
class Running:
    rulemill: Installation
    server_id: int

    def workers(self) -> list[int]:
        """Linux only. A worker that was restarted is the child of another thread."""
        listed = " ".join(each.read_text() for each in Path(f"/proc/{self.server_id}/task").glob("*/children"))
        return [int(each) for each in listed.split() if "jobs.worker" in Path(f"/proc/{each}/cmdline").read_text()]

    def workers_peak_gb(self) -> float:
        lines = [line for each in self.workers() for line in Path(f"/proc/{each}/status").read_text().splitlines()]
        return max(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1e6

    def kill_workers(self) -> None:
        for worker in self.workers():
            os.kill(worker, signal.SIGKILL)


@contextmanager
def connected(project: RealProject, encoder: str) -> Iterator[Running]:
    with tempfile.TemporaryDirectory() as home:
        rulemill = Installation(Path(home), project.studio)
        with rulemill.serving() as server:
            backend = {"project": project.id, "url": rulemill.url, "title": "Rulemill"}
            project.call("POST", "/api/ml/", backend | {"extra_params": {"encoder": encoder}})
            rulemill.run("connect", project.id)
            yield Running(rulemill, server.pid)


def timed(action) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
