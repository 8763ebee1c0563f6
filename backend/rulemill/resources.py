"""Finds the label configs, which a wheel holds inside the package and a checkout at its top."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SAMPLE = _PACKAGE / "sample" / "comments.csv"
TEMPLATES = ("sentiment", "topics", "multi-label", "taxonomy", "themes")


def label_config(name: str) -> str:
    root = _PACKAGE if (_PACKAGE / "label_config").is_dir() else _PACKAGE.parents[1]
    return (root / "label_config" / f"{name}.xml").read_text(encoding="utf-8")
