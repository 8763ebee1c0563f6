"""The tokeniser's kernels: find the words in an array of code points."""

import unicodedata
from functools import lru_cache

import numpy as np

from rulemill.core.kernels import borrowing_kernel, kernel

# Kinds of characters. Those up to MARK continue a word.
LOWER, UPPER, DIGIT, MARK, UNSPACED, SYMBOL, FLAG, SPACE, TERMINAL, OTHER = range(10)
# What stands between a word and the one before it. A full stop ends no sentence after an abbreviation.
NO_BREAK, FULL_STOP, BREAK = range(3)
PADDING = 8
"""Line breaks after the last text, so that the kernels can look ahead, and behind the start, without checks."""

_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_JOINER = 0x200D
_APOSTROPHE, _DOT, _AT, _HASH, _PLUS, _AMPERSAND, _SEMICOLON = map(ord, "'.@#+&;")


def _codes(characters: str) -> tuple[int, ...]:
    return tuple(map(ord, characters))


_HTTP, _HTTPS, _WWW, _QU = (np.array(_codes(text)) for text in ("http://", "https://", "www.", "qu"))
_ELIDED, _CONSONANTS = _codes("cdjlmnst"), _codes("bcdfgjklmnpqrstvwxz")
_IN_NUMBER, _IN_HOST = _codes(".,:"), _codes(".-")
_URL_ENDS, _URL_TRAILERS = _codes('<>"'), _codes(".,;:!?)]'")
_EYES, _MOUTHS = _codes(":;"), _codes("()")


@lru_cache(maxsize=1 << 16)
def describe(code: int) -> tuple[int, int]:
    """A character's plain form (lower-case, normal width, straight apostrophe) and its kind."""
    character = chr(code)
    if character in "’‘ʼ`´＇":
        return _APOSTROPHE, OTHER
    if unicodedata.category(character)[0] != "S" and len(plain := unicodedata.normalize("NFKC", character)) == 1:
        character = plain
    return ord(character.lower()[0]), _kind(character)


def _kind(character: str) -> int:
    category, code = unicodedata.category(character), ord(character)
    if character in "!?…。؟।۔\n\r\v\f\x85\u2028\u2029":
        return TERMINAL
    if category[0] == "M" or character in "\u200c\u200d\xad" or 0x1F3FB <= code <= 0x1F3FF:
        return MARK
    if category[0] == "L" or character == "_":
        if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            return UNSPACED
        return UPPER if character.isupper() else LOWER
    if category[0] == "N":
        return DIGIT
    if 0x1F1E6 <= code <= 0x1F1FF:
        return FLAG
    # The range takes in emoji that are newer than this Python's Unicode tables.
    if category in ("So", "Sc") or character == "%" or 0x1F300 <= code <= 0x1FAFF:
        return SYMBOL
    return SPACE if character.isspace() else OTHER


@kernel
def mark_present(codes: np.ndarray, present: np.ndarray) -> None:
    for code in codes:
        present[code] = True


@kernel
def look_up(codes: np.ndarray, plain: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`plain[codes], kinds[codes]`, without NumPy's copy of the indices."""
    plain_codes, code_kinds = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint8)
    for at, code in enumerate(codes):
        plain_codes[at], code_kinds[at] = plain[code], kinds[code]
    return plain_codes, code_kinds


@borrowing_kernel
def _starts_with(codes: np.ndarray, at: int, prefix: np.ndarray) -> bool:
    matched = 0
    while matched < len(prefix) and codes[at + matched] == prefix[matched]:
        matched += 1
    return matched == len(prefix)


@borrowing_kernel
def _url_end(codes: np.ndarray, kinds: np.ndarray, start: int, at: int) -> int:
    """Where the URL at `start` ends; `at`, the end of its first letters, if there is none."""
    if _starts_with(codes, start, _WWW):
        end = at + 1
    elif _starts_with(codes, start, _HTTP) or _starts_with(codes, start, _HTTPS):
        end = at + 3
    else:
        return at
    if kinds[end] > DIGIT:
        return at
    while kinds[end] <= MARK or (32 < codes[end] < 127 and codes[end] not in _URL_ENDS):
        end += 1
    while codes[end - 1] in _URL_TRAILERS:
        end -= 1
    return end


