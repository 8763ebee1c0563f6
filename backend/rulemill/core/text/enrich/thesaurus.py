"""Synonyms from a thesaurus file in OpenThesaurus's text format: one sense a line, its words between semicolons."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from rulemill.core.errors import InputError

_REMARK = re.compile(r"\([^)]*\)")


@lru_cache(maxsize=4)
def read_thesaurus(path: Path) -> Mapping[str, tuple[str, ...]]:
    """Each word's synonyms over all its senses, in lower case. Entries of several words are left out."""
    try:
        lines = path.read_text(encoding="utf-8-sig").lower().splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the thesaurus {path}: {error}") from error
    synonyms: dict[str, dict[str, None]] = defaultdict(dict)
    for line in lines:
        if not line.startswith("#"):
            sense = [word for word in map(str.strip, _REMARK.sub("", line).split(";")) if word.isalpha()]
            for word in sense:
                synonyms[word].update((other, None) for other in sense if other != word)
    if not any(synonyms.values()):
        raise InputError(f"{path} is no thesaurus: no line has synonyms with semicolons between them.")
    return {word: tuple(others) for word, others in synonyms.items()}
