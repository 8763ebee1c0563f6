"""A store with a trained project in it, made without Label Studio."""

from rulemill.jobs.blind import draw
from rulemill.jobs.learn import refit
from rulemill.resources import label_config
from rulemill.store.tables import Project, Task
from tests.support.studio import comments


def add_project(store, project_id=1, labelled=40, size=80, **columns):
    settings = {"label_config": label_config("topics"), "backend_title": "Rulemill", "settings": {"encoder": "none"}}
    project = Project(id=project_id, uid=f"{project_id}.100", title="Comments", **settings | columns)
    store.projects.add(project)
    rows = list(enumerate(comments()[:size], 1))
    tasks = [task(project, number, label if number <= labelled else None) for number, (_, label) in rows]
    store.mirror.save(project_id, tasks, {(number, "text"): text for number, (text, _) in rows})
    return store.projects.get(project_id)


def task(project, number, label=None, **columns):
    answers = {"label": [label]} if label else {}
    state = {"labelled": bool(label), "finished": bool(label), "annotations": len(answers)} | columns
    return Task(project_id=project.id, id=number, draw=draw(project, number), answers=answers, **state)


def train(shop, project_id=1):
    """True if that made a new version."""
    return refit(shop, shop.store.projects.get(project_id))
