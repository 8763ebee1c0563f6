"""Gets a question's text out of a task's data."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Any

from rulemill.studio.annotations import Json

MAX_TEXT_LENGTH = 200_000
MAX_MARKUP_LENGTH = 5_000_000
"""Before HTML is stripped of its tags."""

Fetch = Callable[[str], str]
"""The content behind a URL in task data, or "" if it cannot be had."""

_BETWEEN_FIELDS = "\u2029\n"
_VARIABLE = re.compile(r"\$([\w\[\].]*[\w\]])")
_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote"}


@dataclass(frozen=True)
class Field:
    """A Text, HyperText or Paragraphs tag."""

    kind: str
    template: str
    is_url: bool = False
    text_key: str = "text"

    def read(self, data: Json, fetch: Fetch) -> str:
        # Splitting leaves the variables' names at the odd places.
        pieces = enumerate(_VARIABLE.split(self.template))
        text = _joined("", (self._as_text(_look_up(data, each)) if place % 2 else each for place, each in pieces))
        text = _joined("", [fetch(text)]) if self.is_url and text else text
        return _visible_text(text) if self.kind == "hypertext" else text

    def _as_text(self, value: Any) -> str:
        if isinstance(value, list):
            parts = (part.get(self.text_key) if isinstance(part, dict) else part for part in value)
            return "\n".join(part for part in parts if isinstance(part, str))
        return value if isinstance(value, str) else ""


@dataclass(frozen=True)
class Source:
    """The fields that a question is about. Its own comes first, so that offsets into that field hold."""

    name: str
    fields: tuple[Field, ...]

    @property
    def needs_fetching(self) -> bool:
        return any(field.is_url for field in self.fields)

    def read(self, data: Json, fetch: Fetch = lambda _url: "") -> str:
        """Empty for a task that is passed over: its text is missing, blank, a number or past the limit."""
        try:
            text = _joined(_BETWEEN_FIELDS, (field.read(data, fetch) for field in self.fields))
        except OverflowError:
            return ""
        if len(text) > MAX_TEXT_LENGTH or not text.strip():
            return ""
        # JSON can hold NULs and lone surrogates, which databases refuse. One character each keeps the offsets.
        return text.replace("\0", " ").encode(errors="replace").decode()


def own_field(text: str) -> str:
    """The part of a source's text that its own field holds."""
    return text.partition(_BETWEEN_FIELDS)[0]


def _joined(separator: str, parts: Iterable[str]) -> str:
    """Gives up early, as a config may name one long value many times."""
    taken, length = [], 0
    for part in parts:
        if (length := length + len(part)) > MAX_MARKUP_LENGTH:
            raise OverflowError
        taken.append(part)
    return separator.join(taken)


def _look_up(data: Json, path: str) -> Any:
    if path in data:
        return data[path]
    value: Any = data
    for step in re.findall(r"\w+", path):
        if isinstance(value, list):
            value = dict(zip(map(str, range(len(value))), value, strict=True))
        value = value.get(step) if isinstance(value, dict) else None
    return data.get("$undefined$") if value is None else value


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object = None) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self.handle_starttag(tag)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.parts.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # The base class asserts on "<![" that it does not know; browsers read a comment.
        return self.parse_bogus_comment(i)


def _visible_text(html: str) -> str:
    collector = _TextCollector()
    collector.feed(html)
    collector.close()
    return "".join(collector.parts).strip()
