import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill.core.errors import InputError
from rulemill.resources import TEMPLATES, label_config
from rulemill.studio.config_edits import with_highlights, with_labels
from rulemill.studio.fields import MAX_TEXT_LENGTH
from rulemill.studio.new_project import config_for
from rulemill.studio.schema import read_schema

TEXT = '<Text name="text" value="$text"/>'


def view(*tags):
    return f"<View>{''.join(tags)}</View>"


def choices(attributes="", inner='<Choice value="A"/>'):
    return f'<Choices name="label" toName="text" {attributes}>{inner}</Choices>'


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_can_be_served_and_highlights(template):
    schema = read_schema(label_config(template))
    assert schema.problems == ()
    assert schema.question(None).why_control


def test_options_are_known_by_alias_and_by_name():
    inner = '<Choice value="Good" alias="pos" hint="Glad"/><View><Choice value="Good" alias="ok"/></View>'
    question = read_schema(view(TEXT, choices(inner=inner))).question("label")
    assert [(option.key, option.name, option.hint) for option in question.options] == [
        ("pos", "Good", "Glad"),
        ("ok", "Good (ok)", ""),
    ]
    assert question.option("GOOD").key == "pos"


@pytest.mark.parametrize(
    ("config", "named"),
    [
        (view('<Image name="text" value="$image"/>', choices()), "points at <Image>"),
        (view(TEXT, choices('value="$options"', "")), "List them as <Choice>"),
        (view(TEXT, '<Taxonomy name="t" toName="text" apiUrl="/labels"/>'), '<Taxonomy name="t">'),
        (view(TEXT, f'<Repeater on="$items">{choices()}</Repeater>'), "once per item"),
        (view(TEXT, '<Rating name="r" toName="text" maxRating="many"/>'), "maxRating"),
        (view(TEXT, choices('perRegion="true"')), "Add <Choices>"),
    ],
)
def test_a_schema_that_cannot_be_served_names_the_tag_and_the_remedy(config, named):
    schema = read_schema(config)
    assert schema.questions == ()
    assert named in schema.problems[0]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('<!DOCTYPE x [<!ENTITY a "b">]><View>&a;</View>', "DOCTYPE"),
        ("<View>" * 100 + "</View>" * 100, "deep"),
        (view(" " * 2_000_000), "limit"),
        ("<View>", "not valid XML"),
    ],
    ids=["entities", "depth", "size", "broken"],
)
def test_hostile_xml_is_refused(config, cause):
    with pytest.raises(InputError, match=cause):
        read_schema(config)


@pytest.mark.parametrize(
    ("template", "data", "text"),
    [
        ("$a.b[1]", {"a": {"b": ["no", "yes"]}}, "yes"),
        ("$title: $body.", {"title": "Hi", "body": "there"}, "Hi: there."),
        ("$text", {"$undefined$": "from a .txt"}, "from a .txt"),
        ("$text", {"text": ["one", "two"]}, "one\ntwo"),
        ("$text", {"text": "a\0b\ud800"}, "a b?"),
        ("$text", {"text": 42}, ""),
        ("$text", {"text": "  "}, ""),
        ("$text", {}, ""),
        ("$text", {"text": "x" * (MAX_TEXT_LENGTH + 1)}, ""),
    ],
    ids=range(9),
)
def test_text_is_read_from_task_data(template, data, text):
    [source] = read_schema(view(f'<Text name="text" value="{template}"/>', choices())).sources
    assert source.read(data) == text


def test_html_gives_its_visible_text():
    [source] = read_schema(view('<HyperText name="text" value="$text"/>', choices())).sources
    assert source.read({"text": "<p>R&amp;<b>D</b></p><script>x</script><![odd]>end"}) == "R&D\nend"


def test_adding_a_label_changes_nothing_else():
    before = (
        '<View>\r\n  <!-- größer -->\r\n  <Text name="text" value="$text" />\r\n'
        '  <Choices name=\'label\' toName="text">\r\n\t<Choice value="Ä"/>\r\n  </Choices>\r\n</View>'
    )
    after = with_labels(before, "label", ['a<b & "c"'])
    assert after.replace("\r\n\t<Choice value='a&lt;b &amp; \"c\"'/>", "") == before
    assert [option.name for option in read_schema(after).question(None).options] == ["Ä", 'a<b & "c"']


def test_a_label_can_be_added_to_a_tag_that_closes_itself():
    after = with_labels(view(TEXT, '<Choices name="label" toName="text" />'), "label", ["A", "B"])
    assert [option.name for option in read_schema(after).question(None).options] == ["A", "B"]


def test_highlights_are_added_once():
    once = with_highlights(view(TEXT, choices()))
    assert read_schema(once).question(None).why_control
    assert with_highlights(once) == once


def test_a_files_labels_replace_those_of_the_template():
    question = read_schema(config_for("taxonomy", [["A > B"], ["A > C"], ["D"], []])).question(None)
    assert [option.path for option in question.options] == [("A",), ("A", "B"), ("A", "C"), ("D",)]
    assert read_schema(config_for(None, [["x", "y"]])).question(None).multiple
    assert config_for("sentiment", [["positive"]]) == label_config("sentiment")


KINDS = st.sampled_from(
    ["View", "Text", "HyperText", "Paragraphs", "Choices", "Choice", "Taxonomy", "Rating", "Repeater"]
)
ATTRIBUTES = st.dictionaries(
    st.sampled_from(
        ["name", "toName", "value", "alias", "maxRating", "visibleWhen", "whenChoiceValue", "choice", "valueType"]
    ),
    st.sampled_from(["", "a", "b", "$a", "$", "$a[9].b", "-1", "²", "choice-selected", "multiple", "url"]),
).map(lambda found: "".join(f' {name}="{value}"' for name, value in found.items()))
TREES = st.recursive(
    st.just(""),
    lambda inner: st.builds(
        lambda kind, attributes, parts: f"<{kind}{attributes}>{''.join(parts)}</{kind}>",
        KINDS,
        ATTRIBUTES,
        st.lists(inner, max_size=4),
    ),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TREES.map(view) | st.text())
def test_any_config_is_read_or_refused(config):
    with contextlib.suppress(InputError):
        schema = read_schema(config)
        assert schema.questions or schema.problems
        assert all(isinstance(source.read({"a": [{"b": 1}, "x"]}), str) for source in schema.sources)
        assert len(read_schema(with_highlights(config)).questions) == len(schema.questions)
