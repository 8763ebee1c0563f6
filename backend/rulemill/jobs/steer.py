"""Decides which tasks stand on the tabs: "Label next", "Blind sample" and "Check these"."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from rulemill.core.state import State, digest
from rulemill.jobs.blind import is_waiting
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.pools import Pool, inputs_of
from rulemill.jobs.scheduler import Reason, Step
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Project, Task
from rulemill.studio import tabs
from rulemill.studio.schema import read_schema

LANE_SIZE = 16
"""Few, because each was picked by the model of its day; enough for an annotator never to run dry."""
BLIND_PER_LANE = 2
MOST_LANES = 25
TAB_SIZE = 50
ACTIVE_SECONDS = 4 * 86400

REPORT = "tabs"


def steer(shop: Workshop, project: Project, turn: Turn) -> None:
    store = shop.store
    if not store.models.served(project):
        return
    store.shown.fill_up(project.id, shop.config.scored_tasks)
    ledger = Ledger(store, project)
    report = store.projects.report(project.id, REPORT)
    lanes = _lanes(shop, project, report)
    before = store.shown.on_tabs(project.id)
    stages = [(tab, task.id, is_waiting(task), task.confirmed) for tab, task in before]
    if report.get("state") != digest(inputs_of(project, ledger), lanes, sorted(stages)):
        turn.lease.activity = "Choosing what to label next"
        pools = list(shop.pools.current(project, ledger).values())
        placed = _place(shop, project, pools, _staying(before, lanes, pools, report))
        old = {task.id: tab for tab, task in before}
        store.shown.move(
            project.id, {each: placed.get(each, "") for each in {*old, *placed} if old.get(each) != placed.get(each)}
        )
        stages = [(tab, task.id, is_waiting(task), task.confirmed) for tab, task in store.shown.on_tabs(project.id)]
        report["state"] = digest(inputs_of(project, ledger), lanes, sorted(stages))
        store.projects.save_report(project.id, REPORT, report)
    shop.scheduler.request(Step.PUBLISH, project.id, Reason.LABELS)


def _lanes(shop: Workshop, project: Project, report: State) -> list[str]:
    """The "Label next" tabs: a common one, and one each once several people annotate. A deleted tab stays deleted."""
    people = shop.store.mirror.annotators_since(project.id, time.time() - ACTIVE_SECONDS)[:MOST_LANES]
    own = {tabs.label_next_of(person): person for person in people} if len(people) > 1 else {}
    made = report.setdefault("made", [])
    titles = {tab: title for tab, title in tabs.TITLES.items() if tab not in made}
    titles |= {tab: f"Label next: {shop.studio.user_name(person)}" for tab, person in own.items() if tab not in made}
    if titles:
        tabs.ensure_tabs(shop.studio, project.id, read_schema(project.label_config), titles)
        made += titles
    return [tabs.LABEL_NEXT, *own]


def _staying(
    before: Iterable[tuple[str, Task]], lanes: Sequence[str], pools: Sequence[Pool], report: State
) -> dict[str, list[Task]]:
    """A task keeps its lane, as somebody may have it open. Only a lane that nobody uses is picked anew."""
    members = defaultdict(list)
    for tab, task in before:
        if is_waiting(task):
            members[tab].append(task)
    labelled = sum(len(pool.answers) for pool in pools)
    filled_at = report.setdefault("filled_at", {})
    staying = {}
    for lane in lanes:
        is_idle = len(members[lane]) == LANE_SIZE and labelled > 1.25 * filled_at.get(lane, 0) + 2 * LANE_SIZE
        staying[lane] = [] if is_idle else members[lane]
        if len(staying[lane]) < LANE_SIZE:
            filled_at[lane] = labelled
    return staying


def _place(shop: Workshop, project: Project, pools: Sequence[Pool], lanes: dict[str, list[Task]]) -> dict[int, str]:
    placed = {task.id: lane for lane, tasks in lanes.items() for task in tasks}
    blind = (task.id for task in shop.store.mirror.blind_sample(project) if is_waiting(task) and task.id not in placed)
    vacancies = sum(LANE_SIZE - len(tasks) for tasks in lanes.values())
    picks = (each for each in _informative(shop, project, pools, vacancies + len(placed)) if each not in placed)
    for lane, tasks in lanes.items():
        room = LANE_SIZE - len(tasks)
        blind_room = max(0, BLIND_PER_LANE - sum(task.draw < project.blind_share for task in tasks))
        for task_id in islice(chain(islice(blind, blind_room), picks, blind), room):
            placed[task_id] = lane
    placed |= dict.fromkeys(list(islice(blind, TAB_SIZE)), tabs.BLIND_SAMPLE)
    return placed | dict.fromkeys(_doubtful(shop, project, pools), tabs.CHECK_THESE)


def _informative(shop: Workshop, project: Project, pools: Sequence[Pool], count: int) -> Iterator[int]:
    """The learners' picks that people can label. They know nothing of skips, so ask for more until enough are."""
    asking = [pool for pool in pools if not pool.question.conditions]
    while True:
        picks = _in_turns([pool.task_ids[row] for row in pool.learner.next_texts(count)] for pool in asking)
        tasks = shop.store.mirror.by_id(project.id, picks)
        yield from (
            each
            for each in picks
            if each in tasks and is_waiting(tasks[each]) and tasks[each].draw >= project.blind_share
        )
        if len(picks) < count or count > 1000:
            return
        count *= 4


def _doubtful(shop: Workshop, project: Project, pools: Sequence[Pool]) -> list[int]:
    suspects = _in_turns([pool.task_ids[row] for row in pool.learner.suspects(4 * TAB_SIZE)] for pool in pools)
    tasks = shop.store.mirror.by_id(project.id, suspects)
    unchecked = [each for each in suspects if each in tasks and not tasks[each].confirmed]
    return _in_turns([shop.store.mirror.disputed(project.id, TAB_SIZE), unchecked])[:TAB_SIZE]


def _in_turns(rankings: Iterable[Sequence[int]]) -> list[int]:
    return list(dict.fromkeys(each for rank in zip_longest(*rankings) for each in rank if each is not None))
