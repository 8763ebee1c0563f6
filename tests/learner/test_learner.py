from collections import Counter

import numpy as np
import pytest

from rulemill import HybridClassifier, Learner
from rulemill.core.errors import InputError
from rulemill.core.questions import Card, TextQuestion
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.state import pack, unpack
from tests.classify.planted import TOPICS, planted, planted_sets

PLAIN = Settings(encoder="none", language="en")
TEXTS, TRUTH = planted(400)
UNSEEN = planted(300, seed=1)


def learner_of(texts=TEXTS, labels=TOPICS, **options):
    return Learner(texts, labels, **{"settings": PLAIN, "random_state": 0} | options)


def answers_to(rows, truth=TRUTH):
    return {row: [truth[row]] for row in rows}


def pattern(text, label, seen=0):
    return Decision("pattern", (text,), label, (text,) if label else (), seen)


def label_rounds(learner, truth, rounds):
    asked = []
    for _ in range(rounds):
        for question in learner.ask(10):
            learner.tell(question, truth[question.index])
            asked.append(question.index)
    return asked


def test_chosen_texts_teach_more_than_random_ones():
    chosen, random = learner_of(), learner_of()
    asked = label_rounds(chosen, TRUTH, 1)
    random.update(answers_to(range(10)), [])
    assert len(set(asked)) == 10
    assert chosen.classifier().score(*UNSEEN) > max(0.9, random.classifier().score(*UNSEEN))


def test_a_rare_label_gets_more_than_its_share():
    texts, truth = planted(600, shares=[0.48, 0.48, 0.04])
    asked = label_rounds(learner_of(texts), truth, 5)
    assert Counter(truth[row] for row in asked)["Weather"] >= 5


