"""Works out the figures for the status that need a warm learner."""

from collections import Counter

from rulemill.core.rulings import Ruling
from rulemill.core.state import State
from rulemill.jobs import blind
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.pools import Pool, inputs_of
from rulemill.jobs.serving import Answerer
from rulemill.jobs.status import INSIGHTS
from rulemill.jobs.workshop import Workshop
from rulemill.store.tables import Project

_COVERAGE_SAMPLE = 1000
_SMALLEST_AUDIT = 10
_CURVE_POINTS = 8
_CURVE_STEP = 1.4


def refresh(shop: Workshop, project: Project, ledger: Ledger) -> None:
    before = shop.store.projects.report(project.id, INSIGHTS)
    if before.get("inputs") == (inputs := inputs_of(project, ledger)):
        return
    questions = {}
    for name, pool in shop.pools.current(project, ledger).items():
        learner = pool.learner
        questions[name] = {
            "best_use": learner.best_use(),
            "coverage": _coverage(shop, project, pool),
            "themes": [
                {"name": each.name, "keywords": each.keywords, "size": pool.any_in_project(project, each.size)}
                for each in learner.themes()
            ],
            "records": {
                Ruling(question=name, kind=record.rule.kind, kept=record.rule.terms).id: {
                    "covers": pool.in_project(record.covers),
                    "agreed": record.agreed,
                    "seen": record.seen,
                    "suspended": record.suspended,
                }
                for record in learner.records()
            },
            "curve": _curve(shop, project, ledger, pool, before.get("questions", {}).get(name, {}).get("curve", {})),
        }
    shop.store.projects.save_report(project.id, INSIGHTS, {"inputs": inputs, "questions": questions})


def _coverage(shop: Workshop, project: Project, pool: Pool) -> dict[str, float]:
    """The share of unlabelled texts that each source decides."""
    source = pool.question.source.name
    sample = shop.store.texts.sample(project.id, source, (0.0, 1.0), _COVERAGE_SAMPLE, pool.encoder)
    stored = list(shop.store.texts.by_task(project.id, source, sample).values())
    explained = Answerer(pool.learner.classifier(), pool.keys).explain(stored)
    sources = Counter(each.source if each.labels else "none" for each in explained)
    return {name: count / len(explained) for name, count in sources.items()}


def _curve(shop: Workshop, project: Project, ledger: Ledger, pool: Pool, before: State) -> State:
    """Accuracy on the blind sample of models fitted on the first so many other labels.

    It takes a fit per point, so it is drawn anew only when either kind of label has grown by a fifth.
    """
    sample = shop.store.mirror.blind_sample(project)
    held_out = {task.id for task in sample}
    order = [task_id for task_id in pool.answers if task_id not in held_out]
    audit = [task for task in blind.scored(sample, pool.question) if task.id in pool.answers]
    if len(audit) < _SMALLEST_AUDIT or not order:
        return {}
    if before and all(
        0.8 < now / then < 1.2 for now, then in zip((len(order), len(audit)), before["basis"], strict=True)
    ):
        return before
    stored = shop.store.texts.by_task(project.id, pool.question.source.name, [task.id for task in audit])
    points = []
    for size in sorted({max(1, round(len(order) / _CURVE_STEP**step)) for step in range(_CURVE_POINTS)}):
        guesses = Answerer(pool.fitted_on(order[:size]), pool.keys).explain([stored[task.id] for task in audit])
        right = [
            blind.is_right(ledger, pool.question, task, each.labels) for task, each in zip(audit, guesses, strict=True)
        ]
        points.append((size, sum(right) / len(right)))
    return {"basis": (len(order), len(audit)), "points": points}
