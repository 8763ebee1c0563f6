"""Changes to label configs. In a project that exists, Rulemill only ever adds."""

from collections.abc import Iterable, Sequence
from xml.sax.saxutils import quoteattr

from rulemill.studio import markup
from rulemill.studio.schema import WHY_PREFIX, read_schema

# The editor draws the regions of a per-region control that is never visible, and does not submit them.
# Beside a question without labels, Label Studio refuses a control that has only one choice.
_WHY = """<Choices name={name} toName={target} perRegion="true" visibleWhen="choice-selected" \
whenTagName={control} whenChoiceValue="rulemill-never">\
<Choice value="evidence"/><Choice value="unused"/></Choices>"""
_WHY_STYLE = "<Style>.htx-highlight {background-color: #ffc40055 !important}</Style>"


def with_labels(config: str, control: str, labels: Iterable[str]) -> str:
    for label in labels:
        config = markup.append_child(config, _control(config, control), f"<Choice value={quoteattr(label)}/>")
    return config


def with_only_labels(config: str, control: str, paths: Iterable[Sequence[str]]) -> str:
    """For a new project: a template with a file's labels in place of its own."""
    tag, encoded = _control(config, control), config.encode()
    start = encoded.index(b">", tag.start) + 1
    return f"{encoded[:start].decode()}\n    {_nested(list(paths))}\n  {encoded[tag.closing :].decode()}"


def _nested(paths: Sequence[Sequence[str]]) -> str:
    heads = dict.fromkeys(path[0] for path in paths if path)
    below = {head: _nested([path[1:] for path in paths if path and path[0] == head]) for head in heads}
    return "\n    ".join(
        f"<Choice value={quoteattr(head)}>{inner}</Choice>" if inner else f"<Choice value={quoteattr(head)}/>"
        for head, inner in below.items()
    )


def _control(config: str, name: str) -> markup.Tag:
    return next(tag for tag in markup.parse(config).walk() if tag.get("name") == name and tag.get("toName"))


def with_highlights(config: str) -> str:
    """`config` with what it takes to highlight evidence in each <Text> that a question is about."""
    lacking = {
        question.source.name: question.name
        for question in read_schema(config).questions
        if question.source.fields[0].kind == "text" and not question.why_control
    }
    additions = [
        _WHY.format(name=quoteattr(WHY_PREFIX + target), target=quoteattr(target), control=quoteattr(control))
        for target, control in lacking.items()
    ]
    if not additions:
        return config
    return markup.append_child(config, markup.parse(config), "\n".join([_WHY_STYLE, *additions]))
