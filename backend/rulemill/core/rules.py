"""Rules, and the decisions that make them."""

from dataclasses import dataclass
from typing import Literal

RuleKind = Literal["pattern", "keywords"]
Span = tuple[int, int]
"""Start and end in code points, as Python slices and Label Studio count them."""


@dataclass(frozen=True)
class Rule:
    """One pattern, or one bag of keywords, and the label that it gives."""

    kind: RuleKind
    terms: tuple[str, ...]
    label: str

    @property
    def name(self) -> str:
        return ", ".join(self.terms)


@dataclass(frozen=True)
class Decision:
    """A person's answer to a card, or a rule that they wrote (then nothing was asked)."""

    kind: RuleKind
    asked: tuple[str, ...]
    label: str | None
    """None rejects the card."""
    kept: tuple[str, ...] = ()
    seen: int = 0
    """How many labelled texts the card's record held, so that only later evidence reopens the question."""

    @property
    def rule(self) -> Rule | None:
        return Rule(self.kind, self.kept, self.label) if self.label is not None and self.kept else None


@dataclass(frozen=True)
class RuleRecord:
    """How an accepted rule fares in the pool."""

    rule: Rule
    covers: int
    """Unlabelled texts that it matches."""
    agreed: int
    seen: int
    """Labelled texts that it matches; `agreed` of them carry its label."""
    suspended: bool
