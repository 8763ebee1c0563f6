"""`rulemill mine`."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import note, print_json, print_table, progress_bar
from rulemill.cli.file_options import (
    AsJson,
    Encoding,
    File,
    LabelColumn,
    Language,
    Sheet,
    TextColumn,
    no_labels,
    open_table,
)
from rulemill.core.errors import InputError

if TYPE_CHECKING:
    from rulemill.core.mining.miner import MinedPattern, PatternMiner
    from rulemill.files.table import Table


def mine(
    file: File,
    k: Annotated[int, typer.Option("--top", "-k", min=1, help="How many patterns to find.")] = 300,
    per_label: Annotated[bool, typer.Option("--per-label", help="Find that many for each label.")] = False,
    alpha: Annotated[float, typer.Option(help="More than this share of a pattern's texts must carry its label.")] = 0.9,
    min_freq: Annotated[int, typer.Option(min=1, help="The fewest texts that a pattern must match.")] = 2,
    max_gaps: int = 2,
    max_words: int = 6,
    show_all: Annotated[bool, typer.Option("--all", help="Also list patterns that add little to those above.")] = False,
    language: Language = "auto",
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Find the most frequent patterns that give away a label, such as "want ... money back"."""
    table = open_table(file, text_column, label_column, encoding, sheet).with_texts()
    if not table.label_names:
        raise no_labels(file, table)
    if len(table.label_names) == 1:
        raise InputError(f"Every label in {file} is '{table.label_names[0]}'. Patterns tell two or more labels apart.")
    with progress_bar("Mining"):
        from rulemill.core.mining.miner import PatternMiner

        miner = PatternMiner(k, alpha, max_gaps, max_words, language, per_label=per_label, min_freq=min_freq)
        texts = _fit(miner, table)
    if not miner.complete_:
        note("The search reached its limit on work, so better patterns may exist. Lower --max-gaps or --top.")
    if as_json:
        print_json([asdict(pattern) for pattern in miner.patterns_])
    elif miner.patterns_:
        _print_patterns(miner.patterns_ if show_all else _distinct_patterns(miner, texts), miner, len(texts))
    else:
        note(f"No pattern stands out among {len(texts):,} labelled texts. Label more, or lower --alpha or --min-freq.")


def _fit(miner: "PatternMiner", table: "Table") -> list[str]:
    """On the labelled texts, which it returns."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import MultiLabelBinarizer

    texts = [text for text, labels in zip(table.texts, table.labels, strict=True) if labels]
    labels = [labels for labels in table.labels if labels]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if table.multiple:
            binarizer = MultiLabelBinarizer(sparse_output=True)
            miner.fit(texts, binarizer.fit_transform(labels), classes=binarizer.classes_)
        else:
            miner.fit(texts, [label for (label,) in labels])
    return texts


def _distinct_patterns(miner: "PatternMiner", texts: Sequence[str]) -> list["MinedPattern"]:
    """Those that mostly match new texts: after "refund", "a ... refund" tells the reader nothing."""
    matches = miner.transform(texts).T.tocsr()
    covered: dict[str, set[int]] = defaultdict(set)
    distinct = []
    for pattern, (start, stop) in zip(miner.patterns_, pairwise(matches.indptr), strict=True):
        new = set(matches.indices[start:stop].tolist()) - covered[pattern.label]
        if 2 * len(new) > pattern.freq:
            distinct.append(pattern)
            covered[pattern.label] |= new
    return distinct


def _print_patterns(shown: Sequence["MinedPattern"], miner: "PatternMiner", labelled: int) -> None:
    rows = [(each.text, each.label, f"{each.counts[each.label]:,.0f} of {each.freq:,}") for each in shown]
    title = f"Patterns in {labelled:,} labelled texts"
    print_table(["Pattern", "Label", "Record"], rows, title=title, right=["Record"])
    if hidden := len(miner.patterns_) - len(shown):
        note(f"{hidden:,} more mostly match the same texts; --all lists them.")
