"""The words that can name a topic."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import rjieba

from rulemill.core.text.corpus import Corpus, enter_words
from rulemill.core.text.language import stop_words

_NUMBER = re.compile(r"[\d.,:]+")
_HAN = "\u3400-\u9fff"
_KATAKANA = "\u30a1-\u30ff"
_JOINABLE = re.compile(f"[{_HAN}{_KATAKANA}]")
_RUN = re.compile(f"([{_HAN}]+)|[{_KATAKANA}]+")


def is_content(word: str, language: str) -> bool:
    """False for stop words, numbers and handles, which say whom a text is for."""
    return word not in stop_words(language) and not _NUMBER.fullmatch(word) and not is_handle(word)


def is_handle(word: str) -> bool:
    return word.startswith("@")


def with_whole_words(corpus: Corpus) -> Corpus:
    """Joins Chinese and Katakana characters, which the tokeniser keeps apart, into words."""
    joinable = np.array([_JOINABLE.fullmatch(word) is not None for word in corpus.vocabulary], bool)
    if not joinable[corpus.words].any():
        return corpus
    # One character a token, so that a place in this line is a place in the corpus.
    line = "".join(corpus.vocabulary[word] if joinable[word] else " " for word in corpus.words.tolist())
    apart = np.append(True, corpus.starts[1:] != corpus.ends[:-1])
    apart[corpus.sentence_bounds[:-1]] = True
    firsts, words = np.ones(len(corpus.words), bool), corpus.words.copy()
    index = dict(corpus.index)
    for start, end in pairwise([*np.flatnonzero(apart).tolist(), len(line)]):
        for run in _RUN.finditer(line, start, end):
            place = run.start()
            pieces = rjieba.cut(run[0]) if run[1] else [run[0]]
            for piece, number in zip(pieces, enter_words(index, pieces), strict=True):
                words[place] = number
                firsts[place + 1 : place + len(piece)] = False
                place += len(piece)
    return replace(
        corpus,
        vocabulary=list(index),
        index=index,
        words=words[firsts],
        starts=corpus.starts[firsts],
        ends=corpus.ends[np.roll(firsts, -1)],
        sentence_bounds=np.append(0, np.cumsum(firsts))[corpus.sentence_bounds],
    )
