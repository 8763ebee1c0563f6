"""`rulemill themes`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import excerpt, note, print_json, print_table, progress_bar
from rulemill.cli.file_options import (
    AsJson,
    EncoderSetting,
    Encoding,
    File,
    Language,
    Sheet,
    TextColumn,
    choose_encoder,
    open_table,
)

if TYPE_CHECKING:
    from rulemill.core.clustering.themes import Theme
    from rulemill.files.table import Table

_SHOWN_KEYWORDS = 8


def themes(
    file: File,
    count: Annotated[
        int | None, typer.Option("--themes", "-k", min=1, help="How many to find; by default the texts decide.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write a map of the themes to this page.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write each row with its theme.")] = None,
    language: Language = "auto",
    encoder: EncoderSetting = "auto",
    enrichment: Annotated[int | None, typer.Option(min=1, max=12, help="A type from Christen et al.")] = None,
    thesaurus: Annotated[Path | None, typer.Option(help="For enrichment with synonyms.")] = None,
    dictionary: Annotated[list[Path] | None, typer.Option(help="For enrichment with translations; repeatable.")] = None,
    translator: Annotated[str | None, typer.Option(help="A T5 model, in place of dictionaries.")] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Cluster exactly as Christen et al. do.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Find the themes of unlabelled texts, each with its keywords."""
    from rulemill.files.output import check_destination, output_format, replacing, write_rows

    if html:
        check_destination(html)
    if output:
        output_format(output)
    table = open_table(file, text_column, None, encoding, sheet)
    texts = list(filter(None, table.texts))

    from rulemill.core.clustering.clusterer import HebbianClusterer, theme_encoder
    from rulemill.core.text.enrich import Lexicon

    language, encoder = choose_encoder("none" if paper else encoder, language, texts, theme_encoder)
    with progress_bar("Finding themes") as progress:
        clusterer = HebbianClusterer(
            count,
            recipe="paper" if paper else "default",
            language=language,
            enrichment=enrichment or "auto",
            lexicon=Lexicon(thesaurus, tuple(dictionary or ()), translator),
            encoder=encoder,
            random_state=seed,
        ).fit(texts, progress=progress)
        found = clusterer.themes_
    by_row = _themes_by_row(table, found, clusterer.labels_.tolist())
    if as_json:
        described = [_described(theme, texts) for theme in found]
        print_json({"themes": described, "rows": [theme and theme.id for theme in by_row]})
    else:
        _print_themes(found, texts)
    if output:
        column = "rulemill_theme" if "theme" in table.rows[0] else "theme"
        write_rows(output, (row | {column: each and each.name} for row, each in zip(table.rows, by_row, strict=True)))
        note(f"Wrote {output}.")
    if html:
        from rulemill.files.theme_map import render_theme_map

        with progress_bar("Drawing the map"), replacing(html) as draft:
            draft.write_text(render_theme_map(clusterer, texts, file.name), encoding="utf-8")
        note(f"Wrote {html}.")


def _themes_by_row(table: "Table", found: Sequence["Theme"], ids: Sequence[int]) -> list["Theme | None"]:
    """`ids` has no entry for the rows without a text."""
    by_id, remaining = {theme.id: theme for theme in found}, iter(ids)
    return [by_id.get(next(remaining)) if text else None for text in table.texts]


def _described(theme: "Theme", texts: Sequence[str]) -> dict[str, object]:
    examples = [texts[row] for row in theme.examples]
    return {"id": theme.id, "name": theme.name, "size": theme.size, "keywords": theme.keywords, "examples": examples}


def _print_themes(found: Sequence["Theme"], texts: Sequence[str]) -> None:
    rows = [
        (theme.name, f"{theme.size:,}", ", ".join(theme.keywords[:_SHOWN_KEYWORDS]), excerpt(texts[theme.examples[0]]))
        for theme in found
    ]
    if outside := len(texts) - sum(theme.size for theme in found):
        rows.append(("(no theme)", f"{outside:,}", "", ""))
    title = f"Themes of {len(texts):,} texts"
    print_table(["Theme", "Texts", "Keywords", "Typical text"], rows, title=title, right=["Texts"])
