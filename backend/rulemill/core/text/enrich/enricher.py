"""From texts to bags of terms, by any of the twelve types."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.errors import InputError
from rulemill.core.text.corpus import Corpus, bounds_of
from rulemill.core.text.enrich.freedict import read_freedict
from rulemill.core.text.enrich.lexicon import Lexicon, targets_of
from rulemill.core.text.enrich.morphology import COMPOUNDING, language_of, lemma, split_compound, stem
from rulemill.core.text.enrich.thesaurus import read_thesaurus
from rulemill.core.text.enrich.translator import load_translator
from rulemill.core.text.enrich.words import is_content, with_whole_words
from rulemill.core.text.tokens import tokenize

TYPES = dict(enumerate(("", "S", "T", "H", "HT", "HL", "HLT", "HLY", "HLYT", "HS", "HLS", "HLYS"), start=1))
"""The steps of each type, after stop words: H splits compounds, L lemmatises, Y adds synonyms, T adds
translations, S stems."""


def default_type(language: str) -> int:
    """Measured on German and English; other languages that compound or inflect follow by analogy."""
    return 6 if COMPOUNDING.intersection(language.split("+")) else 2


class Enricher:
    """`language` may join several codes ("de+en"); each word is then treated in its own language."""

    def __init__(self, enrichment: int | str, language: str, lexicon: Lexicon | None = None) -> None:
        kind = default_type(language) if enrichment == "auto" else enrichment
        if kind not in TYPES:
            raise InputError(f'The enrichment must be "auto" or a type from 1 to 12, not {enrichment!r}.')
        lexicon = lexicon or Lexicon()
        self.language, self._steps = language, TYPES[int(kind)]
        self._synonyms = read_thesaurus(lexicon.thesaurus_for(language)) if "Y" in self._steps else {}
        self._translator = lexicon.translator if "T" in self._steps else None
        by_word = "T" in self._steps and not self._translator
        self._dictionaries = [read_freedict(path) for path in lexicon.dictionaries_for(language)] if by_word else []
        self._targets = targets_of(language.split("+")[0])
        self._terms: dict[str, list[str]] = {}

    def terms(self, word: str) -> list[str]:
        """What one lower-case word adds to a text's bag."""
        if word not in self._terms:
            self._terms[word] = self._enrich(word) if is_content(word, self.language) else []
        return self._terms[word]

    def count(self, texts: Sequence[str], index: dict[str, int], words: Corpus | None = None) -> csr_array:
        """Texts x terms. `index` gives each term's column and takes in new terms; `words` saves tokenising again."""
        counts = count_terms(words or with_whole_words(tokenize(texts)), self.terms, index)
        if self._translator:
            # A model needs whole sentences, so it reads the texts as written, whatever the other steps are.
            translator = load_translator(self._translator)
            for target in self._targets:
                translations = tokenize(translator.translate(texts, self.language.split("+")[0], target))
                more = count_terms(translations, lambda word: self._foreign([word]), index)
                counts.resize(more.shape)
                counts += more
        return counts

    def _enrich(self, word: str) -> list[str]:
        language = language_of(word, self.language)
        terms = list(split_compound(word, language)) if "H" in self._steps else [word]
        if "L" in self._steps:
            terms = [lemma(term, language) for term in terms]
        terms += [other for term in terms for other in self._synonyms.get(term, ()) if is_content(other, language)]
        terms += [translation for term in terms for translation in self._translate(term, language)]
        return [stem(term, language) for term in terms] if "S" in self._steps else terms

    def _translate(self, word: str, language: str) -> list[str]:
        phrases = [
            phrase
            for dictionary in self._dictionaries
            # Dictionaries list few inflected forms.
            for phrase in dictionary.translate(word if word in dictionary else lemma(word, language))
        ]
        return self._foreign(part for phrase in phrases for part in phrase.replace("'", "' ").split() if part.isalpha())

    def _foreign(self, words: Iterable[str]) -> list[str]:
        return [word for word in dict.fromkeys(words) if is_content(word, "+".join(self._targets))]


def count_terms(corpus: Corpus, terms_of: Callable[[str], Iterable[str]], index: dict[str, int]) -> csr_array:
    """Texts x terms, where each word stands for any number of terms. New terms are added to `index`."""
    used, places = np.unique(corpus.words, return_inverse=True)
    rows = [
        [index.setdefault(term, len(index)) for term in terms_of(corpus.vocabulary[word])] for word in used.tolist()
    ]
    columns = np.array([column for row in rows for column in row], np.int32)
    terms = _ones(columns, bounds_of([len(row) for row in rows]), len(index))
    return _ones(places, corpus.text_bounds, len(used)) @ terms


def _ones(columns: np.ndarray, bounds: np.ndarray, width: int) -> csr_array:
    entries = (np.ones(len(columns), np.float32), columns.astype(np.int32), bounds.astype(np.int32))
    return csr_array(entries, shape=(len(bounds) - 1, width))
