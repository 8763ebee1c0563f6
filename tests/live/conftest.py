import pytest

from rulemill.jobs.installation import Installation
from rulemill.jobs.wire import connect_project
from rulemill.resources import label_config
from tests.support.studio import choice, comments


@pytest.fixture
def new_project(studio):
    """Makes projects, and deletes them afterwards, so that the shared server has few to watch."""
    made = []

    def make(config=None, tasks=None, labelled=0, size=400):
        if tasks is None:
            tasks = [
                {
                    "data": {"text": text},
                    "annotations": [{"result": [choice("label", label)]}] if row < labelled else [],
                }
                for row, (text, label) in enumerate(comments()[:size])
            ]
        made.append(studio.project(config or label_config("topics"), tasks, "Customer comments"))
        return made[-1]

    yield make
    for project in made:
        review = project.review()
        project.delete()
        if review:
            review.delete()


@pytest.fixture
def connected(rulemill, new_project):
    """Makes a project that has its first model."""

    def make(*arguments, wait=True, **options):
        project = new_project(*arguments, **options)
        connect_project(Installation(rulemill.config()), project.id, rulemill.url, rulemill.url)
        if wait:
            rulemill.trained(project)
        return project

    return make
