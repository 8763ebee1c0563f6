"""`rulemill demo`: everything on this machine, from one command."""

import os
import shlex
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from rulemill.cli.connect import Template, project_from_table
from rulemill.cli.console import note, stdout
from rulemill.cli.file_options import Encoding, LabelColumn, Sheet, TextColumn, open_table
from rulemill.cli.installation import DEFAULT_PORT
from rulemill.core.errors import InputError
from rulemill.resources import SAMPLE

LABELLED_IN_SAMPLE = 60
"""Enough for the first pattern cards; the rest are yours to label."""


def demo(
    file: Annotated[Path | None, typer.Argument(help="Your own texts; by default model-written comments.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For Label Studio; another if it is taken.")] = 8080,
    template: Template = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Start a local Label Studio, the backend and a ready project. A second start reuses them."""
    from filelock import FileLock, Timeout

    from rulemill.config import load_config
    from rulemill.jobs.installation import Installation
    from rulemill.jobs.wire import connect_project
    from rulemill.logs import configure_logs
    from rulemill.studio import local
    from rulemill.web.server import exit_on_signals, serving

    table = open_table(file or SAMPLE, text_column, label_column, encoding, sheet)
    if file is None:
        table = replace(
            table, labels=[labels if row < LABELLED_IN_SAMPLE else () for row, labels in enumerate(table.labels)]
        )
    configure_logs()
    exit_on_signals()
    home = load_config().private_home().resolve() / "demo"
    login = local.login_for(home / "label-studio")
    with ExitStack() as running:
        try:
            running.enter_context(FileLock(home / "lock", timeout=0))
        except Timeout:
            raise InputError("The demo is running already. Stop it first, with Ctrl-C.") from None
        if not local.is_installed():
            note(f"Installing Label Studio (750 MB, once) into {local.environment_folder()} ...")
            local.install()
        note("Starting Label Studio, which takes about a minute the first time ...")
        studio_url = running.enter_context(local.running(home / "label-studio", local.free_port(port)))
        # In the environment, where the workers find it too. Nothing of a real installation is touched.
        settings = {"LABEL_STUDIO_URL": studio_url, "LABEL_STUDIO_API_KEY": login.token, "RULEMILL_HOME": str(home)}
        os.environ.update(settings, RULEMILL_REDIS_URL="", RULEMILL_DATABASE_URL="", RULEMILL_LINK_URL="")
        _write_settings(home / "settings.sh", settings)
        backend_port = local.free_port(DEFAULT_PORT)
        backend_url = f"http://{local.HOST}:{backend_port}"
        running.enter_context(serving(load_config(), local.HOST, backend_port, workers=True))
        site = Installation(load_config())
        project_id = project_from_table(site, file.stem if file else "Customer comments", table, template)
        project = connect_project(site, project_id, backend_url, backend_url)
        stdout.print(
            f"\nLabel texts:   {site.config.link(project.id)}"
            f"\nReview cards:  {site.config.link(project.review_id or 0)}"
            f"\nLog in as:     {login.email}"
            f"\nPassword:      {login.password}"
            f"\nStatus:        {backend_url}"
            f"\nFor other rulemill commands, first run: . {home / 'settings.sh'}"
            "\nCtrl-C stops everything.\n",
            soft_wrap=True,
        )
        threading.Event().wait()


def _write_settings(path: Path, settings: dict[str, str]) -> None:
    path.touch(mode=0o600)
    path.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in settings.items()))
