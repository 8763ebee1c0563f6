"""What `rulemill rules` does to a project's rules."""

import getpass
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from redis import RedisError

from rulemill.core.classify.rulebook import RuleBook
from rulemill.core.errors import InputError
from rulemill.core.rules import Rule, RuleKind, Span
from rulemill.core.rulings import Ruling, RulingKind, clean_terms
from rulemill.core.settings import Settings
from rulemill.core.text.tokens import tokenize
from rulemill.files.rule_file import FiledRule
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.scheduler import Scheduler, Step
from rulemill.jobs.status import INSIGHTS, RuleStatus, rule_statuses
from rulemill.store.store import Store
from rulemill.studio.schema import Question, read_schema

_TRIED_TEXTS = 20_000


@dataclass(frozen=True)
class Trial:
    tried: int
    unlabelled: int
    labels: dict[str, int]
    examples: list[tuple[str, tuple[Span, ...]]]


class RuleEditor:
    def __init__(self, store: Store, scheduler: Scheduler, project_id: int) -> None:
        self._store, self._scheduler = store, scheduler
        self._project = store.projects.get(project_id)
        self._schema, self._ledger = read_schema(self._project.label_config), Ledger(store, self._project)

    def statuses(self) -> dict[str, list[RuleStatus]]:
        measured = self._store.projects.report(self._project.id, INSIGHTS).get("questions", {})
        return {
            each.name: rule_statuses(each, self._ledger, measured.get(each.name, {}).get("records", {}))
            for each in self._schema.questions
        }

    def add(self, question_name: str | None, kind: RulingKind, terms: Iterable[str], label: str) -> Ruling:
        question = self._schema.question(question_name)
        ruling = _written_now(question.name, kind, clean_terms(kind, tuple(terms)), _key(question, label))
        self._write([ruling])
        return ruling

    def relabel(self, question_name: str | None, old: str, new: str) -> None:
        question = self._schema.question(question_name)
        if question.option(old):
            raise InputError(f"{old!r} is still in the label config. Remove or rename it there first.")
        self._write([_written_now(question.name, "label", (old,), _key(question, new))])

    def switch(self, rule_id: str, *, enabled: bool) -> Ruling:
        rule = self._ledger.latest.get(rule_id)
        if rule is None or rule.label is None:
            raise InputError(f"There is no rule {rule_id!r}. `rulemill rules list {self._project.id}` shows the ids.")
        self._write([rule.model_copy(update={"enabled": enabled, "card": "", "at": _now(), "date": rule.day})])
        return rule

    def filed(self) -> list[FiledRule]:
        questions = {question.name: question for question in self._schema.questions}
        filed = []
        for rule in self._ledger.rules():
            option = self._ledger.option(questions[rule.question], rule.label) if rule.question in questions else None
            terms = {"pattern": rule.name} if rule.kind == "pattern" else {"keywords": rule.kept}
            about = {"question": rule.question, "author": rule.author, "date": rule.day, "enabled": rule.enabled}
            filed.append(FiledRule.model_validate(terms | about | {"label": option.name if option else rule.label}))
        return filed

    def take(self, filed: Iterable[FiledRule]) -> int:
        """All or none. Rules that the project has already, even with another label, stay as they are."""
        rulings = []
        for number, rule in enumerate(filed, 1):
            try:
                question = self._schema.question(rule.question if len(self._schema.questions) > 1 else None)
                ruling = _written_now(
                    question.name, rule.kind, clean_terms(rule.kind, rule.terms), _key(question, rule.label)
                )
            except InputError as error:
                raise InputError(f"Rule {number}: {error} Nothing was imported.") from None
            origin = {"author": rule.author or ruling.author, "date": str(rule.date or ""), "enabled": rule.enabled}
            rulings.append(ruling.model_copy(update=origin))
        present = {rule.id for rule in self._ledger.rules()}
        new = [ruling for ruling in rulings if ruling.id not in present]
        self._write(new)
        return len(new)

    def try_out(self, question_name: str | None, kind: RuleKind, terms: Iterable[str]) -> Trial:
        project, question = self._project, self._schema.question(question_name)
        source, settings = question.source.name, Settings(**project.settings)
        task_ids = [
            task_id
            for ranks in ((-1.0, 0.0), (0.0, 1.0))
            for task_id in self._store.texts.sample(project.id, source, ranks, _TRIED_TEXTS, None)
        ]
        stored = list(self._store.texts.by_task(project.id, source, task_ids).values())
        corpus = tokenize([each.text for each in stored])
        language = project.language or "en" if settings.language == "auto" else settings.language
        book = RuleBook([Rule(kind, clean_terms(kind, tuple(terms)), "")], [""], language, settings.constructs)
        rows, rules = book.fit(corpus).matches(corpus).nonzero()
        answers = self._store.mirror.answers_since(project.id, 0)
        said = [answers.get(stored[row].task_id, {}).get(question.name) for row in rows]
        labels = Counter(option.name for keys in said for option in self._ledger.options(question, keys or ()))
        examples = [
            (stored[row].text, spans)
            for row, spans in zip(rows, book.spans(corpus, rows[:10], rules[:10]), strict=False)
        ]
        return Trial(len(stored), said.count(None), dict(labels.most_common()), examples)

    def _write(self, rulings: Iterable[Ruling]) -> None:
        self._store.cards.write(self._project.uid, {ruling.id: ruling.model_dump(mode="json") for ruling in rulings})
        with suppress(RedisError):  # The timer then picks it up.
            self._scheduler.request(Step.LEARN, self._project.id)


def _key(question: Question, label: str) -> str:
    if option := question.option(label):
        return option.key
    names = ", ".join(option.name for option in question.options) or "no labels yet"
    raise InputError(f"{label!r} is not in the label config, which has {names}.")


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


def _written_now(question: str, kind: RulingKind, terms: tuple[str, ...], label: str) -> Ruling:
    return Ruling(question=question, kind=kind, kept=terms, label=label, author=getpass.getuser(), at=_now())
