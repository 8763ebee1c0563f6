"""Word-by-word translation from a FreeDict dictionary in dictd's format (NAME.index beside NAME.dict.dz)."""

import base64
import gzip
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path

from rulemill.core.errors import InputError

_ASIDE = re.compile(r"<[^>]*>|\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|/[^/]*/|\d+\.")
_NUMBERED_SENSE = re.compile(r"\d+\. ")
_MOST_TRANSLATIONS = 2


class FreeDict:
    def __init__(self, path: Path) -> None:
        """`path` names the index, the entries, or what their names have in common."""
        name = re.sub(r"\.(index|dict\.dz)$", "", path.name)
        self._places: dict[str, list[str]] = {}
        try:
            self._entries = gzip.decompress(path.with_name(f"{name}.dict.dz").read_bytes())
            for line in path.with_name(f"{name}.index").read_text(encoding="utf-8").splitlines():
                headword, place = line.split("\t", 1)
                if " " not in headword:
                    self._places.setdefault(headword, []).append(place)
        except (OSError, EOFError, ValueError) as error:
            raise InputError(f"Cannot read the FreeDict dictionary {path}: {error}") from error

    def __contains__(self, word: str) -> bool:
        return word in self._places

    def translate(self, word: str) -> list[str]:
        """The likeliest translations of a lower-case word, each a word or a phrase; none if it is not listed."""
        votes: Counter[str] = Counter()
        for place in self._places.get(word, ()):
            start, length = map(_number, place.split("\t")[:2])
            lines = self._entries[start : start + length].decode(errors="replace").splitlines()[1:]
            # Dictionaries do not rank senses, but the common one has the most examples and cross-references.
            weight = length
            for sense in lines[:1] + [line for line in lines[1:] if _NUMBERED_SENSE.match(line)]:
                if first := _ASIDE.sub("", sense).split(",")[0].strip().lower():
                    votes[first] += weight
        return [translation for translation, _ in votes.most_common(_MOST_TRANSLATIONS)]


@lru_cache(maxsize=4)
def read_freedict(path: Path) -> FreeDict:
    return FreeDict(path)


def _number(digits: str) -> int:
    """dictd writes numbers in the digits of Base64."""
    return int.from_bytes(base64.b64decode(digits.rjust(8, "A")))
