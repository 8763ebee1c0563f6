"""The terminal: results go to stdout, progress and notes to stderr, and users' text is never read as markup."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)

# A terminal would obey these instead of showing them.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(value: object) -> Text:
    """Any value as one line of inert text. Offsets into it stay valid."""
    return value if isinstance(value, Text) else Text(_CONTROL_CHARACTERS.sub(" ", str(value)))


def excerpt(text: str, length: int = 100) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def note(message: str) -> None:
    stderr.print(plain(message), style="dim", soft_wrap=True)


def print_json(value: object) -> None:
    # ASCII survives every pipe, whatever the locale.
    print(json.dumps(value))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None, right: Collection[str] = ()
) -> None:
    """The columns named in `right` hold figures, and are aligned right."""
    table = Table(title=title and plain(title), title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    for name in columns:
        table.add_column(plain(name), justify="right" if name in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    stdout.print(table)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a (done, total) callback. The bar pulses until its first call, and shows on a terminal only."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    # Rich would otherwise send what is printed meanwhile to the bar's console, and so out of the user's pipe.
    with Progress(
        *columns, console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
