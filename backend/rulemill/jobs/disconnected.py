"""All that goes on for a project that Rulemill was removed from: the texts of deleted tasks are deleted too."""

from math import inf

from rulemill.jobs import propose
from rulemill.jobs.learn import refit
from rulemill.jobs.pools import THEMES
from rulemill.jobs.read_cards import drop_deleted_excerpts
from rulemill.jobs.read_tasks import reconcile
from rulemill.jobs.scheduler import Reason
from rulemill.jobs.status import INSIGHTS
from rulemill.jobs.wire import still_there
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Project


def follow_deletions(shop: Workshop, project: Project, turn: Turn) -> None:
    if turn.reasons == {Reason.LABELS}:
        return
    still_there(shop, project)
    turn.has_more = reconcile(shop, project, slack=inf)
    project = shop.store.projects.get(project.id)
    if (models := shop.store.models.all(project.id)) and models[0].epoch != project.epoch:
        drop_deleted_excerpts(shop, project)
        for quoting in (propose.REPORT, INSIGHTS, THEMES):
            shop.store.projects.drop_reports(project.id, quoting)
        # Last, as a model of this epoch says that all is done.
        refit(shop, project)
