"""What a person said about a rule or a label, with who said it and when."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from rulemill.core.errors import InputError
from rulemill.core.mining.syntax import parse_pattern
from rulemill.core.state import digest

MAX_KEYWORDS = 200
MAX_NAME_LENGTH = 100

RulingKind = Literal["pattern", "keywords", "label"]


class Ruling(BaseModel):
    """Of kind "label", it says that the one term, a label that is gone, is now `label`."""

    model_config = ConfigDict(frozen=True)

    question: str
    kind: RulingKind
    asked: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    label: str | None = None
    """None for a rejection."""
    is_new_label: bool = False
    seen: int = 0
    author: str = ""
    at: str = ""
    """When it was said here, in UTC; later rulings overrule earlier ones."""
    date: str = ""
    """The day it was first approved, if that was earlier or elsewhere."""
    card: str = ""
    disputed: bool = False
    enabled: bool = True
    error: str = ""
    """Why it cannot take effect."""

    @property
    def id(self) -> str:
        """The same for the same terms, wherever they were approved and whichever label they give."""
        return digest(self.question, self.kind, sorted(self.kept or self.asked))[:6]

    @property
    def day(self) -> str:
        return self.date or self.at[:10]

    @property
    def name(self) -> str:
        return ", ".join(self.kept or self.asked)


def clean_terms(kind: RulingKind, terms: tuple[str, ...]) -> tuple[str, ...]:
    """Typed terms in their standard form."""
    terms = tuple(dict.fromkeys(filter(None, map(str.strip, terms))))
    if not terms:
        raise InputError("A rule needs a pattern or at least one word.")
    if kind == "pattern":
        return (str(parse_pattern(terms[0])),)
    if len(terms) > MAX_KEYWORDS or max(map(len, terms)) > MAX_NAME_LENGTH:
        raise InputError(f"A rule takes up to {MAX_KEYWORDS} words of up to {MAX_NAME_LENGTH} characters each.")
    return terms


def check_label_name(name: str) -> None:
    # Label Studio would read "$" in a label as the start of a variable.
    if len(name) > MAX_NAME_LENGTH or "$" in name or not name.isprintable():
        raise InputError(f'A label\'s name has at most {MAX_NAME_LENGTH} printable characters, and no "$".')
