"""The two changes that Rulemill makes to a label config. Both only add."""

from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

from rulemill.studio import markup
from rulemill.studio.schema import WHY_PREFIX, read_schema

# The editor draws the regions of a per-region control that is never visible, and does not submit them.
_WHY = """<Choices name={name} toName={target} perRegion="true" visibleWhen="choice-selected" \
whenTagName={control} whenChoiceValue="rulemill-never"><Choice value="evidence"/></Choices>"""
_WHY_STYLE = "<Style>.htx-highlight {background-color: #ffc40055 !important}</Style>"


def with_labels(config: str, control: str, labels: Iterable[str]) -> str:
    for label in labels:
        tag = next(tag for tag in markup.parse(config).walk() if tag.get("name") == control and tag.get("toName"))
        config = markup.append_child(config, tag, f"<Choice value={quoteattr(label)}/>")
    return config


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
