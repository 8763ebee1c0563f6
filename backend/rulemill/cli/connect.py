"""Connecting a project, and finding out why it does not work."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import note, plain, stdout
from rulemill.cli.installation import DEFAULT_PORT, AnyProjectId, open_workshop
from rulemill.core.errors import InputError
from rulemill.resources import TEMPLATES

if TYPE_CHECKING:
    from rulemill.files.table import Table
    from rulemill.jobs.workshop import Workshop

DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"

BackendUrl = Annotated[
    str | None,
    typer.Option(
        envvar="RULEMILL_BACKEND_URL", help=f"Where Label Studio finds `rulemill serve`; at first {DEFAULT_URL}."
    ),
]
Template = Annotated[str | None, typer.Option(help=f"One of {', '.join(TEMPLATES)}; by default it follows the file.")]
TextColumn = Annotated[str | None, typer.Option(help='The file\'s column of texts, if not "text".')]
LabelColumn = Annotated[str | None, typer.Option(help='The file\'s column of labels, if not "label".')]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding, if it is misread.")]


def connect(
    project_id: Annotated[
        int | None, typer.Argument(min=1, max=10**15, help="The number in the project's address.")
    ] = None,
    backend_url: BackendUrl = None,
    highlights: Annotated[bool | None, typer.Option(help="Add what highlights evidence to the label config.")] = None,
    new: Annotated[Path | None, typer.Option(metavar="FILE", help="Make a new project from this file.")] = None,
    template: Template = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Wire a project to Rulemill and start its first training. Safe to repeat."""
    from rulemill.jobs.wire import connect_project

    if (project_id is None) == (new is None):
        raise InputError("Give either a project's id or --new FILE.")
    shop = open_workshop()
    if new:
        project_id = project_from_table(shop, new.stem, load_table(new, text_column, label_column, encoding), template)
    assert project_id
    project = connect_project(shop, project_id, backend_url and backend_url.rstrip("/"), DEFAULT_URL)
    _offer_highlights(shop, project.id, highlights)
    stdout.print(plain(f'Connected "{project.title}" (project {project.id}). Training has started.'))
    stdout.print(
        f"Label texts:  {shop.studio.link(project.id)}\nReview cards: {shop.studio.link(project.review_id or 0)}"
    )


def load_table(file: Path, text_column: str | None, label_column: str | None, encoding: str | None) -> "Table":
    from rulemill.files.table import read_texts

    table = read_texts(file, text_column, label_column, encoding)
    for message in table.notes:
        note(message)
    return table


def project_from_table(shop: "Workshop", title: str, table: "Table", template: str | None) -> int:
    from rulemill.studio.new_project import config_for, ensure_project

    table = table.with_texts()
    taken = (table.text_column, table.label_column)
    rows = [
        {name: cell for name, cell in row.items() if name not in taken} | {"text": text}
        for row, text in zip(table.rows, table.texts, strict=True)
    ]
    return ensure_project(shop.studio, title, config_for(template, table.labels), rows, table.labels)


def _offer_highlights(shop: "Workshop", project_id: int, wanted: bool | None) -> None:
    from rulemill.studio.config_edits import with_highlights
    from rulemill.studio.schema import read_schema

    config = shop.studio.project(project_id).label_config
    for problem in read_schema(config).problems:
        note(problem)
    if (changed := with_highlights(config)) == config or wanted is False:
        return
    offer = "A hidden tag and a style in the label config would highlight the words behind each pre-annotation."
    if wanted or (sys.stdin.isatty() and typer.confirm(f"{offer} Add them?")):
        shop.studio.update_project(project_id, label_config=changed)
    elif not sys.stdin.isatty():
        note(f"{offer} To add them, repeat this command with --highlights.")


def doctor(project_id: AnyProjectId = None, backend_url: BackendUrl = None) -> None:
    """Check every link between Label Studio and Rulemill, and say how to mend a broken one."""
    from rulemill.jobs.doctor import examine

    is_well = True
    for finding in examine(open_workshop(), project_id, (backend_url or DEFAULT_URL).rstrip("/")):
        mark, style = ("FAIL", "red") if finding.fix else ("ok  ", "")
        stdout.print(plain(f"{mark}  {finding.check}"), style=style, soft_wrap=True)
        if finding.fix:
            stdout.print(plain(f"      {finding.fix}"), soft_wrap=True)
            is_well = False
    raise typer.Exit(0 if is_well else 1)
