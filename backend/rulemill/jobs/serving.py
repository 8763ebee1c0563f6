"""Predicts with the stored model versions, which stay loaded until they are superseded."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemill.core.classify.hybrid import HybridClassifier
from rulemill.core.explanation import Explanation
from rulemill.core.state import unpack
from rulemill.core.text.encoder import load_encoder
from rulemill.jobs.blind import draw
from rulemill.store.store import Store
from rulemill.store.tables import Project
from rulemill.store.texts import StoredText
from rulemill.studio.annotations import Json
from rulemill.studio.predictions import prediction
from rulemill.studio.schema import Schema, read_schema

LOADED_PROJECTS = 32


@dataclass(frozen=True)
class Answerer:
    """One question's classifier, which knows labels by name, and the keys under which Label Studio stores them."""

    classifier: HybridClassifier
    keys: Mapping[str, str]

    def explain(self, stored: Sequence[StoredText], *, spans: bool = False) -> list[Explanation]:
        if not stored:
            return []
        explained = self.classifier.explain([each.text for each in stored], self._embeddings(stored), spans=spans)
        return [replace(each, labels=tuple(self.keys[name] for name in each.labels)) for each in explained]

    def _embeddings(self, stored: Sequence[StoredText]) -> np.ndarray | None:
        if not (encoder := self.classifier.encoder_):
            return None
        vectors = [each.embedding(encoder) for each in stored]
        lacking = [each.text for each, vector in zip(stored, vectors, strict=True) if vector is None]
        fresh = iter(load_encoder(encoder).encode(lacking).astype(np.float16) if lacking else ())
        return np.stack([next(fresh) if vector is None else vector for vector in vectors])


@dataclass(frozen=True)
class Served:
    version: str
    answerers: Mapping[str, Answerer]


Texts = Mapping[str, Mapping[int, StoredText]]
"""By source, then by task."""


class Predictor:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[str, Served] = {}
        self._loading = threading.Lock()

    def served(self, project: Project) -> Served | None:
        """The current version, loaded if need be."""
        model = self._store.models.served(project)
        with self._loading:
            loaded = self._loaded.get(project.uid)
            if model is None or (loaded and loaded.version == model.version):
                return loaded if model else None
            if (state := self._store.models.state(model)) is None:
                return loaded  # Superseded and deleted this instant.
            answerers = {
                name: Answerer(HybridClassifier.from_state(each["classifier"]), each["keys"])
                for name, each in unpack(state)["questions"].items()
            }
            others = [(uid, each) for uid, each in self._loaded.items() if uid != project.uid][1 - LOADED_PROJECTS :]
            self._loaded = dict([*others, (project.uid, Served(model.version, answerers))])
            return self._loaded[project.uid]

    def last_loaded(self, project: Project) -> Served | None:
        return self._loaded.get(project.uid)

    def stored_texts(self, project: Project, schema: Schema, task_ids: Sequence[int]) -> Texts:
        return {source.name: self._store.texts.by_task(project.id, source.name, task_ids) for source in schema.sources}

    def explain_tasks(self, project: Project, served: Served, task_ids: Sequence[int]) -> list[dict[str, Explanation]]:
        schema = read_schema(project.label_config)
        explained = explain(served, schema, self.stored_texts(project, schema, task_ids))
        return [explained.get(task_id, {}) for task_id in task_ids]


def explain(served: Served, schema: Schema, texts: Texts, *, spans: bool = False) -> dict[int, dict[str, Explanation]]:
    """By task, then by question."""
    explained: dict[int, dict[str, Explanation]] = {}
    for question in schema.questions:
        if answerer := served.answerers.get(question.name):
            stored = texts[question.source.name]
            answers = answerer.explain(list(stored.values()), spans=spans and bool(question.why_control))
            for task_id, explanation in zip(stored, answers, strict=True):
                explained.setdefault(task_id, {})[question.name] = explanation
    return explained


def predictions(project: Project, served: Served, schema: Schema, texts: Texts, task_ids: Sequence[int]) -> list[Json]:
    """One for each task, in order. It is empty for the blind sample, and where there is nothing to go on."""
    explained = explain(served, schema, texts, spans=True)
    return [
        prediction(
            schema,
            served.version,
            explained.get(task_id, {}) if task_id < 0 or draw(project, task_id) >= project.blind_share else {},
            {source: stored[task_id].text for source, stored in texts.items() if task_id in stored},
        )
        for task_id in task_ids
    ]
