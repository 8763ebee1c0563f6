"""What the commands that read a file have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import note, progress_bar
from rulemill.core.errors import InputError

if TYPE_CHECKING:
    from rulemill.files.table import Table

_MANY_TEXTS = 20_000

File = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="CSV, TSV, xlsx, JSON, JSON Lines, plain lines or a Label Studio export."),
]
TextColumn = Annotated[str | None, typer.Option(help='The file\'s column of texts, if not "text".')]
LabelColumn = Annotated[str | None, typer.Option(help='The file\'s column of labels, if not "label".')]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding, if it is misread.")]
Sheet = Annotated[str | None, typer.Option(help="The workbook's sheet, if several hold texts.")]
Language = Annotated[str, typer.Option(help='A code such as "en", or several such as "de+en".')]
EncoderSetting = Annotated[
    str, typer.Option("--encoder", help='A model on Hugging Face, or its folder; "none" is fastest and less accurate.')
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON, and nothing else.")]


def open_table(
    file: Path, text_column: str | None, label_column: str | None, encoding: str | None, sheet: str | None = None
) -> "Table":
    from rulemill.files.table import read_texts

    with progress_bar("Reading"):
        table = read_texts(file, text_column, label_column, encoding, sheet)
    for message in table.notes:
        note(message)
    return table


def no_labels(file: Path, table: "Table", other_remedies: str = "") -> InputError:
    from rulemill.files.columns import listed

    others = [column for column in table.rows[0] if column != table.text_column]
    if table.label_column or not others:
        return InputError(
            f"{file} has no labelled text. Fill a column '{table.label_column or 'label'}'{other_remedies}."
        )
    return InputError(
        f"{file} has no column 'label'. Choose one of {listed(others)} with --label-column{other_remedies}."
    )


def choose_encoder(
    setting: str, language: str, texts: Sequence[str], encoder_name: Callable[[str, str], str | None]
) -> tuple[str, str]:
    """The language and the encoder that the settings mean for these texts. Downloads the encoder if need be."""
    from rulemill.core.text.language import resolve_language, word_lists

    language = resolve_language(language, texts)
    word_lists(language)  # Refuses a mistyped code before it can start a download.
    encoder = encoder_name(setting, language)
    if encoder and len(texts) > _MANY_TEXTS:
        note(f"Encoding {len(texts):,} texts takes a while. --encoder none is far faster, and less accurate.")
    fetch_encoder(encoder)
    return language, encoder or "none"


def fetch_encoder(name: str | None) -> None:
    from rulemill.core.text.encoder import download, is_downloaded

    if name and not is_downloaded(name):
        note(f"Downloading {name}, once.")
        with progress_bar("Downloading") as progress:
            download(name, progress)
