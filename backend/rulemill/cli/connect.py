"""Connecting a project, and finding out why it does not work."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import note, plain, stdout
from rulemill.cli.file_options import Encoding, LabelColumn, Sheet, TextColumn, open_table
from rulemill.cli.installation import DEFAULT_PORT, AnyProjectId, OptionalProjectId, open_installation
from rulemill.core.errors import InputError
from rulemill.resources import TEMPLATES

if TYPE_CHECKING:
    from rulemill.files.table import Table
    from rulemill.jobs.installation import Installation

DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"

BackendUrl = Annotated[
    str | None,
    typer.Option(
        envvar="RULEMILL_BACKEND_URL", help=f"Where Label Studio finds `rulemill serve`; at first {DEFAULT_URL}."
    ),
]
Template = Annotated[str | None, typer.Option(help=f"One of {', '.join(TEMPLATES)}; by default it follows the file.")]


def connect(
    project_id: OptionalProjectId = None,
    backend_url: BackendUrl = None,
    highlights: Annotated[bool | None, typer.Option(help="Add what highlights evidence to the label config.")] = None,
    new: Annotated[Path | None, typer.Option(metavar="FILE", help="Make a new project from this file.")] = None,
    template: Template = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Wire a project to Rulemill and start its first training. Safe to repeat."""
    from rulemill.jobs.wire import connect_project

    if (project_id is None) == (new is None):
        raise InputError("Give either a project's id or --new FILE.")
    site = open_installation()
    if new:
        project_id = project_from_table(
            site, new.stem, open_table(new, text_column, label_column, encoding, sheet), template
        )
    assert project_id
    project = connect_project(site, project_id, backend_url and backend_url.rstrip("/"), DEFAULT_URL)
    _offer_highlights(site, project.id, highlights)
    stdout.print(plain(f'Connected "{project.title}" (project {project.id}). Training has started.'))
    stdout.print(
        f"Label texts:  {site.config.link(project.id)}\nReview cards: {site.config.link(project.review_id or 0)}"
    )


def project_from_table(site: "Installation", title: str, table: "Table", template: str | None) -> int:
    from rulemill.studio.new_project import config_for, ensure_project

    table = table.with_texts()
    taken = (table.text_column, table.label_column)
    rows = [
        {name: cell for name, cell in row.items() if name not in taken} | {"text": text}
        for row, text in zip(table.rows, table.texts, strict=True)
    ]
    return ensure_project(site.studio, title, config_for(template, table.labels), rows, table.labels)


def _offer_highlights(site: "Installation", project_id: int, wanted: bool | None) -> None:
    from rulemill.studio.config_edits import with_highlights
    from rulemill.studio.schema import read_schema

    config = site.studio.project(project_id).label_config
    for problem in read_schema(config).problems:
        note(problem)
    if (changed := with_highlights(config)) == config or wanted is False:
        return
    offer = "A hidden tag and a style in the label config would highlight the words behind each pre-annotation."
    if wanted or (sys.stdin.isatty() and typer.confirm(f"{offer} Add them?")):
        site.studio.update_project(project_id, label_config=changed)
    elif not sys.stdin.isatty():
        note(f"{offer} To add them, repeat this command with --highlights.")


def doctor(project_id: AnyProjectId = None, backend_url: BackendUrl = None) -> None:
    """Check every link between Label Studio and Rulemill, and say how to mend a broken one."""
    from rulemill.jobs.doctor import examine

    is_well = True
    for finding in examine(open_installation(), project_id, (backend_url or DEFAULT_URL).rstrip("/")):
        mark, style = ("FAIL", "red") if finding.fix else ("ok  ", "")
        stdout.print(plain(f"{mark}  {finding.check}"), style=style, soft_wrap=True)
        if finding.fix:
            stdout.print(plain(f"      {finding.fix}"), soft_wrap=True)
            is_well = False
    raise typer.Exit(0 if is_well else 1)
