"""The preview is held to the real matcher, on a bare page with a stand-in for LSI."""

import json
import random

import pytest

from rulemill.core.errors import InputError
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.syntax import parse_pattern
from rulemill.core.text.tokens import tokenize
from rulemill.studio.cards import Excerpt
from rulemill.studio.preview import preview_data
from tests.plugins.host import run_plugins

PLAIN = ["want", "Want", "my", "money", "back", "not", "dont", "don’t", "if", "would", "be", "nicht", "Größe", "maybe"]
ODD = [
    "l'eau",
    "it's",
    "退款",
    "😊",
    "👍🏽",
    "4.95",
    "1,5",
    "£",
    "@shop",
    "c++",
    "e-mail",
    "ΟΔΟΣ",
    "İyi",
    "ｍｙ",
    "Dr.",
    "*",
]
JOINTS = [" "] * 8 + [", ", ". ", "-", "", "! "]

_TYPE_EACH = """patterns => patterns.map(pattern => {
  const box = document.querySelector("input");
  box.value = pattern;
  box.dispatchEvent(new Event("input", {bubbles: true}));
  return [...document.querySelectorAll(".rm-example")].map(row => {
    const nodes = [...row.childNodes];
    const marked = nodes.slice(0, -2).map(node => node.nodeName == "MARK" ? `[${node.textContent}]` : node.textContent);
    return [nodes.at(-1).textContent, marked.join("")];
  });
})"""


@pytest.fixture
def preview(browser):
    with browser.new_page() as page:

        def preview(texts, patterns, language="en", constructs=()):
            """For each pattern, each text's verdict and the text with its highlights in brackets."""
            card = {
                "excerpts": [{"text": text} for text in texts],
                "preview": preview_data(texts, language, constructs),
            }
            page.set_content('<div class="rm-edit"><input></div>')
            run_plugins(page, "pattern-preview", lsi=json.dumps({"dataObj": {"card": card}}))
            return page.evaluate(_TYPE_EACH, patterns)

        yield preview


def bracketed(text, spans):
    for start, end in reversed(spans):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


@pytest.mark.parametrize(("language", "constructs"), [("en", ()), ("de+en+fr", ("maybe",))])
def test_it_agrees_with_the_matcher_on_all_that_it_shows(preview, language, constructs):
    rng = random.Random(0)

    def words(count, joints):
        return "".join(rng.choice(joints) + rng.choice(PLAIN * 3 + ODD) for _ in range(count)).lstrip()

    texts = [words(rng.randint(1, 14), JOINTS) for _ in range(40)]
    patterns = [words(rng.randint(1, 3), JOINTS + [" ... ", "…"] * 3) for _ in range(400)]
    corpus, shown, matches = tokenize(texts), 0, 0
    for pattern, rows in zip(patterns, preview(texts, patterns, language, constructs), strict=True):
        try:
            matcher = PatternMatcher([parse_pattern(pattern)], language, constructs)
        except InputError:
            assert not rows, pattern
            continue
        if rows:
            spans = matcher.spans(corpus, range(len(texts)), [0] * len(texts))
            expected = [(bool(each), bracketed(text, each)) for text, each in zip(texts, spans, strict=True)]
            assert [(verdict == "match", marked) for verdict, marked in rows] == expected, pattern
            shown, matches = shown + 1, matches + sum(map(bool, spans))
    assert shown > 150 and matches > 150, "too few previews for the comparison to mean much"


def test_it_names_the_word_that_blocks_a_match(preview):
    blocked, allowed = preview(["I dont want money"], ["want ... money", "don't want"])
    assert blocked == [["no match, because of “don't”", "I dont want money"]]
    assert allowed == [["match", "I [dont want] money"]]


def test_a_sentence_that_was_cut_short_is_not_judged(preview):
    text = "Never " + "ever " * 60 + "want it. Send money."
    excerpt = Excerpt.around(1, text, [(text.index("want"), text.index(" it"))], (), False).text
    [[cut], [whole]] = preview([excerpt], ["want", "money"])
    assert (cut[0], whole[0]) == ("too long to tell", "match")


def test_texts_stay_text(preview):
    assert preview(["<b>money</b> &amp;"], ["money"]) == [[["match", "<b>[money]</b> &amp;"]]]
