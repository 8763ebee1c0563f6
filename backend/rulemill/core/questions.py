"""What the learner puts to people: a text to label, or a card to decide."""

from dataclasses import dataclass
from typing import Literal

from rulemill.core.rules import RuleKind, Span


@dataclass(frozen=True)
class TextQuestion:
    index: int
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Example:
    """A text of the pool, with the places where a card matches it."""

    index: int
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Card:
    """A proposed rule with its evidence. A pattern card has one term."""

    kind: RuleKind
    terms: tuple[str, ...]
    label: str | None
    """The proposed label; None for a theme that no label fits."""
    name: str = ""
    """A name for a new theme."""
    covers: int = 0
    """Unlabelled texts that it matches."""
    agreed: int = 0
    seen: int = 0
    """Labelled texts that it matches; `agreed` of them carry the proposed label."""
    examples: tuple[Example, ...] = ()
    counter_examples: tuple[Example, ...] = ()
    suspended: bool = False
    """An accepted rule that returns because labels contradict it."""


Question = TextQuestion | Card
