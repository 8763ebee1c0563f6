"""Sentence embeddings from a BERT-like model, at int8 and without PyTorch."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import ctranslate2
import numpy as np
from joblib import cpu_count
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

from rulemill.core.text.encoder_files import TOKENIZER, converted, download, is_downloaded

__all__ = ["Encoder", "download", "encoder_name", "is_downloaded", "load_encoder", "meaning", "views"]

ENGLISH = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VIEWS = 2
WINDOW = 126
"""Tokens read at once; with the two markers, the length that the default models were trained on."""
OPENING_FADE = 0.6
"""The weight of each token in a text's opening, relative to the one before."""
BATCH_TOKENS = 512
TEXTS_AT_ONCE = 1024


def encoder_name(setting: str, language: str) -> str | None:
    if setting == "auto":
        return ENGLISH if language == "en" else MULTILINGUAL
    return None if setting == "none" else setting


def views(embeddings: np.ndarray) -> list[np.ndarray]:
    """The unit vectors that a row holds side by side: what the text means, and how it opens."""
    return np.hsplit(np.asarray(embeddings, np.float32), VIEWS)


def meaning(embeddings: np.ndarray) -> np.ndarray:
    """The usual sentence embedding: the mean over all tokens, at unit length."""
    return views(embeddings)[0]


class Encoder:
    """Reads a text whole, in windows of equal length. A row depends on its text alone."""

    def __init__(self, name: str) -> None:
        files = download(name)
        # A batch to each core: batches are too small for several cores to share one well.
        self._cores = int(os.environ.get("OMP_NUM_THREADS") or cpu_count())
        folder = str(converted(files))
        self._model = ctranslate2.Encoder(folder, compute_type="int8", inter_threads=self._cores, intra_threads=1)
        tokenizer = Tokenizer.from_file(str(files[TOKENIZER]))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        # E5 models were trained with a prefix on every text.
        *self._lead, self._end = markers = self._tokenizer.encode("query:" if "e5-" in name else "").ids
        self.width = VIEWS * self._states([markers]).shape[2]

    def encode(self, texts: Sequence[str], progress: Callable[[int, int], None] | None = None) -> np.ndarray:
        rows = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            stop = min(start + TEXTS_AT_ONCE, len(texts))
            rows[start:stop] = self._encode(texts[start:stop])
            if progress:
                progress(stop, len(texts))
        return rows

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        # JSON can carry half a surrogate pair, which the tokeniser refuses.
        readable = [text.encode(errors="replace").decode() for text in texts]
        windows, owners = [], []
        for row, tokens in enumerate(self._tokenizer.encode_batch(readable, add_special_tokens=False)):
            for window in _windows(tokens.ids):
                windows.append([*self._lead, *window, self._end])
                owners.append(row)
        sums = np.empty((VIEWS, len(windows), self.width // VIEWS), np.float32)
        lengths = np.array([len(window) for window in windows])

        def pool(batch: np.ndarray) -> None:
            states = self._states([windows[i] for i in batch])
            states[np.arange(states.shape[1]) >= lengths[batch, None]] = 0
            sums[0, batch] = states.sum(axis=1)
            text_states = states[:, len(self._lead) :]
            sums[1, batch] = OPENING_FADE ** np.arange(text_states.shape[1], dtype=np.float32) @ text_states

        with ThreadPoolExecutor(self._cores) as threads:
            list(threads.map(pool, _batches(lengths)))
        firsts = np.searchsorted(owners, np.arange(len(texts)))
        return np.hstack([normalize(np.add.reduceat(sums[0], firsts)), normalize(sums[1, firsts])])

    def _states(self, windows: list[list[int]]) -> np.ndarray:
        return np.array(self._model.forward_batch(windows).last_hidden_state)


@functools.cache
def load_encoder(name: str) -> Encoder:
    """Downloads the model if it is not there yet."""
    return Encoder(name)


def _windows(ids: list[int]) -> list[list[int]]:
    count = max(1, -(-len(ids) // WINDOW))
    return [ids[start:stop] for start, stop in pairwise(len(ids) * i // count for i in range(count + 1))]


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Windows of like length, so that little is padding, and few enough to stay in the processor's cache."""
    longest_first = np.argsort(-lengths, kind="stable")
    while len(longest_first):
        batch, longest_first = np.split(longest_first, [BATCH_TOKENS // lengths[longest_first[0]]])
        yield batch
