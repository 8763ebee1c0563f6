"""Connects a project, keeps its wiring in repair, and lets go of it when it is deleted."""

import time
from contextlib import suppress

from redis import RedisError

from rulemill.core.errors import InputError
from rulemill.jobs.installation import Installation
from rulemill.jobs.lease import Lease
from rulemill.jobs.scheduler import Step
from rulemill.store.tables import Project
from rulemill.studio import wiring
from rulemill.studio.api import ProjectInfo
from rulemill.studio.client import NotFoundError
from rulemill.studio.predictions import UNTRAINED
from rulemill.studio.protocol import read_settings
from rulemill.studio.review import Review
from rulemill.studio.schema import read_schema


def connect_project(site: Installation, project_id: int, backend_url: str | None, first_url: str) -> Project:
    """What `rulemill connect` does. Registering makes Label Studio call /setup, which books `wire`; hence the lease."""
    studio = site.studio
    lease = Lease(site.store.runs, project_id, Step.WIRE)
    while not lease.acquire():
        time.sleep(0.2)
    with lease:
        info = studio.project(project_id)
        if not (schema := read_schema(info.label_config)).questions:
            raise InputError(" ".join(schema.problems))
        if (owner := site.store.projects.owning(project_id)) and owner.id != project_id:
            raise InputError(f"Project {project_id} holds the cards of project {owner.id}. Connect that one.")
        known = wiring.find_backend(studio, project_id, backend_url or first_url)
        if wiring.has_other_backends(studio, project_id, known):
            raise InputError(
                "The project has another model, and Label Studio asks only one. Remove it under Settings > Model."
            )
        url = backend_url or (known.url.rstrip("/") if known else first_url)
        backend = wiring.register_backend(studio, project_id, url, site.store.secret, known)
        if (info.model_version, info.shows_predictions) != (backend.title, True):
            studio.update_project(project_id, show_collab_predictions=True, model_version=backend.title)
        project = _complete(site, _row_for(site, info), info, backend)
        if known and known.webhook_url != backend.webhook_url:
            for hooked in filter(None, (project.id, project.review_id)):
                wiring.remove_webhook(studio, hooked, known.webhook_url)
    # Without Redis here, the workers' timer starts the training.
    with suppress(RedisError):
        site.scheduler.request(Step.LEARN, project_id)
    return project


def wire(site: Installation, project_id: int) -> None:
    """The step: completes a backend that was added by hand, and repairs what was deleted since."""
    try:
        info = site.studio.project(project_id)
    except NotFoundError:
        if gone := site.store.projects.find(project_id):
            _forget(site, gone)
        return
    known = _known(site, info)
    backend = wiring.find_backend(site.studio, project_id)
    if backend is None or _is_another_installation(site, project_id, backend):
        if known:
            site.store.projects.update(known, backend_title=None, wired_at=time.time())
        return
    project = _row_for(site, info)
    if backend.is_up and not backend.has_password:
        wiring.register_backend(site.studio, project_id, backend.url.rstrip("/"), site.store.secret, backend)
    _complete(site, project, info, backend)
    site.scheduler.request(Step.LEARN, project_id)


def still_there(site: Installation, project: Project) -> ProjectInfo:
    info = site.studio.project(project.id)
    if info.uid != project.uid:
        raise NotFoundError("Another project has this id now.")
    return info


def _is_another_installation(site: Installation, project_id: int, backend: wiring.Backend) -> bool:
    """The project was moved, and two that repair its webhooks would undo each other's work."""
    ours = {UNTRAINED, *(model.version for model in site.store.models.all(project_id))}
    return backend.is_up and backend.version not in ours


def _known(site: Installation, info: ProjectInfo) -> Project | None:
    """If a deleted project had this id before, it is forgotten."""
    project = site.store.projects.find(info.id)
    if project and project.uid != info.uid:
        _forget(site, project)
        return None
    return project


def _row_for(site: Installation, info: ProjectInfo) -> Project:
    if project := _known(site, info):
        return project
    project = Project(id=info.id, uid=info.uid, title=info.title, label_config=info.label_config)
    site.store.projects.add(project)
    return project


def _complete(site: Installation, project: Project, info: ProjectInfo, backend: wiring.Backend) -> Project:
    review_id = wiring.ensure_review_project(site.studio, info)
    settings = read_settings(backend.extra_params).model_dump(mode="json", exclude_defaults=True)
    # Before the webhooks: should they be refused, the timer still keeps the project trained.
    site.store.projects.update(project, backend_title=backend.title, review_id=review_id, settings=settings)
    for hooked in (project.id, review_id):
        wiring.ensure_webhook(site.studio, hooked, backend.webhook_url, site.store.secret)
    site.store.projects.update(project, wired_at=time.time())
    return project


def _forget(site: Installation, project: Project) -> None:
    """Answers stay, as people made them; the deleted project's texts go."""
    if project.review_id:
        review = Review(site.studio, project.review_id)
        with suppress(NotFoundError):
            for card in review.cards():
                review.show(card, card.face.model_copy(update={"excerpts": ()}))
    site.store.projects.forget(project.id)
