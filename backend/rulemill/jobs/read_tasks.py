"""Brings the mirror up to date with a project's tasks, reading only what changed."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial

from rulemill.core.settings import Settings
from rulemill.core.state import digest
from rulemill.jobs.blind import blind_share, draw
from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import Project, Task
from rulemill.studio.annotations import Json
from rulemill.studio.api import PAGE_SIZE, FileFailedError, ProjectInfo
from rulemill.studio.predictions import ours
from rulemill.studio.schema import Schema, read_schema
from rulemill.studio.tasks import read_task, was_labelled_unaided

BACKLOG = "backlog"
"""The report of tasks that are still to be read again: those above an id that changed since a time."""

_BACKLOG_IDS = 50 * PAGE_SIZE
"""Label Studio counts all tasks that pass a filter for each page, so the filter takes in only so many ids."""
_REPAIRS_PER_TURN = 3


def take_config(shop: Workshop, project: Project, info: ProjectInfo) -> None:
    """Labels are mirrored as stored, so only other questions or fields make all tasks be read again."""
    questions = read_schema(info.label_config).questions
    reading = digest([(each.name, each.kind, each.source, each.multiple, bool(each.conditions)) for each in questions])
    frontier = project.frontier if reading == project.reading else 0
    shop.store.projects.update(
        project, title=info.title, label_config=info.label_config, reading=reading, frontier=frontier
    )


def read_changes(shop: Workshop, project: Project) -> int:
    """How many tasks that were read before have changed since. Of a bulk edit, the rest joins the backlog."""
    if not project.frontier:
        return 0
    page = shop.studio.page(project.id, up_to=project.frontier, since=project.since)
    _save(shop, project, page.tasks)
    if page.has_more:
        read_later(shop, project, above=page.tasks[-1]["id"], since=project.since)
    shop.store.projects.update(project, since=page.complete_until)
    return page.total


def read_later(shop: Workshop, project: Project, above: int = 0, since: str = "") -> None:
    if before := shop.store.projects.report(project.id, BACKLOG):
        above, since = min(above, before["above"]), min(since, before["since"])
    shop.store.projects.save_report(project.id, BACKLOG, {"above": above, "since": since})


def has_backlog(shop: Workshop, project: Project) -> bool:
    return bool(shop.store.projects.report(project.id, BACKLOG))


def read_backlog(shop: Workshop, project: Project) -> bool:
    """One page of it; False if there is none."""
    if not (backlog := shop.store.projects.report(project.id, BACKLOG)):
        return False
    up_to = min(project.frontier, backlog["above"] + _BACKLOG_IDS)
    page = shop.studio.page(project.id, up_to=up_to, **backlog)
    _save(shop, project, page.tasks)
    reached = page.tasks[-1]["id"] if page.has_more else up_to
    rest = backlog | {"above": reached} if reached < project.frontier else {}
    shop.store.projects.save_report(project.id, BACKLOG, rest)
    return True


def read_new_page(shop: Workshop, project: Project) -> bool:
    """One page of the tasks that were never read; True if more wait."""
    page = shop.studio.page(project.id, above=project.frontier)
    total = page.total + shop.store.mirror.totals(project.id, 0, project.frontier)[0]
    share = blind_share(Settings(**project.settings), total)
    shop.store.projects.update(project, studio_tasks=total, blind_share=share)
    if page.tasks:
        _save(shop, project, page.tasks)
        since = project.since if project.frontier else page.complete_until
        shop.store.projects.update(project, frontier=page.tasks[-1]["id"], since=since)
    return page.has_more


def read_next_ids(shop: Workshop, project: Project) -> bool:
    """Goes on with a large import; False if it found nothing. The bound on ids spares counting all that are left."""
    tasks = shop.studio.page(project.id, above=project.frontier, up_to=project.frontier + PAGE_SIZE).tasks
    if tasks:
        _save(shop, project, tasks)
        shop.store.projects.update(project, frontier=tasks[-1]["id"])
    return bool(tasks)


def reconcile(shop: Workshop, project: Project, slack: float) -> bool:
    """Find deleted tasks, and whatever else was missed, by halving the ranges of ids whose counts differ.

    The counts of annotations may differ by `slack`. True if it stopped with ranges left; the next run passes
    quickly over those that are repaired.
    """
    mirror, repairs = shop.store.mirror, 0
    ranges = [(0, max(project.frontier, mirror.last_id(project.id)))]
    while ranges and repairs < _REPAIRS_PER_TURN:
        above, up_to = ranges.pop()
        theirs, mirrored = shop.studio.totals(project.id, above, up_to), mirror.totals(project.id, above, up_to)
        if theirs[0] == mirrored[0] and abs(theirs[1] - mirrored[1]) <= slack:
            continue
        # Where many tasks are gone, both halves would have to be read anyway.
        if theirs[0] > (PAGE_SIZE if abs(theirs[0] - mirrored[0]) > 2 else PAGE_SIZE // 10):
            middle = (above + up_to) // 2
            ranges += [(above, middle), (middle, up_to)]
            continue
        tasks = [task for page in shop.studio.pages(project.id, above, up_to=up_to) for task in page.tasks]
        mirror.keep_only(project.id, above, up_to, [task["id"] for task in tasks])
        _save(shop, project, tasks)
        # A range whose counts Label Studio has wrong differs in every run, and must not use up the turn.
        repairs += mirror.totals(project.id, above, up_to) != mirrored
    return bool(ranges)


def _save(shop: Workshop, project: Project, tasks: Sequence[Json]) -> None:
    if not tasks:
        return
    schema = read_schema(project.label_config)
    rows = []
    texts: dict[tuple[int, str], str] = {}
    for task in tasks:
        state = read_task(task, schema)
        row = Task(project_id=project.id, id=task["id"], draw=draw(project, task["id"]), **asdict(state))
        row.labelled = bool(row.answers)
        rows.append(row)
        texts |= _texts(shop, project, schema, task)
    unaided = {task["id"] for task in tasks if was_labelled_unaided(task)}
    _score_blind(
        shop, project, [row for row in rows if row.draw < project.blind_share and row.labelled and row.id in unaided]
    )
    shop.store.mirror.save(project.id, rows, texts)
    predictions = {task["id"]: list(map(asdict, ours(task, project.backend_title or ""))) for task in tasks}
    shop.store.shown.observe(project.id, {task_id: found for task_id, found in predictions.items() if found})


def _texts(shop: Workshop, project: Project, schema: Schema, task: Json) -> dict[tuple[int, str], str]:
    """While a file cannot be had, the text that was read before stays."""
    task_id, texts = task["id"], {}
    fetch = cache(partial(shop.studio.file_text, task_id))
    for source in schema.sources:
        try:
            text = source.read(task["data"], fetch)
        except FileFailedError:
            stored = shop.store.texts.by_task(project.id, source.name, [task_id]).get(task_id)
            text = stored.text if stored else ""
        if text:
            texts[task_id, source.name] = text
    return texts


def _score_blind(shop: Workshop, project: Project, labelled: Sequence[Task]) -> None:
    """Note the model's guess for tasks of the blind sample that just got their label, before it learns from them."""
    before = shop.store.mirror.by_id(project.id, [row.id for row in labelled])
    fresh = [row for row in labelled if row.id in before and not before[row.id].labelled]
    if fresh and (served := shop.predictor.served(project)):
        guesses = shop.predictor.explain_tasks(project, served, [row.id for row in fresh])
        for row, guess in zip(fresh, guesses, strict=True):
            row.blind_guess = {question: list(explanation.labels) for question, explanation in guess.items()}
