"""The retraining workflow. It does what is cheap, and books the dear steps to follow."""

import hashlib
import time

import structlog

from rulemill.core.state import pack
from rulemill.jobs.embed import choose_encoder, is_about_to_be_ready
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.pools import inputs_of
from rulemill.jobs.publish import OVERHAUL
from rulemill.jobs.read_cards import read_cards
from rulemill.jobs.read_tasks import (
    has_backlog,
    read_backlog,
    read_changes,
    read_later,
    read_new_page,
    read_next_ids,
    reconcile,
    take_config,
)
from rulemill.jobs.scheduler import Reason, Step
from rulemill.jobs.wire import still_there
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Model, Project
from rulemill.studio.predictions import VERSION_PREFIX

_MOST_IN_FLIGHT = 10

log = structlog.get_logger(__name__)


def learn(shop: Workshop, project: Project, turn: Turn) -> None:
    checks_all = bool(turn.reasons - {Reason.LABELS, Reason.MORE}) or not project.since
    turn.lease.activity = "Reading changes from Label Studio"
    if Reason.AFRESH in turn.reasons:
        read_later(shop, project)
    if not checks_all and Reason.LABELS in turn.reasons:
        read_changes(shop, project)
        turn.has_more = has_backlog(shop, project)
    if not checks_all and Reason.MORE in turn.reasons:
        turn.has_more = read_backlog(shop, project) or read_next_ids(shop, project)
        checks_all = not turn.has_more
    if checks_all:
        turn.has_more = _read_everything(shop, project)

    turn.lease.activity = "Fitting the model"
    project = shop.store.projects.get(project.id)
    has_changed = refit(shop, project, still_reading=turn.has_more and Reason.LABELS not in turn.reasons)
    if is_about_to_be_ready(shop.store, project):
        # Cards and stored predictions made now would all be replaced within the minute.
        shop.scheduler.request(Step.EMBED, project.id)
    elif has_changed or checks_all:
        for step in (Step.PUBLISH, Step.STEER, Step.PROPOSE, Step.EMBED):
            shop.scheduler.request(step, project.id, Reason.ANYTHING if checks_all else Reason.LABELS)
    elif Reason.LABELS in turn.reasons:
        shop.scheduler.request(Step.STEER, project.id)  # A skipped task leaves its tab.


def _read_everything(shop: Workshop, project: Project) -> bool:
    """True if more waits to be read."""
    info = still_there(shop, project)
    if info.shows_predictions and not info.model_version and project.backend_title:
        # Deleting any version's predictions clears this setting, and pre-annotation stops.
        shop.studio.update_project(project.id, model_version=project.backend_title)
    take_config(shop, project, info)
    # While people label, a few annotations arrive between any two requests. The next run reads those anyway.
    slack = min(read_changes(shop, project), _MOST_IN_FLIGHT)
    has_more = read_new_page(shop, project) or read_backlog(shop, project) or reconcile(shop, project, slack)
    read_cards(shop, project)
    choose_encoder(shop.store, project)
    return has_more


def refit(shop: Workshop, project: Project, *, still_reading: bool = False) -> bool:
    """Commit a new version if the model changed."""
    ledger = Ledger(shop.store, project)
    inputs = inputs_of(project, ledger)
    last = next(iter(shop.store.models.all(project.id)), None)
    if last and (last.inputs == inputs or (still_reading and _is_fresh_enough(last, ledger))):
        return False
    pools = shop.pools.current(project, ledger)
    if not pools and not last:
        return False
    state = pack({"questions": {name: pool.model_state() for name, pool in pools.items()}})
    content = hashlib.sha256(state).hexdigest()[:8]
    if last and last.version.endswith(content):
        shop.store.models.confirm(last, inputs, project.epoch)
        return False
    number = last.number + 1 if last else 1
    model = Model(
        project_id=project.id,
        number=number,
        version=f"{VERSION_PREFIX}{number}-{content}",
        inputs=inputs,
        epoch=project.epoch,
        labelled=max((len(pool.answers) for pool in pools.values()), default=0),
        created_at=time.time(),
        state=state,
    )
    shop.store.models.add(model)
    if not (last and last.labelled != model.labelled and last.inputs.endswith(ledger.digest)):
        shop.store.projects.save_report(project.id, OVERHAUL, {"at": model.created_at})
    log.info("new model", project=project.id, version=model.version, labelled=model.labelled)
    return True


def _is_fresh_enough(last: Model, ledger: Ledger) -> bool:
    """A fit after each page of a large import would take time in the square of its size. Rules never wait."""
    return time.time() - last.created_at < 30 and last.inputs.endswith(ledger.digest)
