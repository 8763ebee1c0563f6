"""The blind sample: random tasks that get no pre-annotation, so that accuracy can be measured honestly."""

from collections.abc import Sequence

from rulemill.core.settings import Settings
from rulemill.core.state import digest
from rulemill.jobs.ledger import Ledger
from rulemill.store.tables import Project, Task
from rulemill.studio.schema import Question

USUAL_SHARE = 0.05
USUAL_SIZE = 400
SMALLEST_PROJECT = 200


def draw(project: Project, task_id: int) -> float:
    return (int(digest(project.uid, task_id), 16) >> 12) / 2**52


def blind_share(settings: Settings, tasks: int) -> float:
    if settings.blind_share is not None:
        return settings.blind_share
    return min(USUAL_SHARE, USUAL_SIZE / tasks) if tasks >= SMALLEST_PROJECT else 0.0


def is_waiting(task: Task) -> bool:
    return not (task.labelled or task.finished or task.skipped)


def scored(sample: Sequence[Task], question: Question) -> list[Task]:
    """Those that were labelled blind."""
    return [task for task in sample if question.name in task.blind_guess and question.name in task.answers]


def is_right(ledger: Ledger, question: Question, task: Task, guess: Sequence[str]) -> bool:
    return set(ledger.options(question, guess)) == set(ledger.options(question, task.answers[question.name]))
