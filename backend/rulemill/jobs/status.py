"""Where each project stands, for the command, the page and the metrics."""

import time
from dataclasses import dataclass

from rulemill.core.learner.audit import Estimate, accuracy, has_levelled_off
from rulemill.core.state import State
from rulemill.jobs import blind
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.scheduler import Scheduler, Step
from rulemill.store.store import Store
from rulemill.store.tables import Project, Run, Task
from rulemill.studio.fields import MAX_TEXT_LENGTH
from rulemill.studio.schema import Question, Schema, read_schema

INSIGHTS = "insights"
"""The report in which workers leave the figures that need a warm learner."""


@dataclass(frozen=True)
class RuleStatus:
    id: str
    kind: str
    terms: str
    label: str
    state: str
    author: str
    date: str
    covers: int | None
    record: str


@dataclass(frozen=True)
class QuestionStatus:
    name: str
    accuracy: Estimate | None
    curve: list[tuple[int, float]]
    coverage: dict[str, float]
    rules: list[RuleStatus]
    themes: list[State]
    advice: str


@dataclass(frozen=True)
class ProjectStatus:
    id: int
    title: str
    review_id: int | None
    version: str | None
    trained_at: float | None
    tasks: int
    labelled: int
    open_cards: int
    encoder: str
    activity: list[str]
    errors: list[str]
    notes: list[str]
    questions: list[QuestionStatus]


@dataclass(frozen=True)
class Status:
    workers: int
    problem: str | None
    projects: list[ProjectStatus]


def status(store: Store, scheduler: Scheduler, project_id: int | None = None) -> Status:
    hosts = scheduler.live_workers()
    workers = None if hosts is None else len(hosts)
    problems = {
        None: "Redis does not answer, so nothing retrains. Start `rulemill serve`, or check RULEMILL_REDIS_URL.",
        0: "No worker is running, so nothing retrains. Start `rulemill worker`.",
    }
    projects = store.projects.all() if project_id is None else [store.projects.get(project_id)]
    queue = None if workers is None else scheduler
    problem = problems.get(workers)
    if workers and (fault := scheduler.store_fault()):
        problem = f"Workers cannot write to the store, so nothing retrains. {fault}"
    return Status(workers or 0, problem, [_project(store, queue, project) for project in projects])


def _project(store: Store, scheduler: Scheduler | None, project: Project) -> ProjectStatus:
    schema, ledger = read_schema(project.label_config), Ledger(store, project)
    counts, runs, model = store.mirror.counts(project.id), store.runs.all(project.id), store.models.served(project)
    measured = store.projects.report(project.id, INSIGHTS).get("questions", {})
    sample = store.mirror.blind_sample(project)
    open_cards = sum(not card.ruling and card.data["card"]["kind"] != "own" for card in store.cards.all(project.id))
    activity = list(
        dict.fromkeys(run.activity or f"Running {_step(run)}" for run in runs if run.expires_at > time.time())
    )
    if counts["tasks"] < project.studio_tasks:
        activity.append(f"{counts['tasks']:,} of {project.studio_tasks:,} tasks read")
    if scheduler and (
        queued := [step for step in Step if any(scheduler.is_queued(part, project.id) for part in step.parts)]
    ):
        activity.append(f"Queued: {', '.join(queued)}")
    return ProjectStatus(
        id=project.id,
        title=project.title,
        review_id=project.review_id,
        version=model.version if model else None,
        trained_at=model.created_at if model else None,
        tasks=counts["tasks"],
        labelled=counts["labelled"],
        open_cards=open_cards,
        encoder=_encoder(store, project),
        activity=activity,
        errors=[*schema.problems, *dict.fromkeys(f"{_step(run)}: {run.error}" for run in runs if run.error)],
        notes=_notes(store, project, schema, counts),
        questions=[
            _question(each, ledger, sample, measured.get(each.name, {}), open_cards) for each in schema.questions
        ],
    )


def _step(run: Run) -> str:
    return run.step.partition("-")[0]


def _encoder(store: Store, project: Project) -> str:
    if not project.encoder:
        return "none; words and characters serve"
    done, waiting = store.texts.count(project.id, project.encoder), store.texts.count(project.id, "")
    progress = f"{done:,} of {done + waiting:,} texts embedded"
    if not project.encoder_ready:
        return f"{project.encoder} is not ready ({progress}); words and characters serve until it is"
    return f"{project.encoder} ({progress})" if waiting else project.encoder


def _notes(store: Store, project: Project, schema: Schema, counts: dict[str, int]) -> list[str]:
    notes = []
    if project.backend_title is None:
        notes.append(f"Rulemill is not among this project's models. To resume: rulemill connect {project.id}")
    if project.pinned:
        notes.append(f"Rolled back to model {project.pinned}. To resume: rulemill rollback {project.id} --resume")
    fields = ", ".join(field.template for source in schema.sources for field in source.fields)
    if schema.questions and counts["without_text"]:
        notes.append(
            f"{counts['without_text']:,} of the tasks are passed over: {fields} is missing, empty, a number, "
            f"a file that Label Studio does not serve, or over {MAX_TEXT_LENGTH:,} characters."
        )
    if len(some := store.texts.some(project.id, 20)) == 20 and len(set(some)) == 1:
        notes.append(f"All tasks seem to have the same text. Is {fields} the right field?")
    if counts["disputed"]:
        notes.append(f'Annotators disagree on {counts["disputed"]:,} of the tasks. See the "Check these" tab.')
    return notes


def rule_statuses(question: Question, ledger: Ledger, records: State) -> list[RuleStatus]:
    statuses = []
    for rule in (each for each in ledger.rules() if each.question == question.name):
        option, record = ledger.option(question, rule.label), records.get(rule.id, {})
        states = {
            "disabled": not rule.enabled,
            "label removed": option is None,
            "suspended": record.get("suspended"),
            "active, disputed": rule.disputed,
            "active": True,
        }
        statuses.append(
            RuleStatus(
                id=rule.id,
                kind=rule.kind,
                terms=rule.name,
                label=option.name if option else rule.label or "",
                state=next(state for state, holds in states.items() if holds),
                author=rule.author,
                date=rule.day,
                covers=record.get("covers"),
                record=f"{record['agreed']} of {record['seen']}" if record.get("seen") else "",
            )
        )
    return statuses


def _question(
    question: Question, ledger: Ledger, sample: list[Task], measured: State, open_cards: int
) -> QuestionStatus:
    # The latest, for earlier guesses came from models that knew less.
    audit = sorted(blind.scored(sample, question), key=lambda task: task.annotated_at)[-200:]
    right = [blind.is_right(ledger, question, task, task.blind_guess[question.name]) for task in audit]
    curve = [(size, value) for size, value in measured.get("curve", {}).get("points", [])]
    if not measured:
        advice = "Wait for the first training, or import some tasks."
    elif open_cards and (measured["best_use"] == "cards" or not question.options):
        advice = "A minute is now best spent on cards: open the review project."
    elif len(audit) >= 50 and has_levelled_off(curve):
        advice = "More labels have stopped paying. Finish with: rulemill export PROJECT_ID --precision 0.95"
    else:
        advice = 'A minute is now best spent on texts: open the "Label next" tab.'
    return QuestionStatus(
        name=question.name,
        accuracy=accuracy(right) if right else None,
        curve=curve,
        coverage=measured.get("coverage", {}),
        rules=rule_statuses(question, ledger, measured.get("records", {})),
        themes=measured.get("themes", []),
        advice=advice,
    )
