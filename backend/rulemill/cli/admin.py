"""Commands for running an installation: rollback, the password, backup and restore."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from rulemill.cli.console import print_table, stdout
from rulemill.cli.installation import ProjectId, open_installation
from rulemill.core.errors import InputError


def rollback(
    project_id: ProjectId,
    to: Annotated[
        int | None, typer.Option(help="The model's number; by default the one before the served one.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Serve the newest model again.")] = False,
    show: Annotated[bool, typer.Option("--list", help="Only list the models that are kept.")] = False,
) -> None:
    """Serve an earlier model, with the rules it had, until --resume. Training goes on meanwhile."""
    store = open_installation().store
    project = store.projects.get(project_id)
    models, served = store.models.all(project.id), store.models.served(project)
    if resume:
        store.projects.update(project, pinned=None)
        store.models.prune(project.id)
    elif not show:
        fitting = [
            each.number
            for each in models
            if each.number == to or (to is None and served and each.number < served.number)
        ]
        if not fitting:
            raise InputError(f"No such model is kept. See: rulemill rollback {project_id} --list")
        store.projects.update(project, pinned=fitting[0])
    served = store.models.served(project)
    rows = [
        (
            each.number,
            f"{datetime.fromtimestamp(each.created_at):%Y-%m-%d %H:%M:%S}",
            each.labelled,
            "served" if served and each.number == served.number else "",
        )
        for each in store.models.all(project.id)
    ]
    print_table(["Model", "Trained", "Labels", ""], rows, right=["Model", "Labels"])


def secret() -> None:
    """Print the backend's password, which goes with any user name."""
    print(open_installation().store.secret)


def backup(file: Path) -> None:
    """Copy the store into one new file, also while Rulemill runs."""
    from rulemill.store.backup import back_up

    back_up(open_installation().store.engine, file)
    stdout.print(f"Wrote {file}. It holds your texts and the backend's password.", soft_wrap=True)


def restore(file: Path) -> None:
    """Fill an empty store from a backup."""
    from rulemill.store.backup import restore as restore_store

    restore_store(file, open_installation().store.engine)
    stdout.print("Restored. Start `rulemill serve`; it catches up with Label Studio by itself.")
