"""From a path to bytes, and from bytes to text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from rulemill.core.errors import InputError
from rulemill.files import limits

_WINDOWS_ENCODINGS = (*(f"cp{page}" for page in range(1250, 1258)), "cp874", "cp932", "cp949", "gb18030", "big5")
LIKELY_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "mac-roman", *_WINDOWS_ENCODINGS)


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if its name ends in .gz. Unpacking stops at the limit."""
    try:
        limits.check_bytes(path.stat().st_size)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(limits.MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"it is not a whole gzip file ({error}).") from error
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    limits.check_bytes(len(content))
    return content


def check_archive(content: bytes) -> None:
    """Holds a zip archive to the limit before any of it is unpacked."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))


def likely_encoding(content: bytes) -> str:
    # The whole file is examined, for its first accent may stand in its last row.
    found = chardet.detect(content, include_encodings=LIKELY_ENCODINGS, max_bytes=limits.MAX_BYTES, compat_names=False)
    if found["encoding"] is None:
        raise InputError("it holds binary data. If it is text all the same, name its encoding with --encoding.")
    return found["encoding"]


def decode(content: bytes, encoding: str) -> str:
    """Text without a byte-order mark, and with one kind of line end."""
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"it cannot be read as {encoding} ({error}). Name its encoding with --encoding.") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def lines(text: str) -> Iterator[str]:
    """With their ends. StringIO would copy the text, and splitlines() also breaks at characters that texts hold."""
    return map(re.Match.group, re.finditer(r".*\n|.+", text))
