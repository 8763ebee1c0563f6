"""The `rulemill` command. Each command imports what it needs when it runs, so that --help answers at once."""

import io
import sys

import typer

from rulemill.cli import admin, connect, demo, export, label, mine, rules, serve, status, themes
from rulemill.cli.console import plain, stderr
from rulemill.core.errors import InputError

app = typer.Typer(
    help="Pre-annotates texts in Label Studio: rules that people approved first, a model behind them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    demo.demo,
    serve.serve,
    serve.worker,
    connect.connect,
    connect.doctor,
    status.status,
    export.export,
    mine.mine,
    themes.themes,
    label.label,
    admin.rollback,
    admin.secret,
    admin.backup,
    admin.restore,
):
    app.command()(command)
app.add_typer(rules.app, name="rules")


def main() -> None:
    # Users' texts come in every script, and a pipe on Windows or in an ASCII locale would refuse them.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except (InputError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        from sqlalchemy.exc import OperationalError

        if not isinstance(error, OperationalError):
            raise
        _fail(f"The store does not answer: {str(error.orig).splitlines()[0]}")


def _fail(message: str) -> None:
    stderr.print(plain(f"Error: {message}"), style="red", soft_wrap=True)
    sys.exit(2)
