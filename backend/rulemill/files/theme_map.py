"""A map of the themes: one HTML page that needs no network."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from jinja2 import Environment
from sklearn.manifold import TSNE

from rulemill.core.clustering.clusterer import HebbianClusterer
from rulemill.core.clustering.grouping import NOISE
from rulemill.core.clustering.themes import Theme
from rulemill.core.clustering.vectors import unit_rows

MOST_DOTS = 2000
_SHOWN_CHARACTERS = 400
_WIDTH, _HEIGHT, _MARGIN = 1000, 800, 50
_LINE_HEIGHT, _LETTER_WIDTH = 20, 10
_GOLDEN_ANGLE = 137.5
_THEME_PULL = 0.15


def render_theme_map(clusterer: HebbianClusterer, texts: Sequence[str], title: str) -> str:
    """`texts` are those that the clusterer was given. Each dot is a text, and similar texts lie close together."""
    model, themes = clusterer.model_, clusterer.themes_
    rows = model.pool.sample(MOST_DOTS)
    ids = model.themes[rows]
    places = _lay_out(unit_rows(model.scores[rows]), ids)
    template = Environment(autoescape=True).from_string(
        (files("rulemill.files") / "theme_map.html").read_text(encoding="utf-8")
    )
    return template.render(
        title=title,
        total=len(texts),
        outside=int((clusterer.labels_ == NOISE).sum()),
        sampled=len(rows) < len(model.pool),
        themes=themes,
        hues={theme.id: round(215 + rank * _GOLDEN_ANGLE) % 360 for rank, theme in enumerate(themes)},
        examples={theme.id: [_shown(texts[row]) for row in theme.examples] for theme in themes},
        dots=[
            (round(x), round(y), theme, _shown(model.pool.texts[row]))
            for (x, y), theme, row in zip(places.tolist(), ids.tolist(), rows, strict=True)
        ],
        radius=round(float(np.clip(150 / len(rows) ** 0.5, 3.5, 9)), 1),
        captions=_captions(themes, places, ids),
        width=_WIDTH,
        height=_HEIGHT,
    )


def _shown(text: str) -> str:
    # Half a surrogate pair could not be written to the file.
    readable = text[:_SHOWN_CHARACTERS].encode(errors="replace").decode()
    return readable + "…" * (len(text) > _SHOWN_CHARACTERS)


def _lay_out(points: np.ndarray, ids: np.ndarray) -> np.ndarray:
    if min(points.shape) < 2:
        flat = np.column_stack([np.arange(len(points)), np.zeros(len(points))])
    else:
        # Drawing each text towards its theme's centre keeps a theme in one piece.
        for theme in np.unique(ids[ids != NOISE]):
            points[ids == theme] += _THEME_PULL * unit_rows(points[ids == theme].sum(axis=0, keepdims=True))
        flat = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=0).fit_transform(points)
    middle, extent = (flat.max(axis=0) + flat.min(axis=0)) / 2, np.maximum(np.ptp(flat, axis=0), 1e-9)
    size = np.array([_WIDTH, _HEIGHT])
    return size / 2 + (flat - middle) / extent * (size - 2 * _MARGIN)


def _captions(themes: Sequence[Theme], places: np.ndarray, ids: np.ndarray) -> list[tuple[int, int, Theme]]:
    """Each name stands amid its theme. Where two would collide, the smaller theme goes without."""
    captions: list[tuple[int, int, Theme]] = []
    for theme in themes:
        if (ids == theme.id).any():
            x, y = np.median(places[ids == theme.id], axis=0)
            half = len(theme.name) * _LETTER_WIDTH / 2
            x = np.clip(x, half, _WIDTH - half)
            if not any(
                abs(y - other_y) < _LINE_HEIGHT and abs(x - other_x) < half + len(other.name) * _LETTER_WIDTH / 2
                for other_x, other_y, other in captions
            ):
                captions.append((round(x), round(y), theme))
    return captions
