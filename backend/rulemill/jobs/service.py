"""Answers Label Studio's calls, whichever server carries them. Only `predict` does real work."""

import threading
import time
from collections import deque
from contextlib import suppress

import structlog
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from rulemill.config import Config
from rulemill.core.errors import InputError
from rulemill.jobs.lease import describe
from rulemill.jobs.scheduler import Reason, Scheduler, Step, connect
from rulemill.jobs.serving import LOADED_PROJECTS, Predictor, Served, Texts, predictions
from rulemill.store.store import Store
from rulemill.store.tables import Project
from rulemill.store.texts import StoredText
from rulemill.studio.annotations import Json
from rulemill.studio.predictions import UNTRAINED, as_first_shown
from rulemill.studio.protocol import (
    LABEL_EVENTS,
    MAX_CHARACTERS,
    START_TRAINING,
    PredictRequest,
    ProjectRequest,
    SetupRequest,
    read_settings,
)
from rulemill.studio.schema import Schema, read_schema

_WIRINGS_PER_MINUTE = 60
_REDIS_SECONDS = 0.4  # Label Studio gives a webhook one second, and there may be two tries.
_PING_SECONDS = 0.5  # It gives /setup three, and a new connection to the database may take two.

log = structlog.get_logger(__name__)


class Service:
    """While the database is down or hangs, it goes on with the projects and models that it last saw."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.store, self.scheduler = Store(config, _PING_SECONDS), Scheduler(connect(config, timeout=_REDIS_SECONDS))
        self._predictor = Predictor(self.store)
        self._last_seen: dict[int, Project] = {}
        self._wirings: deque[float] = deque([0.0], maxlen=_WIRINGS_PER_MINUTE)

    def setup(self, request: SetupRequest) -> str:
        """The model version. A project that is new to us, or has new settings, gets wired in the background."""
        settings = read_settings(request.extra_params).model_dump(mode="json", exclude_defaults=True)
        try:
            project = self._project(request)
            model = project and self.store.models.served(project)
        except SQLAlchemyError:
            return self._last_served(request)[1].version
        if not project or project.backend_title is None or project.settings != settings:
            self._wire(request.project_id)
        return model.version if model else UNTRAINED

    def predict(self, request: PredictRequest) -> list[Json]:
        has_store = True
        try:
            project = self._project(request)
            served = (project and self._predictor.served(project)) or Served(UNTRAINED, {})
        except SQLAlchemyError:
            (project, served), has_store = self._last_served(request), False
        project = project or Project(id=request.project_id, uid=request.project)
        # The request's config is newer than ours, so a label that was just removed is not predicted.
        schema = read_schema(request.label_config or project.label_config)
        task_ids = [-1 - place if task.id is None else task.id for place, task in enumerate(request.tasks)]
        mirrored: Texts = {}
        if has_store:
            with suppress(SQLAlchemyError):
                mirrored = self._predictor.stored_texts(project, schema, task_ids)
        made = predictions(project, served, schema, _texts(request, schema, task_ids, mirrored), task_ids)
        return [as_first_shown(task, served.version) or each for task, each in zip(request.tasks, made, strict=True)]

    def notify(self, project: Project | None, studio_id: int, action: str) -> None:
        """A webhook about `project` or its review project."""
        if project is None:
            if action == START_TRAINING:
                self._wire(studio_id)
        elif action == START_TRAINING:
            self._request(Step.LEARN, project.id, Reason.AFRESH)
        else:
            only_labels = project.id == studio_id and action in LABEL_EVENTS
            self._request(Step.LEARN, project.id, Reason.LABELS if only_labels else Reason.ANYTHING)

    def keep_warm(self, stopping: threading.Event) -> None:
        """Load each new version, with its kernels and encoder, before an annotator has to wait for that."""
        warmed: dict[int, str] = {}
        while True:
            try:
                for project in self.store.projects.all()[-LOADED_PROJECTS:]:
                    self._last_seen[project.id] = project
                    if (served := self._predictor.served(project)) and warmed.get(project.id) != served.version:
                        warmed[project.id] = served.version
                        for answerer in served.answerers.values():
                            answerer.explain([StoredText(0, "", "a first text", "", None)], spans=True)
            except Exception as error:
                log.warning("cannot load models", error=describe(error))
            if stopping.wait(2):
                return

    def _project(self, request: ProjectRequest) -> Project | None:
        project = self.store.projects.find(request.project_id)
        if project and request.is_about(project.uid):
            self._last_seen[project.id] = project
            return project
        return None

    def _last_served(self, request: ProjectRequest) -> tuple[Project | None, Served]:
        project = self._last_seen.get(request.project_id)
        served = self._predictor.last_loaded(project) if project and request.is_about(project.uid) else None
        return project, served or Served(UNTRAINED, {})

    def _wire(self, project_id: int) -> None:
        # Wiring makes Label Studio call /setup again, which must not go round for ever.
        if len(self._wirings) < _WIRINGS_PER_MINUTE or time.time() - self._wirings[0] > 60:
            self._wirings.append(time.time())
            self._request(Step.WIRE, project_id, Reason.ANYTHING)

    def _request(self, step: Step, project_id: int, reason: Reason) -> None:
        try:
            self.scheduler.request(step, project_id, reason)
        except RedisError as error:
            log.warning("no Redis; the timer will catch up", project=project_id, error=describe(error))


def _texts(request: PredictRequest, schema: Schema, task_ids: list[int], mirrored: Texts) -> Texts:
    """The request's texts. The mirror lends its embeddings, and the content of files."""
    texts: dict[str, dict[int, StoredText]] = {}
    # A config can make far more text of a request than its body holds.
    characters = len(task_ids) * sum(len(field.template) for source in schema.sources for field in source.fields)
    for source in schema.sources:
        found = texts[source.name] = {}
        for task_id, task in zip(task_ids, request.tasks, strict=True):
            stored, text = mirrored.get(source.name, {}).get(task_id), source.read(task.data)
            if (characters := characters + len(text)) > MAX_CHARACTERS:
                raise InputError(f"The tasks' texts have over {MAX_CHARACTERS:,} characters. Send fewer at a time.")
            if stored and (stored.text == text or source.needs_fetching):
                found[task_id] = stored
            elif text:
                found[task_id] = StoredText(task_id, source.name, text, "", None)
    return texts
