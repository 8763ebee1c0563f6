"""Runs a booked step under its lease."""

import time
from collections.abc import Callable

import structlog
from sqlalchemy.exc import IntegrityError, OperationalError

from rulemill.core.errors import InputError
from rulemill.jobs.disconnected import follow_deletions
from rulemill.jobs.embed import embed
from rulemill.jobs.learn import learn
from rulemill.jobs.lease import Lease, LeaseLostError, describe
from rulemill.jobs.propose import propose
from rulemill.jobs.publish import publish
from rulemill.jobs.scheduler import Reason, Step
from rulemill.jobs.steer import steer
from rulemill.jobs.wire import wire
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Project
from rulemill.studio.client import NotFoundError

REWIRE_SECONDS = 300

WORK: dict[str, Callable[[Workshop, Project, Turn], None]] = {
    Step.LEARN: learn,
    Step.EMBED: embed,
    Step.STEER: steer,
    Step.PROPOSE: propose,
    Step.PUBLISH: publish,
}

log = structlog.get_logger(__name__)


def run_step(shop: Workshop, part: str, project_id: int) -> None:
    """A failed step is not retried here. Every step starts from what is stored, and the timer books it again."""
    lease = Lease(shop.store.runs, project_id, part)
    step, _, shard = part.partition("-")
    turn, shop.lease = Turn(lease, shard=int(shard or 0)), lease
    try:
        if not lease.acquire():
            return  # The holder looks for new reasons when it is done.
        with lease:
            turn.reasons = shop.scheduler.take_reasons(part, project_id)
            if turn.reasons and step == Step.WIRE:
                wire(shop, project_id)
            elif turn.reasons and (project := shop.store.projects.find(project_id)):
                _work(shop, project, step, turn)
    except OperationalError as error:
        log.warning("no database", step=part, project=project_id, error=describe(error))
        shop.scheduler.note_store_fault(describe(error))
        return  # Its reasons may be left, and booking them now would go round at full speed.
    except InputError as error:
        log.warning("step failed", step=part, project=project_id, error=str(error))
    except LeaseLostError:
        log.warning("another worker has taken over", step=part, project=project_id)
    except IntegrityError:
        log.info("a task or project was deleted during a step", step=part, project=project_id)
    except Exception:
        log.exception("step failed", step=part, project=project_id)
    finally:
        shop.lease = None
    shop.scheduler.note_store_fault("")
    if turn.has_more:
        shop.scheduler.request_part(part, project_id, Reason.MORE)
    else:
        shop.scheduler.book_if_wanted(part, project_id)


def _work(shop: Workshop, project: Project, step: str, turn: Turn) -> None:
    try:
        if project.backend_title is not None:
            WORK[step](shop, project, turn)
        elif step == Step.LEARN:
            follow_deletions(shop, project, turn)
    except NotFoundError:
        if step != Step.LEARN:
            raise
        # The project or its review project is gone; `wire` finds out which, and books this step again.
        shop.store.projects.update(project, wired_at=0.0)
        shop.scheduler.request(Step.WIRE, project.id)


def tick(shop: Workshop) -> None:
    """The timer: catches what webhooks miss, and takes up what a fault cut short."""
    for project in shop.store.projects.all():
        has_failed = any(run.error for run in shop.store.runs.all(project.id) if run.step == Step.WIRE)
        if has_failed or time.time() - project.wired_at > REWIRE_SECONDS:
            shop.scheduler.request(Step.WIRE, project.id)
        shop.scheduler.request(Step.LEARN, project.id)
    shop.store.checkpoint()
