"""Mines patterns, retrains the clusterer, and turns the best of both into cards."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rulemill.core.questions import Card, Example
from rulemill.core.rulings import Ruling
from rulemill.core.state import State, digest
from rulemill.jobs import insights
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.pools import THEMES, Pool, inputs_of, themes_report
from rulemill.jobs.review_queue import QUEUE_SIZE, update_queue
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.tables import Project
from rulemill.studio.cards import Excerpt, Face

REPORT = "proposals"


def propose(shop: Workshop, project: Project, turn: Turn) -> None:
    if project.review_id is None or not shop.store.models.served(project):
        return
    ledger = Ledger(shop.store, project)
    report = shop.store.projects.report(project.id, REPORT)
    if report.get("inputs") != (inputs := inputs_of(project, ledger)):
        turn.lease.activity = "Mining patterns and finding themes"
        pools = list(shop.pools.current(project, ledger).values())
        report |= {"inputs": inputs, "faces": [face.model_dump(mode="json") for face in _faces(pools, ledger)]}
        _save_themes(shop, project, pools, report)
        shop.store.projects.save_report(project.id, REPORT, report)
    turn.lease.activity = "Updating the review queue"
    update_queue(shop, project, project.review_id, ledger, list(map(Face.model_validate, report["faces"])))
    turn.lease.activity = "Measuring"
    insights.refresh(shop, project, ledger)


def _save_themes(shop: Workshop, project: Project, pools: Sequence[Pool], report: State) -> None:
    """So that the next worker goes on from these weights. They change only with the texts."""
    if report.get("themes_of") != (
        texts := digest(project.intake, project.epoch, project.encoder_ready, project.settings)
    ):
        named = {themes_report(pool.question, pool.encoder): pool for pool in pools}
        for name, pool in named.items():
            shop.store.projects.save_report(project.id, name, pool.learner.themes_state())
        # Those of another encoder or question would keep the words of texts that are deleted later.
        shop.store.projects.drop_reports(project.id, THEMES, keep=named.keys())
        report["themes_of"] = texts


def _faces(pools: Sequence[Pool], ledger: Ledger) -> list[Face]:
    """In the order of the queue: questions about labels and faulty rules, the proposals, then the blank forms."""
    urgent, proposals, forms = [], [], []
    for pool in pools:
        options = {option.key: option.name for option in pool.setup.options}
        form = Face(uid="", question=pool.question.name, kind="own", options=options, names_question=len(pools) > 1)
        urgent += [
            form.model_copy(update={"kind": "label", "terms": (label,)})
            for label in ledger.unexplained(pool.question, pool.stored_labels)[:QUEUE_SIZE]
            if options
        ]
        urgent += [_correction(form, ruling) for ruling in _faulty(ledger, pool)]
        proposals.append([_proposal(form, pool, card) for card in pool.learner.cards(2 * QUEUE_SIZE)])
        forms.append(form)
    best = [face for rank in zip_longest(*proposals) for face in rank if face]
    return [*urgent, *best, *forms]


def _faulty(ledger: Ledger, pool: Pool) -> Iterator[Ruling]:
    return (ruling for ruling in ledger.rulings if ruling.error and ruling.question == pool.question.name)


def _correction(form: Face, ruling: Ruling) -> Face:
    notice = f"Your rule “{ruling.name[:200]}” was not applied. {ruling.error}"
    terms = ruling.kept if ruling.kind == "pattern" else ()
    return form.model_copy(
        update={"uid": f"after-{digest(ruling.card, ruling.name)}", "terms": terms, "notice": notice}
    )


def _proposal(form: Face, pool: Pool, card: Card) -> Face:
    def excerpt(example: Example, is_counter: bool) -> Excerpt:
        task_id = pool.task_ids[example.index]
        return Excerpt.around(
            task_id, pool.texts[example.index], example.spans, pool.answers.get(task_id, ()), is_counter
        )

    excerpts = [
        *(excerpt(each, False) for each in card.examples),
        *(excerpt(each, True) for each in card.counter_examples),
    ]
    shown = {
        "kind": card.kind,
        "terms": card.terms,
        "label": pool.keys.get(card.label or ""),
        "name": "" if card.label else card.name,
        "covers": pool.in_project(card.covers),
        "is_sampled": pool.scale > 1,
        "agreed": int(card.agreed),
        "seen": int(card.seen),
        "suspended": card.suspended,
        "excerpts": tuple(excerpts),
        "language": pool.learner.classifier().language_,
        "constructs": pool.setup.settings.constructs,
    }
    return form.model_copy(update=shown)
