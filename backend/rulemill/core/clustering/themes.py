"""Themes as people see them."""

from dataclasses import dataclass

import numpy as np

from rulemill.core.clustering.grouping import NOISE
from rulemill.core.clustering.model import ThemeModel
from rulemill.core.clustering.vectors import unit_rows
from rulemill.core.clustering.wording import KEYWORDS, suggest_name

EXAMPLES = 5


@dataclass(frozen=True)
class Theme:
    id: int
    name: str
    keywords: tuple[str, ...]
    size: int
    examples: tuple[int, ...] = ()
    """The most typical texts, by their places among all texts given."""


def describe_themes(model: ThemeModel) -> list[Theme]:
    """Largest first."""
    points, firsts = unit_rows(model.scores), model.pool.firsts
    themes = []
    for theme in np.unique(model.themes[model.themes != NOISE]).tolist():
        members = model.themes == theme
        keywords = _loadings(model, theme) if model.paper else model.wording.keywords(members.astype(np.float32))
        examples = firsts[most_typical(points, np.flatnonzero(members))[:EXAMPLES]]
        size = int(members[model.pool.rows].sum())
        themes.append(
            Theme(
                theme,
                suggest_name(keywords, model.language) or f"Theme {theme}",
                keywords,
                size,
                tuple(examples.tolist()),
            )
        )
    return sorted(themes, key=lambda theme: -theme.size)


def most_typical(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows, nearest to their centre first."""
    return rows[np.argsort(-points[rows] @ points[rows].sum(axis=0), kind="stable")]


def _loadings(model: ThemeModel, component: int) -> tuple[str, ...]:
    """The paper's description of a theme: the terms that weigh most in its component."""
    weights = np.abs(model.network.weights[:, component : component + 1]).sum(axis=1)
    return tuple(model.features.names[term] for term in np.argsort(-weights, kind="stable")[:KEYWORDS])
