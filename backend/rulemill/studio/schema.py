"""Reads from a label config which questions Rulemill can answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rulemill.core.errors import InputError
from rulemill.studio import markup
from rulemill.studio.annotations import PATH_SEPARATOR
from rulemill.studio.fields import Field, Source
from rulemill.studio.markup import Tag

WHY_PREFIX = "rulemill_why_"
"""Starts the name of the hidden control that highlights evidence in a Text tag."""

_TEXT_TAGS = ("text", "hypertext", "paragraphs")
_CONTROLS = ("choices", "taxonomy", "rating")
_MAX_RATING = 100


@dataclass(frozen=True)
class Option:
    path: tuple[str, ...]
    """What annotations store: at each level the alias, or else the value."""
    name: str
    hint: str = ""
    is_leaf: bool = True

    @property
    def key(self) -> str:
        return PATH_SEPARATOR.join(self.path)


@dataclass(frozen=True)
class Condition:
    """A question is shown only if one of `values` (or any, if there are none) is chosen in `control`, or is not."""

    control: str
    values: frozenset[str]
    selected: bool


@dataclass(frozen=True)
class Question:
    name: str
    kind: str
    source: Source
    options: tuple[Option, ...]
    multiple: bool
    stores_paths: bool
    conditions: tuple[Condition, ...]
    why_control: str | None

    @cached_property
    def _by_spelling(self) -> dict[str, Option]:
        loose = {text.casefold(): option for option in self.options for text in (option.name, option.key)}
        return loose | {option.key: option for option in self.options}

    def option(self, label: str) -> Option | None:
        """By its stored key, or by its name in any letter case."""
        return self._by_spelling.get(label) or self._by_spelling.get(label.casefold())


@dataclass(frozen=True)
class Schema:
    questions: tuple[Question, ...]
    problems: tuple[str, ...]
    """Why other controls, or the whole config, cannot be served."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(dict.fromkeys(question.source for question in self.questions))

    def question(self, name: str | None) -> Question:
        """The question of that name; without a name, the only one."""
        found = [question for question in self.questions if name in (None, question.name)]
        if len(found) != 1:
            names = ", ".join(question.name for question in self.questions)
            raise InputError(f"Name one of the project's questions: {names}." if names else " ".join(self.problems))
        return found[0]

    def is_shown(self, question: Question, answers: Mapping[str, Sequence[Option]]) -> bool:
        def holds(condition: Condition) -> bool:
            asked = [name for name in answers if condition.control in (name, "") and name != question.name]
            picked = {text for name in asked for option in answers[name] for text in (option.name, *option.path)}
            return bool(picked & condition.values if condition.values else picked) == condition.selected

        return all(map(holds, question.conditions))


@lru_cache(maxsize=64)
def read_schema(config: str) -> Schema:
    tags = list(markup.parse(config).walk())
    named = {tag.get("name"): tag for tag in tags}
    controls = [tag for tag in tags if tag.kind in _CONTROLS and not tag.is_on("perRegion")]
    targets = {control.get("toName") for control in controls}
    # A title beside the body, say: it helps every question, as no question is about it alone.
    context = [tag for tag in tags if _is_text(tag) and tag.get("name") not in targets]
    questions, problems = [], []
    for control in controls:
        try:
            questions.append(_question(control, named, context))
        except InputError as error:
            problems.append(f'<{control.kind.title()} name="{control.get("name")}"> cannot be served: {error}')
    if not controls:
        found = ", ".join(sorted({f"<{tag.kind.title()}>" for tag in tags if tag.get("toName")})) or "no control"
        problems.append(
            f"The label config has {found} and nothing that classifies a whole text. "
            "Add <Choices>, <Taxonomy> or <Rating>; to start without labels, put just <View/> into <Choices>."
        )
    return Schema(tuple(questions), tuple(problems))


def _is_text(tag: Tag) -> bool:
    return tag.kind in _TEXT_TAGS and "$" in tag.get("value")


def _question(control: Tag, named: Mapping[str, Tag], context: Sequence[Tag]) -> Question:
    if any(tag.kind == "repeater" for tag in control.lineage()) or control.is_on("perItem"):
        raise InputError("it is asked once per item. Import each item as a task of its own.")
    if control.get("value").startswith("$") or control.get("apiUrl"):
        raise InputError("its labels are not in the config. List them as <Choice> tags.")
    target = named.get(control.get("toName"))
    if target is None or not _is_text(target):
        about = f"<{target.kind.title()}>" if target else "no tag"
        raise InputError(
            f"its toName points at {about}. Point it at a <Text>, <HyperText> or <Paragraphs> with a $value."
        )
    if target.kind == "paragraphs" and target.get("valueType") == "url":
        raise InputError('its <Paragraphs> has valueType="url". Put the paragraphs into the task data.')
    is_taxonomy = control.kind == "taxonomy"
    why_control = WHY_PREFIX + target.get("name")
    return Question(
        name=control.get("name"),
        kind=control.kind,
        source=Source(target.get("name"), tuple(map(_field, [target, *context]))),
        options=_ratings(control) if control.kind == "rating" else _distinct(list(_choices(control, (), ()))),
        multiple=control.get("maxUsages") != "1" if is_taxonomy else control.get("choice").lower() == "multiple",
        stores_paths=is_taxonomy or control.is_on("allowNested"),
        conditions=tuple(_conditions(control)),
        why_control=why_control if why_control in named and target.kind == "text" else None,
    )


def _field(tag: Tag) -> Field:
    return Field(tag.kind, tag.get("value"), tag.get("valueType") == "url", tag.get("textKey") or "text")


def _ratings(control: Tag) -> tuple[Option, ...]:
    highest = control.get("maxRating") or "5"
    if highest not in map(str, range(1, _MAX_RATING + 1)):
        raise InputError(f"set its maxRating to a whole number from 1 to {_MAX_RATING}.")
    return tuple(Option((str(stars),), str(stars)) for stars in range(1, int(highest) + 1))


def _choices(parent: Tag, path: tuple[str, ...], names: tuple[str, ...]) -> Iterator[Option]:
    for tag in parent.children:
        if tag.kind != "choice" or not tag.get("value"):
            yield from _choices(tag, path, names)
            continue
        own_path, own_names = (*path, tag.get("alias") or tag.get("value")), (*names, tag.get("value"))
        below = list(_choices(tag, own_path, own_names))
        yield Option(own_path, PATH_SEPARATOR.join(own_names), tag.get("hint"), is_leaf=not below)
        yield from below


def _distinct(options: Sequence[Option]) -> tuple[Option, ...]:
    """The model knows labels by name, so two aliases of one value need two names."""
    by_name: dict[str, Option] = {}
    for option in {option.key: option for option in options}.values():
        name = f"{option.name} ({option.key})" if option.name in by_name else option.name
        by_name[name] = Option(option.path, name, option.hint, option.is_leaf)
    return tuple(by_name.values())


def _conditions(control: Tag) -> Iterator[Condition]:
    for tag in control.lineage():
        if (when := tag.get("visibleWhen")) in ("choice-selected", "choice-unselected"):
            values = frozenset(filter(None, map(str.strip, tag.get("whenChoiceValue").split(","))))
            yield Condition(tag.get("whenTagName"), values, selected=when == "choice-selected")
