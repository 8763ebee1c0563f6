import numpy as np
import pytest

from rulemill.core.mining.cards import pattern_cards
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.text.tokens import tokenize

LABELS = ["Refund", "Delay", "Praise"]
PLANTED = [
    ("{} money back {}", 0, 40),
    ("{} reimburse {}", 0, 12),
    ("{} stuck {} the depot", 1, 30),
    ("{} well done {}", 2, 20),
    ("{} back {} done", 1, 25),
    ("{} money {} well", 1, 15),
]
TRUTH = np.array([label for _, label, count in PLANTED for _ in range(count)])
TEXTS = [
    template.format(f"x{row}", f"y{row}")
    for row, template in enumerate(template for template, _, count in PLANTED for _ in range(count))
]
BELIEFS = np.eye(3)[TRUTH] * 0.7 + 0.1


def cards(answers=None, decisions=(), beliefs=BELIEFS, texts=TEXTS, n=10, **settings):
    known = np.zeros_like(beliefs)
    for row, label in (answers or {}).items():
        known[row, label] = 1
    return pattern_cards(tokenize(texts), known, beliefs, LABELS, decisions, Settings(language="en", **settings), n)


def terms(found):
    return [card.terms[0] for card in found]


def test_the_unlabelled_pool_gives_each_planted_rule_once():
    found = {card.terms[0]: (card.label, card.covers) for card in cards()}
    assert next(iter(found)) == "money back"
    assert (
        found.items()
        >= {"money back": ("Refund", 40), "well done": ("Praise", 20), "reimburse": ("Refund", 12)}.items()
    )
    assert sorted(covers for label, covers in found.values() if label == "Delay") == [15, 25, 30]
    assert terms(cards(n=2)) == list(found)[:2]


def test_a_card_shows_its_record_with_examples_and_counter_examples():
    answers = dict.fromkeys(range(19), 0) | {19: 2}
    [card] = [card for card in cards(answers) if card.terms == ("money back",)]
    assert (card.covers, card.agreed, card.seen) == (20, 19, 20)
    assert [example.index for example in card.counter_examples] == [19]
    assert len({example.index for example in card.examples} - {19}) == 3
    for example in (*card.examples, *card.counter_examples):
        assert [TEXTS[example.index][start:end] for start, end in example.spans] == ["money back"]


def test_labels_overrule_the_model():
    assert "money back" not in terms(cards({row: row % 2 for row in range(10)}))


@pytest.mark.parametrize(
    "decision",
    [
        Decision("pattern", ("money back",), "Refund", ("money back",)),
        Decision("pattern", (), "Refund", ("money ... back",)),
        Decision("keywords", ("money", "cash"), "Refund", ("money",)),
        Decision("pattern", ("money back",), None),
        Decision("pattern", ("money ... back",), None),
    ],
)
def test_what_is_decided_is_not_asked_again_in_any_wording(decision):
    assert [card.terms for card in cards(decisions=[decision]) if card.label == "Refund"] == [("reimburse",)]


def test_a_rejected_pattern_returns_only_with_much_new_evidence():
    rejected = [Decision("pattern", ("money back",), None, seen=4)]
    assert "money back" not in terms(cards(dict(list(enumerate(TRUTH))[::5]), rejected))
    assert "money back" in terms(cards(dict(list(enumerate(TRUTH))[::2]), rejected))


def test_the_projects_constructs_count():
    [card] = [card for card in cards(constructs=("x0", "y1")) if card.terms == ("money back",)]
    assert card.covers == 38


def test_a_text_with_several_labels_supports_each():
    beliefs = np.tile([0.9, 0.85, 0.05], (10, 1))
    assert [card.label for card in cards(beliefs=beliefs, texts=["late refund"] * 10)] == ["Refund"]


def test_nothing_to_go_on_gives_no_cards():
    assert cards(beliefs=np.full((len(TEXTS), 3), 1 / 3)) == []
    assert cards(beliefs=BELIEFS[:0], texts=[]) == []
    assert cards(beliefs=BELIEFS[:9], texts=[""] * 9) == []
    assert cards(beliefs=BELIEFS[:9], texts=["it is not the"] * 9) == []
    assert cards(n=0) == []
