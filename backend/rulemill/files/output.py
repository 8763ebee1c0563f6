"""Writing results, row by row."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from rulemill.core.errors import InputError
from rulemill.files.cells import as_text
from rulemill.files.formulas import guard

FORMATS = ("csv", "tsv", "jsonl", "json")

Rows = Iterable[Mapping[str, Any]]


def output_format(path: Path) -> str:
    """The format that a path's suffix names. Call it before long work, to refuse a bad path early."""
    check_destination(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"Cannot write {path}: its name must end in .{', .'.join(FORMATS)}.")
    return suffix


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a file.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft that takes the path's place once it is whole, so that a failure never costs the old file."""
    check_destination(path)
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_rows(destination: str | Path | TextIO, rows: Rows, format: str | None = None) -> int:
    """Returns the number of rows. A stream gets CSV unless told; its columns are those of the first row."""
    if not isinstance(destination, str | Path):
        return _write(destination, rows, format or "csv")
    path = Path(destination)
    format = format or output_format(path)
    # Excel reads a CSV file as UTF-8 only if it opens with a byte-order mark.
    encoding = "utf-8-sig" if format in ("csv", "tsv") else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, errors="replace", newline="") as stream:
        return _write(stream, rows, format)


def _write(stream: TextIO, rows: Rows, format: str) -> int:
    match format:
        case "csv" | "tsv":
            return _write_delimited(stream, rows, "," if format == "csv" else "\t")
        case "jsonl":
            return _write_objects(stream, rows, "")
        case "json":
            stream.write("[\n")
            count = _write_objects(stream, rows, ",")
            stream.write("]\n")
            return count
    raise InputError(f"There is no format '{format}'. Choose one of {', '.join(FORMATS)}.")


def _write_delimited(stream: TextIO, rows: Rows, separator: str) -> int:
    writer = csv.writer(stream, delimiter=separator)
    count = 0
    for count, row in enumerate(rows, 1):
        if count == 1:
            columns = list(row)
            writer.writerow(map(guard, columns))
        writer.writerow(guard(as_text(row.get(column))) for column in columns)
    return count


def _write_objects(stream: TextIO, rows: Rows, separator: str) -> int:
    count = 0
    for count, row in enumerate(rows, 1):
        if count > 1:
            stream.write(f"{separator}\n")
        stream.write(json.dumps(dict(row), ensure_ascii=False))
    if count:
        stream.write("\n")
    return count
