"""`rulemill export`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from rulemill.cli.console import note, progress_bar
from rulemill.cli.installation import open_installation, project_argument
from rulemill.core.errors import InputError


def export(
    project_id: Annotated[int | None, project_argument("Needed if several are connected.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .jsonl file; by default, print CSV.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="Label only the texts for which the blind sample supports this, such as 0.95.")
    ] = None,
) -> None:
    """Write every task's label, with its confidence and origin: person, rule or model."""
    from rulemill.files.output import output_format, write_rows
    from rulemill.jobs.export import Export

    if output:
        output_format(output)
    store = open_installation().store
    connected = store.projects.all() if project_id is None else [store.projects.get(project_id)]
    if len(connected) != 1:
        raise InputError(
            f"Name the project by its id. Connected: {', '.join(str(each.id) for each in connected) or 'none'}."
        )
    origins: Counter[object] = Counter()
    with progress_bar("Labelling") as progress:
        labelling = Export(store, connected[0], precision)

        def rows() -> Iterator[dict[str, object]]:
            for done, row in enumerate(labelling.rows()):
                origins[row["origin"]] += 1
                if done % 1000 == 0:
                    progress(done, connected[0].studio_tasks * len(labelling.labellers))
                yield row

        write_rows(output or sys.stdout, rows())
    for question, labeller in labelling.labellers.items():
        if labeller.note:
            note(f"{question}: {labeller.note}")
    note(", ".join(f"{origin or 'left open'} {origins[origin]:,}" for origin in ("person", "rule", "model", None)))
