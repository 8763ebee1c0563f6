import numpy as np
import pytest

from rulemill.core.clustering.cards import ThemeFinder
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.state import pack, unpack
from tests.clustering.planted import ENCODER, WORDS, embed, planted

TEXTS, TRUTH = planted()


def finder_of(texts, encoder=None):
    finder = ThemeFinder(Settings(), "en", encoder, random_state=0)
    finder.extend(texts, embed(texts) if encoder else None)
    return finder


def cards_of(finder, size, decisions=(), n=10):
    labels = list(dict.fromkeys(decision.label for decision in decisions if decision.label))
    nothing = np.zeros((size, len(labels)), np.float32)
    return finder.cards(nothing, nothing, labels, decisions, n)


def theme_of(card):
    return next(name for name, words in WORDS.items() if card.terms[0] in words.split())


def approve(label, *terms):
    return Decision("keywords", terms, label, terms)


def test_each_theme_gets_one_card_with_its_evidence():
    cards = cards_of(finder_of(TEXTS), 90)
    assert sorted(map(theme_of, cards)) == ["food", "money", "sport"]
    for card in cards:
        assert (card.label, card.seen, len(card.examples)) == (None, 0, 5)
        assert card.covers >= 30
        for example in card.examples:
            assert TRUTH[example.index] == theme_of(card)
            assert {TEXTS[example.index][start:end] for start, end in example.spans} <= set(card.terms)


@pytest.mark.parametrize("accept", [True, False])
def test_nothing_is_asked_twice_and_the_cards_end(accept):
    finder, decisions = finder_of(TEXTS), []
    while cards := cards_of(finder, 90, decisions, n=1):
        assert cards == cards_of(finder, 90, decisions, n=1)
        decisions.append(
            Decision("keywords", cards[0].terms, theme_of(cards[0]) if accept else None, cards[0].terms[:3])
        )
    assert len(decisions) == 3


@pytest.mark.parametrize("encoder", [None, ENCODER])
def test_a_bag_spreads_to_its_theme_and_no_further(encoder):
    spread = finder_of(TEXTS, encoder).spread(np.zeros((90, 2)), ["Other", "Meals"], [approve("Meals", "soup", "oven")])
    assert ((spread[:, 1] > 0.5) == (TRUTH == "food")).mean() > 0.95
    assert not spread[:, 0].any()


def test_the_name_alone_reaches_a_theme():
    spread = finder_of(TEXTS, ENCODER).spread(np.zeros((90, 1)), ["Cooking"], [approve("Cooking", "lasagne")])
    assert ((spread[:, 0] > 0.5) == (TRUTH == "food")).mean() > 0.95


def test_peoples_labels_stand_and_a_retired_bag_spreads_no_more():
    finder, known, bag = finder_of(TEXTS), np.zeros((90, 2), np.float32), approve("Meals", "soup", "oven")
    row = next(row for row, text in enumerate(TEXTS) if "soup" in text)
    known[row, 0] = 1
    assert finder.spread(known, ["Other", "Meals"], [bag])[row, 1] == 0
    assert not finder.spread(known, ["Other", "Meals"], [bag, Decision("keywords", bag.kept, None)]).any()


def test_a_card_proposes_the_label_that_its_texts_seem_to_have():
    labels = ["food", "money", "sport"]
    beliefs = (TRUTH[:, None] == labels).astype(np.float32)
    known = beliefs * (np.arange(90) < 30)[:, None]
    odd = int(np.flatnonzero(TRUTH == "food")[0])
    known[odd] = [0, 1, 0]
    cards = finder_of(TEXTS).cards(known, beliefs, labels, [], 3)
    assert [card.label for card in cards] == list(map(theme_of, cards))
    food = next(card for card in cards if card.label == "food")
    assert food.counter_examples[0].index == odd
    assert 0 < food.agreed < food.seen


def test_two_themes_with_one_name_merge():
    themes = finder_of(TEXTS).themes(
        [approve("Leisure", "soup", "oven", "salad"), approve("Leisure", "goal", "coach", "league")]
    )
    assert (themes[0].name, themes[0].size) == ("Leisure", pytest.approx(60, abs=2))
    assert len(themes) == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_stored_finder_keeps_its_themes_and_offers_a_card_for_an_imported_one(seed):
    finder = finder_of(TEXTS)
    decisions = [Decision("keywords", card.terms, theme_of(card), card.terms[:5]) for card in cards_of(finder, 90)]
    before = {theme.name: theme.id for theme in finder.themes(decisions)}
    later = ThemeFinder(Settings(), "en", None, seed, unpack(pack(finder.to_state())))
    later.extend(planted(("space",))[0] + TEXTS[::-1])
    assert list(map(theme_of, cards_of(later, 120, decisions))) == ["space"]
    assert before.items() < {theme.name: theme.id for theme in later.themes(decisions)}.items()


@pytest.mark.parametrize("texts", [[], [""] * 20, ["soup"] * 20, TEXTS[:9]], ids=range(4))
def test_too_few_texts_give_no_card(texts):
    finder, decisions = finder_of(texts), [approve("Meals", "soup")]
    assert cards_of(finder, len(texts), decisions) == []
    assert finder.spread(np.zeros((len(texts), 1)), ["Meals"], decisions).shape == (len(texts), 1)
    assert sum(theme.size for theme in finder.themes(decisions)) <= len(texts)
