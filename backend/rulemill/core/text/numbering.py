"""Number words by first appearance, without making a Python string of each token."""

import numpy as np

from rulemill.core.kernels import borrowing_kernel

_NEWLINE = ord("\n")


class Numbering:
    """A hash table of words, which are stretches of code points."""

    def __init__(self) -> None:
        self._allocate(words=0, characters=0)

    def number(self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        # Room for the case that every word is new, so that the kernel never has to grow the table.
        words = self._count + len(starts)
        characters = int(self._bounds[self._count]) + len(codes) + len(starts)
        if words >= len(self._bounds) or characters > len(self._spelled):
            spelled, bounds = self._spelled, self._bounds[: self._count + 1]
            self._allocate(words + words // 2, characters + characters // 2)
            self._enter(spelled, bounds[:-1], bounds[1:] - 1)
        return self._enter(codes, starts, ends)

    def lines(self) -> str:
        """The words in order, with a line break after each."""
        return self._spelled[: self._bounds[self._count]].tobytes().decode("utf-32-le")

    def _allocate(self, words: int, characters: int) -> None:
        self._count = 0
        self._slots = np.zeros(2 << words.bit_length(), np.int32)
        self._spelled, self._bounds = np.empty(characters, np.uint32), np.zeros(words + 1, np.int32)

    def _enter(self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        numbers = np.empty(len(starts), np.int32)
        self._count = _look_up(codes, starts, ends, numbers, self._slots, self._spelled, self._bounds, self._count)
        return numbers


@borrowing_kernel
def _look_up(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    slots: np.ndarray,
    spelled: np.ndarray,
    bounds: np.ndarray,
    count: int,
) -> int:
    """Fill in `numbers`, and return the new count of words. A slot holds a word's number plus one."""
    for token in range(len(starts)):
        # Written where a new word would go, and kept only if it is one.
        word, tail, digest = codes[starts[token] : ends[token]], spelled[bounds[count] :], 0
        for at, code in enumerate(word):
            tail[at] = code
            digest = (digest + code) * 0x5851F42D4C957F2D
        tail[len(word)] = _NEWLINE
        slot = (digest >> 32) & (len(slots) - 1)
        while slots[slot]:
            known, same = spelled[bounds[slots[slot] - 1] :], 0
            while same <= len(word) and known[same] == tail[same]:
                same += 1
            if same > len(word):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            count += 1
            slots[slot], bounds[count] = count, bounds[count - 1] + len(word) + 1
        numbers[token] = slots[slot] - 1
    return count
