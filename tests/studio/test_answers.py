"""Several annotations of a task, or several answers to a card, become one."""

from itertools import count

import pytest

from rulemill.studio.annotations import Answer, settle
from rulemill.studio.card_answers import read_ruling
from rulemill.studio.cards import Excerpt, Face
from tests.support.studio import choice, typed

CLOCK = count(1000)
OPTIONS = {"a": "A", "b": "B"}
PATTERN = Face(uid="1", question="label", kind="pattern", terms=("money back",), label="a", options=OPTIONS)
THEME = Face(uid="2", question="label", kind="keywords", terms=("$5", "late"), name="Late", options=OPTIONS)


def annotation(*results, **fields):
    moment = next(CLOCK)
    return {"result": list(results), "lead_time": 1.0, "completed_by": moment, "updated_at": str(moment)} | fields


def said(*labels, **fields):
    return annotation(choice("label", *labels), **fields)


def answer(face, verdict="accept", **changes):
    """What the editor submits: the pre-ticked choices, with `changes` as lists of choices or as typed text."""
    results = {each["from_name"]: each for each in face.prediction(0)["result"]}
    results |= {
        name: typed(name, value) if isinstance(value, str) else choice(name, *value) for name, value in changes.items()
    }
    return annotation(choice("verdict", verdict), *results.values())


@pytest.mark.parametrize(
    ("annotations", "settled"),
    [
        ([said("a"), said("a"), said("b")], Answer(("a",), disputed=True)),
        ([said("a"), said("b")], Answer(("b",), disputed=True)),
        ([said("a", ground_truth=True), said("b"), said("b")], Answer(("a",))),
        ([said("a"), said("b", was_cancelled=True)], Answer(("a",))),
        ([said("a", lead_time=None, parent_prediction=7)], None),
        ([annotation(choice("label", "a") | {"id": "rulemill-1"}, lead_time=None)], None),
        ([said("a", parent_prediction=7)], Answer(("a",))),
        ([said("a", lead_time=None)], Answer(("a",))),
        ([annotation(), annotation("nonsense", {"value": 1})], None),
    ],
    ids=["majority", "tie", "truth", "skip", "bulk", "bulk, prediction deleted", "confirmed", "imported", "empty"],
)
def test_one_label(annotations, settled):
    assert settle(annotations, "label", multiple=False) == settled


def test_several_labels_need_half_the_votes():
    votes = [said("a", "b"), said("a"), annotation()]
    assert settle(votes, "label", multiple=True, none_counts=True).labels == ("a",)
    assert settle(votes[2:], "label", multiple=True, none_counts=True) == Answer(())


def test_it_takes_a_majority_to_accept():
    assert read_ruling(PATTERN, [answer(PATTERN), answer(PATTERN), answer(PATTERN, "reject")]).label == "a"
    split = read_ruling(PATTERN, [answer(PATTERN, "reject"), answer(PATTERN)])
    assert (split.label, split.disputed) == (None, True)
    assert read_ruling(PATTERN, [answer(PATTERN) | {"was_cancelled": True}]) is None


def test_a_persons_later_answer_replaces_their_earlier_one():
    answers = [answer(PATTERN, verdict) | {"completed_by": 1} for verdict in ("reject", "accept")]
    assert read_ruling(PATTERN, answers).label == "a"


@pytest.mark.parametrize(
    ("changes", "label", "is_new"),
    [
        ({"name": "Late"}, "Late", True),
        ({"name": "Late", "label": ["b"]}, "b", False),
        ({"name": " My  own "}, "My own", True),
    ],
)
def test_a_theme_gets_a_label_or_a_name(changes, label, is_new):
    ruling = read_ruling(THEME, [answer(THEME, added="slow; late,", **changes)])
    assert (ruling.label, ruling.is_new_label, ruling.kept) == (label, is_new, ("$5", "late", "slow"))


@pytest.mark.parametrize(
    ("face", "changes", "cause"),
    [
        (PATTERN, {"edit": "..."}, "word"),
        (PATTERN, {"label": []}, "Choose a label"),
        (THEME, {"words": []}, "at least one word"),
        (THEME, {"name": "$text"}, '"$"'),
    ],
)
def test_an_answer_that_cannot_take_effect_says_why(face, changes, cause):
    ruling = read_ruling(face, [answer(face, **changes)])
    assert ruling.label is None
    assert cause in ruling.error


def test_users_text_stays_text_on_a_card():
    text = "word " * 100 + "<img src=x> money back " + "word " * 100
    start = text.index("money")
    excerpt = Excerpt.around(1, text, [(start, start + 10)], ["<b>"], is_counter=True)
    data = PATTERN.model_copy(
        update={"excerpts": (excerpt,), "seen": 12, "agreed": 11, "options": {"a": "<i>$a"}}
    ).data()

    assert "&lt;img src=x&gt; <mark>money back</mark>" in data["html"]
    assert "11 of 12" in data["html"]
    assert not any(raw in data["html"] + data["labels"][0]["html"] for raw in ("<img", "<i>"))
    assert len(excerpt.text) < 230
