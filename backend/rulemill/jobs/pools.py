"""Keeps a warm Learner for each question, and feeds it what changed in the store."""

from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rulemill.core.classify.hybrid import HybridClassifier
from rulemill.core.classify.pool import UNLABELLED_LIMIT
from rulemill.core.learner.learner import Learner
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.state import State, digest
from rulemill.core.text.encoder import load_encoder
from rulemill.jobs.ledger import Ledger
from rulemill.store.store import Store
from rulemill.store.tables import Project
from rulemill.store.texts import StoredText
from rulemill.studio.schema import Option, Question, read_schema
from rulemill.studio.tasks import answers_to

LABELLED_LIMIT = 100_000
EMBEDDED_ON_THE_SPOT = 100
"""A few labelled texts are embedded at once; many wait for the `embed` step."""
WARM_PROJECTS = 4

THEMES = "themes "
"""Starts the name of each report that holds a clusterer's state."""


def encoder_in_use(project: Project) -> str | None:
    return project.encoder if project.encoder_ready else None


def last_rank_in_pools(project: Project) -> float:
    """About twice as far as the sample of unlabelled texts reaches."""
    return project.blind_share + 2 * UNLABELLED_LIMIT / max(project.studio_tasks, 1)


def inputs_of(project: Project, ledger: Ledger) -> str:
    """Changes whenever anything does that a model is fitted on."""
    counters = project.revision, project.intake, project.epoch
    return digest(counters, project.label_config, project.settings, encoder_in_use(project)) + ledger.digest


def themes_report(question: Question, encoder: str | None) -> str:
    return THEMES + digest(question.name, encoder)


@dataclass(frozen=True)
class _Setup:
    """What a Learner cannot change once it is made."""

    options: tuple[Option, ...]
    discovered: frozenset[str]
    """The Learner gets these by way of their rules, which tells it that there may be more themes to name."""
    multiple: bool
    settings: Settings


class Pool:
    """A question's labelled texts and a random sample of the others, without the blind sample's."""

    def __init__(self, store: Store, question: Question, setup: _Setup, encoder: str | None) -> None:
        self._store, self.question, self.setup, self.encoder = store, question, setup, encoder
        self._learner: Learner | None = None
        self._intake, self._labelled = -1, 0
        """As they were when the sample was last topped up."""
        self._absent: set[int] = set()
        self._decisions: Sequence[Decision] = ()
        self.task_ids: list[int] = []
        self.texts: list[str] = []
        self.row_of: dict[int, int] = {}
        self.answers: dict[int, tuple[str, ...]] = {}
        """Label names by task, oldest first."""
        self.stored_labels: set[str] = set()
        self.scale = 1.0
        """How many of the project's unlabelled texts each one here stands for."""

    @property
    def learner(self) -> Learner:
        assert self._learner, "pools without texts are never handed out"
        return self._learner

    def take_in(self, project: Project, answers: Mapping[int, tuple[str, ...]], decisions: Sequence[Decision]) -> bool:
        """False if the pool no longer stands for the project, and a new one should take its place."""
        sample: list[int] = []
        if project.intake != self._intake or len(answers) - self._labelled > UNLABELLED_LIMIT // 10:
            self._labelled = len(answers)
            source, ranks = self.question.source.name, (project.blind_share, 1.0)
            drawn = self._store.texts.sample(project.id, source, ranks, UNLABELLED_LIMIT, self.encoder)
            sample = [task_id for task_id in drawn if task_id not in self.row_of]
            room = max(0, UNLABELLED_LIMIT - len(self.row_of.keys() - answers.keys()))
            if len(sample) - room > UNLABELLED_LIMIT // 2 or len(self.task_ids) > 2 * LABELLED_LIMIT:
                return False
            sample, self._intake, self._absent = sample[:room], project.intake, set()
        labelled = [
            each for each in list(answers)[-LABELLED_LIMIT:] if each not in self.row_of and each not in self._absent
        ]
        self._add(project, sorted({*labelled, *sample}))
        self.answers = {task_id: names for task_id, names in answers.items() if task_id in self.row_of}
        self._decisions = decisions
        unlabelled = len(self.texts) - len(self.answers)
        is_sample = unlabelled > UNLABELLED_LIMIT // 2 and project.studio_tasks - len(answers) > 1.2 * unlabelled
        self.scale = (project.studio_tasks - len(answers)) / unlabelled if is_sample else 1.0
        if self._learner:
            self._tell(self.answers)
        return True

    def in_project(self, count: int) -> int:
        """A count of unlabelled texts here as one for the whole project."""
        return _scaled(count, self.scale)

    def any_in_project(self, project: Project, count: int) -> int:
        """The same for a count of any texts, labelled or not."""
        return _scaled(count, 1.0 if self.scale == 1 else project.studio_tasks / len(self.texts))

    def model_state(self) -> State:
        return {"classifier": self.learner.classifier().to_state(), "keys": self.keys}

    @property
    def keys(self) -> dict[str, str]:
        return {option.name: option.key for option in self.setup.options}

    def fitted_on(self, task_ids: Collection[int]) -> HybridClassifier:
        """The classifier that these tasks' labels alone would give."""
        self._tell({task_id: self.answers[task_id] for task_id in task_ids})
        try:
            return self.learner.classifier()
        finally:
            self._tell(self.answers)

    def _tell(self, answers: Mapping[int, tuple[str, ...]]) -> None:
        self.learner.update({self.row_of[task_id]: names for task_id, names in answers.items()}, self._decisions)

    def _add(self, project: Project, task_ids: Sequence[int]) -> None:
        found = self._store.texts.by_task(project.id, self.question.source.name, task_ids)
        stored = [found[task_id] for task_id in task_ids if task_id in found]
        stored, embeddings = self._with_embeddings(project, stored, self.encoder) if self.encoder else (stored, None)
        self._absent |= set(task_ids) - {each.task_id for each in stored}
        if not stored:
            return
        texts = [each.text for each in stored]
        if self._learner:
            self._learner.extend(texts, embeddings)
        else:
            self._learner = Learner(
                texts,
                [option.name for option in self.setup.options if option.name not in self.setup.discovered],
                hints={option.name: option.hint for option in self.setup.options if option.hint},
                multiple=self.setup.multiple,
                settings=self.setup.settings,
                embeddings=embeddings,
                themes=self._store.projects.report(project.id, themes_report(self.question, self.encoder)) or None,
                random_state=0,
            )
        self.row_of |= {each.task_id: row for row, each in enumerate(stored, len(self.task_ids))}
        self.task_ids += [each.task_id for each in stored]
        self.texts += texts

    def _with_embeddings(
        self, project: Project, stored: list[StoredText], encoder: str
    ) -> tuple[list[StoredText], np.ndarray | None]:
        vectors = {each.task_id: vector for each in stored if (vector := each.embedding(encoder)) is not None}
        lacking = [each for each in stored if each.task_id not in vectors]
        if 0 < len(lacking) <= EMBEDDED_ON_THE_SPOT:
            fresh = load_encoder(encoder).encode([each.text for each in lacking]).astype(np.float16)
            self._store.texts.save_embeddings(project.id, lacking, encoder, fresh)
            vectors |= {each.task_id: vector for each, vector in zip(lacking, fresh, strict=True)}
        ready = [each for each in stored if each.task_id in vectors]
        return ready, np.stack([vectors[each.task_id] for each in ready]) if ready else None


