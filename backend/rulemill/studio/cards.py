"""A card as a task of the review project."""

from collections.abc import Container, Iterator, Sequence
from html import escape
from typing import Literal, Self
from urllib.parse import quote

from jinja2 import Environment, PackageLoader
from pydantic import BaseModel, ConfigDict, ValidationError

from rulemill.core.rules import Span
from rulemill.studio.annotations import Json
from rulemill.studio.predictions import result
from rulemill.studio.preview import preview_data

CARD_VERSION = "Rulemill"

_EXCERPT_LENGTH = 220
_TITLE_WORDS = 4
_TEMPLATES = Environment(loader=PackageLoader("rulemill.studio"), autoescape=True, trim_blocks=True, lstrip_blocks=True)


class Excerpt(BaseModel):
    task: int
    text: str
    spans: tuple[Span, ...] = ()
    labels: tuple[str, ...] = ()
    """What a person called it."""
    is_counter: bool = False

    @classmethod
    def around(cls, task: int, text: str, spans: Sequence[Span], labels: Sequence[str], is_counter: bool) -> Self:
        """The part of `text` around the first span, cut between words."""
        first = min(spans, default=(0, 0))[0]
        start = max(0, min(first - _EXCERPT_LENGTH // 3, len(text) - _EXCERPT_LENGTH))
        if start and (space := text.find(" ", start, first)) >= 0:
            start = space + 1
        end = start + _EXCERPT_LENGTH
        if end < len(text) and (space := text.rfind(" ", end - 30, end)) >= 0:
            end = space
        lead = "… " if start else ""
        shift = len(lead) - start
        inside = sorted((left + shift, min(right, end) + shift) for left, right in spans if left < end)
        cut = lead + text[start:end] + (" …" if end < len(text) else "")
        return cls(task=task, text=cut, spans=tuple(inside), labels=tuple(labels), is_counter=is_counter)

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is highlighted."""
        done = 0
        for start, end in self.spans:
            yield self.text[done:start], False
            yield self.text[max(start, done) : end], True
            done = max(done, end)
        yield self.text[done:], False


class Face(BaseModel):
    """All that a card shows. It travels in the task's data, so an answer can be read from Label Studio alone."""

    model_config = ConfigDict(frozen=True)

    uid: str
    question: str
    kind: Literal["pattern", "keywords", "label", "own"]
    """Besides rules: "label" asks what became of a label that is gone, and "own" is a blank form."""
    terms: tuple[str, ...] = ()
    label: str | None = None
    options: dict[str, str] = {}
    """The question's labels: name by key."""
    name: str = ""
    covers: int = 0
    is_sampled: bool = False
    """Then `covers` is an estimate."""
    agreed: int = 0
    seen: int = 0
    excerpts: tuple[Excerpt, ...] = ()
    suspended: bool = False
    notice: str = ""
    names_question: bool = False
    language: str = "en"
    constructs: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Json) -> Self | None:
        """None for a task that somebody else put into the review project."""
        try:
            return cls.model_validate(task["data"].get("card"))
        except ValidationError:
            return None

    @property
    def label_name(self) -> str:
        return self.options.get(self.label or "", "")

    @property
    def title(self) -> str:
        terms = ", ".join(self.terms[:_TITLE_WORDS]) + (", …" if len(self.terms) > _TITLE_WORDS else "")
        titles = {
            "pattern": f"“{terms}”  →  {self.label_name}",
            "keywords": f"{terms}  →  {self.label_name}" if self.label else f"New theme: {self.name or terms}",
            "label": f"What became of the label “{terms}”?",
            "own": "Correct your rule" if self.notice else "Write a rule of your own",
        }
        return (f"{self.question}: " if self.names_question else "") + titles[self.kind]

    def without(self, tasks: Container[int]) -> Self:
        return self.model_copy(update={"excerpts": tuple(each for each in self.excerpts if each.task not in tasks)})

    def data(self) -> Json:
        words = self.terms if self.kind == "keywords" else ()
        return {
            "title": self.title,
            "labels": [_choice(key, name) for key, name in self.options.items()],
            "words": [_choice(word, word) for word in words],
            "pattern": self.terms[0] if self.terms and self.kind in ("pattern", "own") else "",
            "name": self.name,
            "html": _TEMPLATES.get_template("card.html").render(card=self),
            "card": self.model_dump(mode="json") | self._preview(),
        }

    def _preview(self) -> Json:
        texts = [excerpt.text for excerpt in self.excerpts]
        return {"preview": preview_data(texts, self.language, self.constructs)} if self.kind == "pattern" else {}

    def prediction(self, score: float) -> Json:
        """Ticks the proposed label and words."""
        ticked = {"label": [self.label] if self.label else [], "words": self.terms if self.kind == "keywords" else ()}
        results = [
            result(control, "title", "choices", {"choices": [_value(each) for each in values]})
            for control, values in ticked.items()
            if values
        ]
        return {"model_version": CARD_VERSION, "score": score, "result": results}


def _value(text: str) -> str:
    # The editor would expand a "$" in a choice's value.
    return quote(text, safe=" ")


def _choice(key: str, shown: str) -> Json:
    return {"value": _value(key), "html": escape(shown).replace("$", "&#36;")}
