"""What the pattern-preview plugin needs to match a card's examples in the browser.

The texts are tokenised here, by the real tokeniser, so that the plugin has only the typed pattern to read.
"""

from collections.abc import Sequence
from itertools import pairwise

from rulemill.core.text.constructs import Constructs
from rulemill.core.text.tokens import tokenize
from rulemill.studio.annotations import Json


def preview_data(excerpts: Sequence[str], language: str, constructs: Sequence[str] = ()) -> Json:
    """`sentences` has a list for each excerpt; a sentence is a list of [word, start, end]."""
    invalidating = Constructs(language, constructs)
    corpus = tokenize(excerpts).respelled(invalidating.spellings)
    words = [corpus.vocabulary[word] for word in corpus.words]
    tokens = list(map(list, zip(words, corpus.starts.tolist(), corpus.ends.tolist(), strict=True)))
    sentences = [tokens[start:end] for start, end in pairwise(corpus.sentence_bounds)]
    return {
        "sentences": [sentences[start:end] for start, end in pairwise(corpus.text_sentences)],
        "constructs": [" ".join(phrase) for phrase in invalidating.phrases],
        "spellings": dict(invalidating.spellings),
    }
