"""All that people decided about a project's rules and labels, from cards and from the command line."""

from collections.abc import Iterable

from rulemill.core.rules import Decision
from rulemill.core.rulings import Ruling
from rulemill.core.state import digest
from rulemill.store.store import Store
from rulemill.store.tables import Project
from rulemill.studio.schema import Option, Question


class Ledger:
    def __init__(self, store: Store, project: Project) -> None:
        said = map(Ruling.model_validate, [*store.cards.answers(project.id), *store.cards.written(project.uid)])
        self.rulings = sorted(said, key=lambda ruling: (ruling.at, ruling.card, ruling.id))
        self.latest = {ruling.id: ruling for ruling in self.rulings if not ruling.error and ruling.name}
        """The last word on each set of terms."""
        self.digest = digest(self.rulings)
        self._successors = {
            (ruling.question, ruling.name): ruling.label if ruling.enabled else None
            for ruling in self.latest.values()
            if ruling.kind == "label"
        }

    def option(self, question: Question, label: str | None) -> Option | None:
        """Today's option for a stored label, through any renames and merges. None if it was removed."""
        followed = set()
        while label is not None and label not in followed:
            if option := question.option(label):
                return option
            followed.add(label)
            label = self._successors.get((question.name, label))
        return None

    def options(self, question: Question, labels: Iterable[str]) -> tuple[Option, ...]:
        return tuple(dict.fromkeys(filter(None, (self.option(question, label) for label in labels))))

    def unexplained(self, question: Question, labels: Iterable[str]) -> list[str]:
        """Labels of texts or rules that are not in the config, and that nobody has been asked about."""
        used = {
            *labels,
            *(rule.label for rule in self.latest.values() if rule.question == question.name and rule.label),
        }
        return sorted(
            each for each in used if not question.option(each) and (question.name, each) not in self._successors
        )

    def rules(self) -> list[Ruling]:
        """The accepted ones, disabled or not."""
        return [ruling for ruling in self.latest.values() if ruling.kind != "label" and ruling.label is not None]

    def named_on_cards(self, question: Question) -> frozenset[str]:
        named = (rule for rule in self.rules() if rule.question == question.name and rule.is_new_label and rule.enabled)
        return frozenset(option.name for rule in named if (option := self.option(question, rule.label)))

    def decisions(self, question: Question) -> list[Decision]:
        """For the learner. A rule that is disabled, replaced or without its label is a rejection: not asked again."""
        decisions = []
        for ruling in self.rulings:
            if ruling.question != question.name or ruling.kind == "label" or not ruling.name:
                continue
            option = self.option(question, ruling.label)
            if option and ruling.enabled and self.latest.get(ruling.id) is ruling:
                decisions.append(Decision(ruling.kind, ruling.asked, option.name, ruling.kept, ruling.seen))
            elif asked := ruling.asked or (() if ruling.error else ruling.kept):
                decisions.append(Decision(ruling.kind, asked, None, seen=ruling.seen))
        return decisions