def _scaled(count: int, scale: float) -> int:
    """An estimate gets two digits."""
    return int(count if scale == 1 else float(f"{count * scale:.2g}"))


@dataclass
class _Warm:
    epoch: int
    reading: str
    revision: int = 0
    answers: dict[int, dict[str, list[str]]] = field(default_factory=dict)
    pools: dict[str, Pool] = field(default_factory=dict)


class Pools:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._warm: OrderedDict[str, _Warm] = OrderedDict()

    def current(self, project: Project, ledger: Ledger) -> dict[str, Pool]:
        """By question, for those that have any text."""
        # Taken out until it is whole again, so that a fault halfway leaves nothing half fed.
        warm = self._warm.pop(project.uid, None)
        if (
            not warm
            or (warm.epoch, warm.reading) != (project.epoch, project.reading)
            or warm.revision > project.revision
        ):
            warm = _Warm(project.epoch, project.reading)
        for task_id, answers in self._store.mirror.answers_since(project.id, warm.revision).items():
            warm.answers.pop(task_id, None)  # A changed answer is the latest.
            warm.answers[task_id] = answers
        warm.revision = project.revision
        questions = read_schema(project.label_config).questions
        warm.pools = {question.name: self._pool(project, ledger, question, warm) for question in questions}
        self._warm[project.uid] = warm
        while len(self._warm) > WARM_PROJECTS:
            self._warm.popitem(last=False)
        return {name: pool for name, pool in warm.pools.items() if pool.texts}

    def _pool(self, project: Project, ledger: Ledger, question: Question, warm: _Warm) -> Pool:
        @cache
        def names(stored: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(option.name for option in ledger.options(question, stored))

        said = answers_to(question.name, warm.answers)
        # An answer whose labels were all removed is no answer; an empty one says that no label applies.
        answers = {task_id: names(stored) for task_id, stored in said.items() if names(stored) or not stored}
        decisions = ledger.decisions(question)
        kinds = set(answers.values())
        used = {name for kind in kinds for name in kind} | {decision.label for decision in decisions}
        encoder = encoder_in_use(project)
        setup = _Setup(
            options=tuple(option for option in question.options if option.is_leaf or option.name in used),
            discovered=ledger.named_on_cards(question),
            # A Taxonomy allows several paths unless it says otherwise, yet most teams pick one.
            multiple=question.multiple and (question.kind != "taxonomy" or any(len(kind) > 1 for kind in kinds)),
            settings=Settings.model_validate(project.settings | {"encoder": encoder or "none"}),
        )
        # Taken out, so that one that is replaced goes before its successor is filled.
        pool = warm.pools.pop(question.name, None)
        if not (pool and pool.setup == setup and pool.take_in(project, answers, decisions)):
            pool = Pool(self._store, question, setup, encoder)
            pool.take_in(project, answers, decisions)
        pool.question, pool.stored_labels = question, {label for stored in set(said.values()) for label in stored}
        return pool
