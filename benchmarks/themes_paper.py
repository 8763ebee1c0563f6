"""Table IV and Figure 2 of Christen et al., on 100-text contests drawn from German sets.

    python benchmarks/themes_paper.py table [--plot FILE]
    python benchmarks/themes_paper.py defaults SET ...

table:    each enrichment type's gain in Jaccard over type 1; then bottom-up, top-down and the combined protocol,
          beside Rulemill's default.
defaults: the default recipe's adjusted Rand index by enrichment type, for choosing each language's type.

Needs Debian's openthesaurus-de-text, dict-freedict-deu-eng and dict-freedict-deu-fra.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import mannwhitneyu

from rulemill import HebbianClusterer
from rulemill.core.clustering.protocol import run_protocol
from rulemill.core.clustering.top_down import TopDownClassifier
from rulemill.core.text.encoder import load_encoder
from rulemill.core.text.enrich import TYPES, Enricher
from sets import Part, contest, load, review, split
from themes import CONTESTS, agreement, knowledge, reviewed

GERMAN_SETS = ("de_raddialog_bonn", "de_10kgnad_leads")
PAPER_GAINS = (0, 0.042, 0.063, 0.030, 0.050, 0.001, 0.143, -0.004, -0.046, 0.052, 0.081, 0.028)
PROTOCOL_TYPE = 7
DEFAULT_CANDIDATES = (1, 2, 6, 10, 11)
"""A default cannot depend on dictionaries that may not be installed."""
TERMS_READ = 50
"""A cluster has hundreds of candidate terms; the simulated reviewer reads the most frequent."""


@dataclass(frozen=True)
class Contest:
    ideas: Part
    grouped: np.ndarray
    world: Part
    seed: int

    @property
    def groups(self) -> np.ndarray:
        return np.unique(self.ideas.labels[self.grouped])

    def score(self, found: np.ndarray) -> tuple[float, float]:
        return agreement(self.ideas.labels[self.grouped], found[self.grouped])


def contests(*names: str) -> Iterator[Contest]:
    for name in names:
        world = load(name)
        pool = split(world)[0]
        for seed in range(CONTESTS):
            rows, grouped = contest(pool, seed)
            yield Contest(pool.take(rows), grouped, world, seed)


@cache
def german(kind: int) -> Enricher:
    return Enricher(kind, "de")


def bottom_up(case: Contest, kind: int) -> np.ndarray:
    clusterer = HebbianClusterer(5, recipe="paper", language="de", enrichment=kind, random_state=case.seed)
    return clusterer.fit_predict(case.ideas.texts)


def top_down(case: Contest, kind: int) -> np.ndarray:
    """The paper's ideal classifier: its bags come from the very labels that it is scored on."""
    labels = np.where(case.grouped, case.ideas.labels, None)
    return TopDownClassifier(german(kind)).fit(case.ideas.texts, labels).group(case.ideas.texts, case.seed)


def combined(case: Contest) -> np.ndarray:
    known, index = knowledge(case.groups, case.world), dict[str, int]()
    german(PROTOCOL_TYPE).count(case.ideas.texts, index)
    counts = german(PROTOCOL_TYPE).count(known.texts, index)
    rng = np.random.default_rng(case.seed)

    def choose(terms: list[str]) -> list[str]:
        hits = counts[:, [index[term] for term in terms[:TERMS_READ]]].toarray() > 0
        return review(hits, known.labels, terms[:TERMS_READ], None, rng)[1]

    return run_protocol(case.ideas.texts, choose, german(PROTOCOL_TYPE), random_state=case.seed).groups


def by_type(cases: list[Contest]) -> np.ndarray:
    """Types x (bottom-up, top-down) x contests x (adjusted Rand index, Jaccard)."""
    return np.array(
        [[[case.score(way(case, kind)) for case in cases] for way in (bottom_up, top_down)] for kind in TYPES]
    )