@borrowing_kernel
def _word_end(codes: np.ndarray, kinds: np.ndarray, start: int, at: int) -> int:
    """Go on from the punctuation at `at` for as long as it belongs to the word."""
    at = _url_end(codes, kinds, start, at)
    in_host = False
    while True:
        code, before, after = codes[at], kinds[at - 1], kinds[at + 1]
        if code == _APOSTROPHE:
            elides = (at - start == 1 and codes[start] in _ELIDED) or _starts_with(codes, at - 2, _QU)
            if elides and codes[at + 1] not in _CONSONANTS:
                return at + 1
            joins = after <= UPPER
        elif code == _AT:
            joins = in_host = after <= DIGIT
        elif in_host and code in _IN_HOST:
            joins = after <= DIGIT
        elif code == _PLUS and codes[at + 1] == _PLUS:
            return at + 2
        elif before == DIGIT:
            joins = after == DIGIT and code in _IN_NUMBER
        elif code == _DOT:
            lone_letter = at - start == 1 or codes[at - 2] == _DOT
            joins = lone_letter and after <= UPPER and kinds[at + 2] > MARK
        elif code == _HASH and at - start == 1:
            return at + 1
        else:
            joins = False
        if not joins:
            return at
        at += 1
        while kinds[at] <= MARK:
            at += 1


@borrowing_kernel
def _symbol_end(kinds: np.ndarray, codes: np.ndarray, start: int) -> int:
    at = start + (2 if kinds[start] == FLAG and kinds[start + 1] == FLAG else 1)
    while kinds[at] == MARK or (kinds[at] == SYMBOL == kinds[start] and codes[at - 1] == _JOINER):
        at += 1
    return at


@borrowing_kernel
def _entity_end(codes: np.ndarray, kinds: np.ndarray, start: int) -> int:
    """Past an HTML entity such as "&amp;", which exports of posts are full of; else past the ampersand."""
    at = start + (2 if codes[start + 1] == _HASH else 1)
    while kinds[at] <= DIGIT and at - start < 7:
        at += 1
    return at + 1 if codes[at] == _SEMICOLON and at - start > 2 else start + 1


@kernel
def find_words(codes: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start, end and the break before each word. Texts are separated by line breaks."""
    size = len(codes) - PADDING
    starts, ends, breaks = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint8)
    # A plain 0 would have numba compile each callee twice, once for the constant.
    count, at, pending = 0, np.int64(0), BREAK
    while at < size:
        start, kind, code = at, kinds[at], codes[at]
        at += 1
        if kind == SPACE:
            continue
        if kind <= DIGIT or ((code == _AT) | (code == _HASH) and kinds[at] <= UPPER):
            while kinds[at] <= MARK:
                at += 1
            if kinds[at] == OTHER:
                at = _word_end(codes, kinds, start, at)
        elif UNSPACED <= kind <= FLAG:
            at = _symbol_end(kinds, codes, start)
        elif code in _EYES and codes[at] in _MOUTHS and kinds[at + 1] > DIGIT:
            at += 1
        else:
            if kind == TERMINAL:
                pending = BREAK
            elif code == _DOT and kinds[at] > DIGIT:
                pending = max(pending, FULL_STOP if count and ends[count - 1] == start else BREAK)
            elif code == _DOT and kinds[start - 1] == LOWER and kinds[at] == UPPER and kinds[at + 1] == LOWER:
                pending = max(pending, FULL_STOP)
            elif code == _AMPERSAND:
                at = _entity_end(codes, kinds, start)
            continue
        starts[count], ends[count], breaks[count] = start, at, pending
        count, pending = count + 1, NO_BREAK
    return starts[:count], ends[:count], breaks[:count]