def test_near_duplicates_come_last_and_blank_texts_never():
    texts = [f"{text} {text}{ending}" for text in TEXTS[:8] for ending in ("", "", "!")]
    learner = learner_of([*texts, "", " "])
    learner.update(answers_to([0]), [])
    rows = learner.next_texts(100)
    assert sorted(row // 3 for row in rows[:7]) == list(range(1, 8))
    assert sorted(rows) == list(range(1, 24))


def test_quick_reads_come_first():
    learner = learner_of([" ".join([text] * (100 if row % 2 else 1)) for row, text in enumerate(TEXTS[:60])])
    assert all(row % 2 == 0 for row in learner.next_texts(10))


def test_looking_changes_nothing_and_everything_can_be_undone():
    learner, fresh = learner_of(), learner_of()
    learner.update(answers_to(range(60)), [pattern("pizza", "Sport")])
    assert learner.cards(5) == learner.cards(5)
    assert learner.next_texts(5) == learner.next_texts(5)
    for each in (learner, fresh):
        each.update(answers_to(range(20)), [])
    assert learner.classifier().explain(UNSEEN[0]) == fresh.classifier().explain(UNSEEN[0])
    assert learner.next_texts(5) == fresh.next_texts(5)


def test_a_word_is_not_asked_about_both_as_a_pattern_and_as_a_bag():
    texts = [f"{'Pizza' if row % 2 else 'Tennis'} {row}" for row in range(80)]
    learner = learner_of(texts, ["Sport", "Food"])
    learner.update({row: ["Food" if row % 2 else "Sport"] for row in range(10)}, [])
    assert {card.terms for card in learner.ask(4, kind="keywords")} == {("Pizza",), ("Tennis",)}
    assert sorted(card.terms for card in learner.cards(6)) == [("pizza",), ("tennis",)]


def test_themes_take_in_only_so_many_labelled_texts_and_still_speak_of_the_whole_pool(monkeypatch):
    monkeypatch.setattr("rulemill.core.learner.theme_sample.MOST_LABELLED", 50)
    learner = learner_of()
    learner.update(answers_to(range(250)), [])

    cards, themes = learner.ask(3, kind="keywords"), learner.themes()

    assert len(learner.themes_state()["memory"]["keys"]) <= 50 + 150
    assert sum(theme.size for theme in themes) == pytest.approx(len(TEXTS), rel=0.1)
    assert all(len({TRUTH[row] for row in theme.examples}) == 1 for theme in themes)
    assert cards
    for card in cards:
        assert learner.matches(card, [TEXTS[example.index] for example in card.examples]).any(axis=1).all()


def test_cards_of_both_kinds_are_ready_while_texts_serve_better():
    learner = learner_of()
    learner.update(answers_to(range(40)), [])
    assert learner.best_use() == "texts"
    assert {card.kind for card in learner.cards(6)} == {"pattern", "keywords"}
    (card,) = learner.ask(1, kind="pattern")
    matched = learner.matches(card, TEXTS)[:, 0]
    assert matched.sum() == card.covers + card.seen

    learner.tell(card, "Other")
    assert {learner.predict(TEXTS)[row] for row in np.flatnonzero(matched)} == {"Other"}


def test_a_contradicted_rule_is_suspended_returns_and_can_be_restored_or_retired():
    learner, wrong = learner_of(), pattern("pizza", "Sport")
    without_pizza = [row for row in range(120) if "pizza" not in TEXTS[row]]
    learner.update(answers_to(without_pizza), [wrong, pattern("golf", "Sport")])
    assert learner.predict(["pizza soup cake"]) == ["Sport"]

    learner.update(answers_to(range(120)), [wrong, pattern("golf", "Sport")])
    seen = 120 - len(without_pizza)
    assert [(record.suspended, record.agreed == record.seen) for record in learner.records()] == [
        (True, False),
        (False, True),
    ]
    assert HybridClassifier.from_state(unpack(pack(learner.classifier().to_state()))).predict(["pizza soup cake"]) == [
        "Food"
    ]
    card = learner.cards(3)[0]
    assert (card.suspended, card.terms, card.agreed, card.seen) == (True, ("pizza",), 0, seen)
    assert {TEXTS[one.index][slice(*one.spans[0])] for one in card.counter_examples} == {"pizza"}

    learner.tell(card, "Sport")
    assert learner.predict(["pizza soup cake"]) == ["Sport"]
    learner.tell(card, None)
    assert [record.rule.name for record in learner.records()] == ["golf"]


def test_a_rule_stands_while_the_model_does_no_better():
    texts, truth = planted(300, noise=0.4)
    learner = learner_of(texts)
    learner.update(answers_to(range(300), truth), [pattern("pizza", "Food")])
    (record,) = learner.records()
    assert record.seen - record.agreed > 2
    assert not record.suspended


def test_planted_mistakes_are_the_first_suspects():
    learner = learner_of()
    mistakes = {row: ["Food" if TRUTH[row] != "Food" else "Sport"] for row in (3, 50, 111)}
    learner.update(answers_to(range(200)) | mistakes, [])
    assert sorted(learner.suspects(10)) == [3, 50, 111]


def test_named_themes_leave_other_texts_alone():
    learner = learner_of(labels=[])
    assert learner.best_use() == "cards"
    assert learner.predict(TEXTS[:2]) == [None, None]
    assert learner.ask(1)[0].kind == "keywords"
    learner.tell(Card("keywords", (*TOPICS["Food"][:6], "golf"), None), "Food", keep=TOPICS["Food"][:6])
    predicted = np.array(learner.predict(UNSEEN[0])) == "Food"
    assert (predicted == (np.array(UNSEEN[1]) == "Food")).mean() > 0.85


def test_a_large_project_goes_on_from_its_last_fit():
    texts, truth = planted(900)
    learner = learner_of(texts[:800])
    answers = answers_to(range(700), truth)
    learner.update(answers, [])
    before = learner.classifier().predict_proba(["zebra crossing"])[0]

    learner.extend([*texts[800:], *["kabav lodix"] * 10])
    learner.update(answers | {row: ["Sport"] for row in range(900, 910)}, [])
    assert learner.predict(["kabav lodix"]) == ["Sport"]
    taught = learner.classifier().predict_proba(["kabav lodix"])[0, 1]
    learner.update(answers, [])
    assert learner.classifier().predict_proba(["kabav lodix"])[0, 1] < taught - 0.2
    assert learner.classifier().predict_proba(["zebra crossing"])[0] == pytest.approx(before, abs=0.05)
    assert learner.classifier().score(*UNSEEN) > 0.99


def test_a_pool_can_start_empty():
    learner = learner_of([])
    assert (learner.ask(3), learner.cards(3), learner.suspects(3), learner.predict(["pizza"])) == ([], [], [], [None])
    learner.extend(TEXTS)
    label_rounds(learner, TRUTH, 4)
    assert learner.classifier().score(*UNSEEN) > 0.9


def test_several_labels_and_none():
    (texts, truth), (unseen, expected) = planted_sets(400), planted_sets(100, seed=1)
    learner = learner_of(texts, multiple=True)
    label_rounds(learner, truth, 16)
    found = [sorted(explanation.labels) for explanation in learner.classifier().explain(unseen)]
    assert np.mean([one == other for one, other in zip(found, expected, strict=True)]) > 0.85


@pytest.mark.parametrize("multiple", [False, True])
@pytest.mark.parametrize("labels", [[], ["Only"], ["Good", "Bad"]])
@pytest.mark.parametrize("texts", [[""], ["Good day"], ["same"] * 30, ["Guten Tag", "你好", "🙂", "İ\ud83d"]])
def test_odd_pools(texts, labels, multiple):
    learner = learner_of(texts, labels, multiple=multiple)
    for question in learner.ask(2, "text"):
        learner.tell(question, "Good")
    learner.tell(Card("pattern", ("day",), None), "Good")
    assert learner.predict(["a day", ""]) == ["Good", None]
    assert len(learner.next_texts(50)) == max(0, sum(map(bool, texts)) - 2)
    assert np.isfinite([one.confidence for one in learner.classifier().explain(texts)]).all()
    assert len(learner.cards(2)) <= 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda learner: learner.ask(1, "essay"), "essay"),
        (lambda learner: learner.tell(TextQuestion(99), "Food"), "no text at index 99"),
        (lambda learner: learner.tell(TextQuestion(0), ["Food", "Sport"]), "exactly one label"),
        (lambda learner: learner.tell(TextQuestion(0), 3), "strings"),
        (lambda learner: learner.tell(Card("pattern", ("x",), None), "Food", keep=["..."]), "pattern"),
        (lambda learner: learner.extend("one text"), "list of texts"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, cause):
    learner = learner_of(TEXTS[:5])
    with pytest.raises(InputError, match=cause):
        call(learner)
    assert len(learner.next_texts(9)) == 5


def test_a_handful_of_texts_may_all_have_one_label():
    texts = ["The parcel is late again", "My parcel is lost", "Late parcel, never again", "This parcel is very late"]
    learner = Learner(texts, ["Shipping", "Price"], settings=Settings(language="en"), random_state=0)
    learner.update({row: ["Shipping"] for row in range(3)}, [])
    assert learner.predict([texts[3], "Far too expensive"]) == ["Shipping", "Price"]
