"""Connects a project, keeps its wiring in repair, and lets go of it when it is deleted."""

import time
from contextlib import suppress

from redis import RedisError

from rulemill.core.errors import InputError
from rulemill.jobs.lease import Lease
from rulemill.jobs.scheduler import Step
from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import Project
from rulemill.studio import wiring
from rulemill.studio.api import ProjectInfo
from rulemill.studio.cards import Face
from rulemill.studio.client import NotFoundError
from rulemill.studio.protocol import read_settings
from rulemill.studio.schema import read_schema


def connect_project(shop: Workshop, project_id: int, backend_url: str | None, first_url: str) -> Project:
    """What `rulemill connect` does. Registering makes Label Studio call /setup, which books `wire`; hence the lease."""
    studio = shop.studio
    lease = Lease(shop.store.runs, project_id, Step.WIRE)
    while not lease.acquire():
        time.sleep(0.2)
    with lease:
        info = studio.project(project_id)
        if not (schema := read_schema(info.label_config)).questions:
            raise InputError(" ".join(schema.problems))
        if (owner := shop.store.projects.owning(project_id)) and owner.id != project_id:
            raise InputError(f"Project {project_id} holds the cards of project {owner.id}. Connect that one.")
        known = wiring.find_backend(studio, project_id, backend_url or first_url)
        if wiring.has_other_backends(studio, project_id, known):
            raise InputError(
                "The project has another model, and Label Studio asks only one. Remove it under Settings > Model."
            )
        url = backend_url or (known.url.rstrip("/") if known else first_url)
        backend = wiring.register_backend(studio, project_id, url, shop.store.secret, known)
        if (info.model_version, info.shows_predictions) != (backend.title, True):
            studio.update_project(project_id, show_collab_predictions=True, model_version=backend.title)
        project = _complete(shop, _row_for(shop, info), info, backend)
        if known and known.webhook_url != backend.webhook_url:
            for hooked in filter(None, (project.id, project.review_id)):
                wiring.remove_webhook(studio, hooked, known.webhook_url)
    # Without Redis here, the workers' timer starts the training.
    with suppress(RedisError):
        shop.scheduler.request(Step.LEARN, project_id)
    return project


def wire(shop: Workshop, project_id: int) -> None:
    """The step: completes a backend that was added by hand, and repairs what was deleted since."""
    try:
        info = shop.studio.project(project_id)
    except NotFoundError:
        if gone := shop.store.projects.find(project_id):
            _blank_excerpts(shop, gone)
            _forget(shop, gone)
        return
    backend = wiring.find_backend(shop.studio, project_id)
    if backend is None:
        if known := shop.store.projects.find(project_id):
            shop.store.projects.update(known, backend_title=None, wired_at=time.time())
        return
    project = _row_for(shop, info)
    if backend.is_up and not backend.has_password:
        wiring.register_backend(shop.studio, project_id, backend.url.rstrip("/"), shop.store.secret, backend)
    if info.shows_predictions and not info.model_version and backend.title:
        # Deleting any version's predictions clears this setting, and pre-annotation stops.
        shop.studio.update_project(project_id, model_version=backend.title)
    _complete(shop, project, info, backend)
    shop.scheduler.request(Step.LEARN, project_id)


def _row_for(shop: Workshop, info: ProjectInfo) -> Project:
    project = shop.store.projects.find(info.id)
    if project and project.uid == info.uid:
        return project
    if project:
        _forget(shop, project)
    project = Project(id=info.id, uid=info.uid, title=info.title, label_config=info.label_config)
    shop.store.projects.add(project)
    return project


def _complete(shop: Workshop, project: Project, info: ProjectInfo, backend: wiring.Backend) -> Project:
    review_id = wiring.ensure_review_project(shop.studio, info)
    settings = read_settings(backend.extra_params).model_dump(mode="json", exclude_defaults=True)
    # Before the webhooks: should they be refused, the timer still keeps the project trained.
    shop.store.projects.update(
        project, backend_title=backend.title, review_id=review_id, settings=settings, wired_at=0.0
    )
    for hooked in (project.id, review_id):
        wiring.ensure_webhook(shop.studio, hooked, backend.webhook_url, shop.store.secret)
    shop.store.projects.update(project, wired_at=time.time())
    return project


def _blank_excerpts(shop: Workshop, project: Project) -> None:
    """Answers stay, as people made them; the deleted project's texts go."""
    with suppress(NotFoundError):
        for task in shop.studio.cards(project.review_id) if project.review_id else []:
            if (face := Face.of(task)) and face.excerpts:
                shop.studio.update_task(task["id"], face.model_copy(update={"excerpts": ()}).data())


def _forget(shop: Workshop, project: Project) -> None:
    shop.store.projects.forget(project.id)
    shop.pools.drop(project)
