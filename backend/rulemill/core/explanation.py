"""A prediction with its reason."""

from dataclasses import dataclass
from typing import Literal

from rulemill.core.rules import Span

Source = Literal["pattern", "keywords", "model"]


@dataclass(frozen=True)
class Explanation:
    labels: tuple[str, ...]
    """Best first. Empty when there is nothing to go on; more than one only for multi-label questions."""
    confidence: float
    source: Source
    rule: str | None = None
    spans: tuple[Span, ...] = ()
    """The rule's match, or the words that weighed most for the model."""

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None
