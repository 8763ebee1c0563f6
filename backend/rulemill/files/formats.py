"""From a file of any format to its records."""

from pathlib import Path

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.delimited import has_tab_header, read_delimited
from rulemill.files.records import Record, read_records
from rulemill.files.source import decode, likely_encoding, lines, read_bytes
from rulemill.files.workbook import read_workbook

_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*_DELIMITED, ".xlsx", *_JSON, ".txt")


def read_file(path: Path, text_column: str, encoding: str | None, sheet: str | None) -> tuple[list[Record], list[str]]:
    """The records, and notes on what had to be guessed."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in SUFFIXES:
        raise InputError(f"its name must end in {', '.join(SUFFIXES)}, or one of these and .gz.")
    content = read_bytes(path)
    if suffix == ".xlsx":
        return read_workbook(content, text_column, sheet), []
    used = encoding or likely_encoding(content)
    is_guess = not encoding and not used.startswith(("utf", "ascii"))
    notes = [f"Read as {used}. If letters look wrong, name the encoding with --encoding."] if is_guess else []
    text = decode(content, used)
    del content  # A large file is not held twice while it is parsed.
    if suffix in _JSON:
        return read_records(text, text_column), notes
    if suffix in _DELIMITED or has_tab_header(text, text_column):
        return read_delimited(text, text_column), notes
    return [{text_column: line.strip()} for line in limits.take_rows(lines(text)) if line.strip()], notes