def table(scores: np.ndarray) -> None:
    jaccard = scores[..., 1]
    gains = (jaccard - jaccard[0]).reshape(len(TYPES), -1)
    print("| Type | Steps | Bottom-up | Top-down | Mean gain | Paper's gain | Better than (Mann-Whitney, p < .05) |")
    for row, (kind, steps) in enumerate(TYPES.items()):
        beaten = [
            str(other)
            for other, theirs in zip(TYPES, gains, strict=True)
            if 1 not in (kind, other)
            and gains[row].mean() > theirs.mean()
            and mannwhitneyu(gains[row], theirs)[1] < 0.05
        ]
        up, down = jaccard[row].mean(axis=1)
        cells = (f"{up:.3f}", f"{down:.3f}", f"{gains[row].mean():+.3f}", f"{PAPER_GAINS[row]:+.3f}", ", ".join(beaten))
        print("", kind, " ".join(steps), *cells, "", sep=" | ")


def figure(cases: list[Contest], scores: np.ndarray, plot: Path | None) -> None:
    best = np.take_along_axis(scores, scores[..., 1:].argmax(axis=0)[None], axis=0)[0]
    unaided = [HebbianClusterer(5, random_state=case.seed).fit_predict(case.ideas.texts) for case in cases]
    bars = {
        "Bottom-up, mean of the types": scores[:, 0].mean(axis=0),
        "Bottom-up, best type": best[0],
        "Top-down, mean of the types": scores[:, 1].mean(axis=0),
        "Top-down, best type": best[1],
        "Combined protocol": [case.score(combined(case)) for case in cases],
        "Rulemill, unaided": list(map(Contest.score, cases, unaided)),
        "Rulemill, six cards": [case.score(reviewed(case.ideas, case.groups, case.world, case.seed)) for case in cases],
    }
    values = np.array(list(bars.values()))
    print("| Method | Jaccard | Adjusted Rand index |")
    for name, (rand, jaccard) in zip(bars, values.mean(axis=1), strict=True):
        print(f"| {name} | {jaccard:.2f} | {rand:.2f} |")
    if plot:
        draw(list(bars), values, plot)


def draw(names: list[str], values: np.ndarray, plot: Path) -> None:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True, layout="constrained")
    colours = ["#2f6fce" if name.startswith("Rulemill") else "#9aa0aa" for name in names]
    for axis, title, column in zip(axes, ("Jaccard", "Adjusted Rand index"), (1, 0), strict=True):
        errors = values[..., column].std(axis=1, ddof=1) / values.shape[1] ** 0.5
        axis.barh(names, values[..., column].mean(axis=1), xerr=errors, color=colours)
        axis.set(xlabel=f"{title} (mean and standard error)", xlim=(0, 0.7))
        axis.spines[["top", "right"]].set_visible(False)
    axes[0].invert_yaxis()
    figure.savefig(plot, dpi=110)


def defaults(names: list[str]) -> None:
    print("| Set | Encoder", *(f"Type {kind}" for kind in DEFAULT_CANDIDATES), "", sep=" | ")
    for name in names:
        cases = list(contests(name))
        first = HebbianClusterer(5).fit(cases[0].ideas.texts)
        rows = [load_encoder(str(first.encoder_)).encode(case.ideas.texts) for case in cases]
        for encoder in (str(first.encoder_), "none"):
            cells = []
            for kind in DEFAULT_CANDIDATES:
                clusterer = HebbianClusterer(
                    5, language=first.language_, enrichment=kind, encoder=encoder, random_state=0
                )
                found = [
                    clusterer.fit_predict(case.ideas.texts, embeddings=embeddings)
                    for case, embeddings in zip(cases, rows, strict=True)
                ]
                cells.append(f"{np.mean(list(map(Contest.score, cases, found)), axis=0)[0]:.3f}")
            print("", name, "no" if encoder == "none" else "yes", *cells, "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["table", "defaults"])
    parser.add_argument("sets", nargs="*", default=GERMAN_SETS)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    if arguments.what == "table":
        cases = list(contests(*arguments.sets))
        scores = by_type(cases)
        table(scores)
        figure(cases, scores, arguments.plot)
    else:
        defaults(arguments.sets)


if __name__ == "__main__":
    main()
