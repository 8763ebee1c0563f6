"""From a path to bytes, and from bytes to text."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

import charset_normalizer

from rulemill.core.errors import InputError
from rulemill.files import limits

LIKELY_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030"]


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
    match = charset_normalizer.from_bytes(content, cp_isolation=LIKELY_ENCODINGS).best()
    if match is None:
        raise InputError("it is not text in a usual encoding. Name its encoding with --encoding.")
    return match.encoding


def decode(content: bytes, encoding: str) -> str:
    """Text without a byte-order mark, and with one kind of line end."""
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"it cannot be read as {encoding} ({error}). Name its encoding with --encoding.") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
