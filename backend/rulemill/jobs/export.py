"""Every task's label with its confidence and origin, straight from the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from rulemill.core.errors import InputError
from rulemill.core.explanation import Explanation
from rulemill.core.learner.audit import audit_size_needed, precision_threshold
from rulemill.files.origins import origin_columns
from rulemill.jobs import blind
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.pools import Pools
from rulemill.jobs.serving import Answerer, Predictor
from rulemill.store.store import Store
from rulemill.store.tables import Project, Task
from rulemill.store.texts import StoredText
from rulemill.studio.schema import Option, Question, read_schema
from rulemill.studio.tasks import answers_to

_BATCH = 5000
_CONFIDENCE_SAMPLE = 20_000


@dataclass(frozen=True)
class Labeller:
    answerer: Answerer | None
    threshold: float = 0.0
    note: str = ""


class Export:
    """With `precision`, the machine labels only the texts for which the blind sample supports it."""

    def __init__(self, store: Store, project: Project, precision: float | None) -> None:
        self._store, self._project = store, project
        self._schema, self._ledger = read_schema(project.label_config), Ledger(store, project)
        self._predictor = Predictor(store)
        served = self._predictor.served(project)
        if served is None:
            raise InputError(f"Project {project.id} has no model yet. `rulemill status` says why.")
        answers = store.mirror.answers_since(project.id, 0)
        self._said = {each.name: answers_to(each.name, answers) for each in self._schema.questions}
        self.labellers = {each.name: Labeller(served.answerers.get(each.name)) for each in self._schema.questions}
        if precision is not None:
            pools = Pools(store)
            self.labellers = {each.name: self._audited(each, pools, precision) for each in self._schema.questions}

    def rows(self) -> Iterator[dict[str, object]]:
        """One for each task and question. Texts that are left to people have no label and no origin."""
        last = 0
        while tasks := self._store.mirror.after(self._project.id, last, _BATCH):
            yield from self._batch(tasks)
            last = tasks[-1].id

    def _audited(self, question: Question, pools: Pools, precision: float) -> Labeller:
        project, needed = self._project, audit_size_needed(precision)
        sample = self._store.mirror.blind_sample(project)
        source = question.source.name
        stored = self._store.texts.by_task(project.id, source, [task.id for task in sample])
        # People may have passed over hard texts. Only up to the first open task, in the order drawn, is it random.
        done = list(takewhile(lambda task: not blind.is_waiting(task), (task for task in sample if task.id in stored)))
        audit = blind.scored(done, question)
        pool = pools.current(project, self._ledger).get(question.name)
        if len(audit) < needed or pool is None:
            hint = "" if len(sample) >= 2 * needed else ' For a larger sample, set the extra parameter "blind_share".'
            note = f"{len(audit)} blind labels cannot support a precision of {precision}; that takes at least {needed}."
            return Labeller(None, note=f'{note} Label the "Blind sample" tab.{hint}')
        # The model that is audited is the one that labels, and it has not seen the audit.
        answerer = Answerer(pool.fitted_on(pool.answers.keys() - {task.id for task in audit}), pool.keys)
        guesses = answerer.explain([stored[task.id] for task in audit])
        right = [
            blind.is_right(self._ledger, question, task, each.labels) for task, each in zip(audit, guesses, strict=True)
        ]
        remaining = self._store.texts.sample(project.id, source, (0.0, 1.0), _CONFIDENCE_SAMPLE, None)
        others = answerer.explain(list(self._store.texts.by_task(project.id, source, remaining).values()))
        threshold = precision_threshold(_confidences(guesses), right, precision, _confidences(others))
        if threshold is None:
            return Labeller(
                None, note=f"{len(audit)} blind labels support a precision of {precision} for no text. Label more."
            )
        return Labeller(
            answerer, threshold, f"{len(audit)} blind labels support it from a confidence of {threshold:.3f}."
        )

    def _batch(self, tasks: Sequence[Task]) -> Iterator[dict[str, object]]:
        questions, task_ids = self._schema.questions, [task.id for task in tasks]
        texts = self._predictor.stored_texts(self._project, self._schema, task_ids)
        guesses = {each.name: self._guesses(each, tasks, texts[each.source.name]) for each in questions}
        for task in tasks:
            picks: dict[str, Sequence[Option]] = {}
            for question in questions:
                said, stored = self._said[question.name].get(task.id), texts[question.source.name].get(task.id)
                guess = guesses[question.name].get(task.id) if self._schema.is_shown(question, picks) else None
                keys = guess.labels if guess else said or ()
                picks[question.name] = self._ledger.options(question, keys)
                # A person's label is written even if the config has lost it.
                lost = [key for key in said or () if not self._ledger.option(question, key)]
                names = [option.name for option in picks[question.name]] + lost
                yield {
                    "task": task.id,
                    **({"question": question.name} if len(questions) > 1 else {}),
                    "text": stored.text if stored else "",
                    "label": names if question.multiple else next(iter(names), None),
                    **origin_columns(by_person=said is not None, guess=guess),
                }

    def _guesses(
        self, question: Question, tasks: Sequence[Task], texts: Mapping[int, StoredText]
    ) -> dict[int, Explanation]:
        labeller = self.labellers[question.name]
        if labeller.answerer is None:
            return {}
        wanted = [texts[task.id] for task in tasks if task.id in texts and task.id not in self._said[question.name]]
        return {
            text.task_id: guess
            for text, guess in zip(wanted, labeller.answerer.explain(wanted), strict=True)
            if self._ledger.options(question, guess.labels) and guess.confidence >= labeller.threshold
        }


def _confidences(guesses: Sequence[Explanation]) -> np.ndarray:
    return np.array([each.confidence if each.labels else 0.0 for each in guesses])
