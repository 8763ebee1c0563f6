"""Keeps the predictions that Label Studio stores current and few.

The label stream asks the backend afresh for each model version. Quick view and the score column do not: they show
what is stored, the column only under the backend's title. So a task has one standing prediction under that title,
which is changed in place, because deleting a prediction breaks Submit for whoever has the task open.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field

from rulemill.jobs.scheduler import SHARDS, Reason
from rulemill.jobs.serving import predictions
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Project, Shown, Task
from rulemill.studio.annotations import Json
from rulemill.studio.predictions import VERSION_PREFIX, Stored, content, model_number, ours
from rulemill.studio.schema import read_schema

SCORE_TOLERANCE = 0.1
FINISHED_GRACE = 120
OPEN_GRACE = 4 * 3600
"""Seconds before a surplus prediction goes, by when nobody has it open any more."""
RECHECK_TAB, RECHECK = 60, 3600
"""Seconds between looks, since deleting predictions in bulk leaves no trace on tasks."""

OVERHAUL = "overhaul"
"""The report of when the model last changed for another reason than more labels, such as a new rule."""

_PAUSE_SECONDS, _OVERHAUL_SECONDS = 10, 60
_IMPORT_UP_TO = 20_000
"""An import of predictions recounts every task of the project, and on SQLite fails in a very large one."""
_SLICE_TASKS = 500
_SLICE_REQUESTS = 25


@dataclass
class Plan:
    create: Json | None = None
    update: dict[int, Json] = field(default_factory=dict)
    delete: list[int] = field(default_factory=list)
    look_again_at: float | None = None
    """None when nothing will ever be left to do."""

    @property
    def requests(self) -> int:
        return len(self.update) + len(self.delete)

    @property
    def moves(self) -> bool:
        return any("model_version" in changes for changes in self.update.values())


def plan(
    stored: Sequence[Stored], wanted: Json, title: str, tab: str, task: Task, now: float, oldest_open: int
) -> Plan:
    """What turns a task's `stored` predictions into the `wanted` one.

    Nobody can have a prediction open that came from a model before the number `oldest_open`.
    """
    # Under overlap, the model has learned the first annotator's answer, and must not show it to the second.
    is_open = not (task.finished or task.labelled)
    made, version = Plan(), tab or title
    # The stream would store the current version's prediction again if it were renamed.
    older = [each for each in stored if each.version != wanted["model_version"]]
    standing = max(older, key=lambda each: (not each.version.startswith(VERSION_PREFIX), each.id), default=None)
    if standing is None and (tab or (is_open and not stored)):
        made.create = wanted | {"model_version": version}
    for each in older:
        changes: Json = {}
        if is_open and (each.content != content(wanted) or abs(each.score - wanted["score"]) > SCORE_TOLERANCE):
            changes |= {"result": wanted["result"], "score": wanted["score"]}
        if each is standing and each.version != version:
            changes["model_version"] = version
        if changes:
            made.update[each.id] = changes
    keeps_standing = bool(tab) or not (task.finished and any(each.is_parent for each in stored))
    surplus = [each for each in older if not each.is_parent and not (each is standing and keeps_standing)]
    for each in surplus:
        safe_at = task.annotated_at + FINISHED_GRACE if task.finished else each.created_at + OPEN_GRACE
        if not task.finished and model_number(each.version) >= oldest_open:
            continue  # The stream went on showing it for as long as its model was served.
        if safe_at <= now:
            made.delete.append(each.id)
            made.update.pop(each.id, None)
        else:
            made.look_again_at = min(made.look_again_at or safe_at, safe_at)
    if tab or not task.finished or len(older) < len(stored):
        recheck_at = now + (RECHECK_TAB if tab or task.finished else RECHECK)
        made.look_again_at = min(made.look_again_at or recheck_at, recheck_at)
    return made


def publish(shop: Workshop, project: Project, turn: Turn) -> None:
    served = shop.predictor.served(project)
    if not served:
        return
    due = shop.store.shown.due(project.id, served.version, _SLICE_TASKS, turn.shard, SHARDS)
    if not due:
        return
    turn.lease.activity = "Updating predictions in Label Studio"
    schema, task_ids = read_schema(project.label_config), [task.id for _, task in due]
    texts = shop.predictor.stored_texts(project, schema, task_ids)
    wanted = dict(zip(task_ids, predictions(project, served, schema, texts, task_ids), strict=True))
    tasks, now = {task.id: task for _, task in due}, time.time()
    settled_in = (model.number for model in shop.store.models.all(project.id) if now - model.created_at > OPEN_GRACE)
    oldest_open, title = max(settled_in, default=1), project.backend_title or ""

    def plan_for(shown: Shown) -> Plan:
        stored = [Stored(**each) for each in shown.predictions]
        return plan(stored, wanted[shown.task_id], title, shown.tab, tasks[shown.task_id], now, oldest_open)

    is_held_back = _people_are_labelling(shop, project, now)
    settled, chosen, waiting, budget = [], [], False, _SLICE_REQUESTS
    for shown, made in sorted(((shown, plan_for(shown)) for shown, _ in due), key=lambda pair: _urgency(*pair)):
        may_wait = is_held_back and made.update and not made.moves
        if not (made.create or made.requests or 0 < shown.due_at <= now):
            settled.append(shown)
        elif (budget > 0 or not made.requests) and not (may_wait and Reason.ANYTHING not in turn.reasons):
            chosen.append(shown)
            budget -= made.requests
        else:
            waiting = waiting or not may_wait
    _carry_out(shop, project, chosen, plan_for)

    finished = []
    for shown in [*settled, *chosen]:
        if (look_again_at := plan_for(shown).look_again_at) is None:
            finished.append(shown.task_id)
        else:
            shown.checked_for = served.version
            shown.due_at = min(shown.due_at, look_again_at) if shown.due_at > now else look_again_at
    shop.store.shown.mark_checked([*settled, *chosen])
    shop.store.shown.release(project.id, finished)
    turn.has_more = waiting or (len(due) == _SLICE_TASKS and not is_held_back)


def _people_are_labelling(shop: Workshop, project: Project, now: float) -> bool:
    """Each label shifts many predictions, and writing them all would slow Label Studio down for those people.

    Until they pause, only the timer's runs write such changes, a slice at a time.
    """
    overhauled_at = shop.store.projects.report(project.id, OVERHAUL).get("at", 0)
    return (
        now - shop.store.models.all(project.id)[0].created_at < _PAUSE_SECONDS
        and now - overhauled_at > _OVERHAUL_SECONDS
    )


def _urgency(shown: Shown, made: Plan) -> tuple[bool, bool, int]:
    """Tabs first, then other labels before other scores, then in the order in which people meet the tasks."""
    known = {each["id"]: each["content"] for each in shown.predictions}
    relabels = any("result" in changes and content(changes) != known[each] for each, changes in made.update.items())
    return not made.moves, not relabels, shown.task_id


def _carry_out(shop: Workshop, project: Project, chosen: Sequence[Shown], plan_for: Callable[[Shown], Plan]) -> None:
    """Acts on what Label Studio holds at this moment, so that a run that was cut short doubles nothing."""
    found = _look(shop, project, chosen)
    plans = {shown.task_id: plan_for(shown) for shown in found}
    created = [made.create | {"task": task_id} for task_id, made in plans.items() if made.create]
    imported = (
        shop.studio.import_predictions(project.id, created) if created and project.studio_tasks <= _IMPORT_UP_TO else 0
    )
    for made in plans.values():
        for prediction_id, changes in made.update.items():
            shop.studio.update_prediction(prediction_id, changes)
        for prediction_id in made.delete:
            shop.studio.delete_prediction(prediction_id)
    acted_on = [shown for shown in found if plans[shown.task_id].create or plans[shown.task_id].requests]
    present = _look(shop, project, acted_on)
    if imported < len(created):
        # Also for what the import dropped: its checks know less than the editor does.
        for shown in present:
            if missing := plan_for(shown).create:
                shop.studio.create_prediction(missing | {"task": shown.task_id, "project": project.id})
        _look(shop, project, present)


def _look(shop: Workshop, project: Project, some: Sequence[Shown]) -> list[Shown]:
    """Those of `some` that still exist, with their predictions read again."""
    by_id = {shown.task_id: shown for shown in some}
    found = shop.studio.page(project.id, ids=list(by_id)).tasks if by_id else []
    for task in found:
        by_id[task["id"]].predictions = list(map(asdict, ours(task, project.backend_title or "")))
    return [by_id[task["id"]] for task in found]
