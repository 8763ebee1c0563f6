"""Chooses a project's encoder, fetches it, and embeds texts a slice at a time."""

from itertools import accumulate

from rulemill.core.settings import Settings
from rulemill.core.text.encoder import download, encoder_name, is_downloaded, load_encoder
from rulemill.core.text.language import resolve_language
from rulemill.jobs.pools import EMBEDDED_ON_THE_SPOT, last_rank_in_pools
from rulemill.jobs.scheduler import SHARDS, Step
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.store.store import Store
from rulemill.store.tables import Project

SLICE_TEXTS = 500
SLICE_CHARACTERS = 25_000
READY_AT = 1000
"""So many embedded texts are a sample that a model with embeddings can start from."""

_LANGUAGE_SAMPLE = 1000


def choose_encoder(store: Store, project: Project) -> None:
    settings = Settings(**project.settings)
    total = store.texts.count(project.id)
    if total > 2 * project.language_basis:
        language = resolve_language("auto", store.texts.some(project.id, _LANGUAGE_SAMPLE))
        store.projects.update(project, language=language, language_basis=total)
    language = project.language if settings.language == "auto" else settings.language
    encoder = encoder_name(settings.encoder, language) if total else None
    store.projects.update(project, encoder=encoder, encoder_ready=project.encoder_ready and encoder == project.encoder)
    if encoder:
        store.texts.drop_other_embeddings(project.id, encoder)
        if not project.encoder_ready:
            store.projects.update(project, encoder_ready=_has_enough(store, project))


def is_about_to_be_ready(store: Store, project: Project) -> bool:
    if not project.encoder or project.encoder_ready or not is_downloaded(project.encoder):
        return False
    is_failing = any(run.error and run.step in Step.EMBED.parts for run in store.runs.all(project.id))
    return not is_failing and store.texts.count(project.id, "", labelled_only=True) <= READY_AT


def _has_enough(store: Store, project: Project) -> bool:
    if store.texts.count(project.id, "", labelled_only=True) > EMBEDDED_ON_THE_SPOT:
        return False
    return store.texts.count(project.id, project.encoder) >= READY_AT or not store.texts.count(project.id, "")


def embed(shop: Workshop, project: Project, turn: Turn) -> None:
    if not project.encoder:
        return
    waiting = shop.store.texts.waiting(project.id, SLICE_TEXTS, turn.shard, SHARDS)
    if not waiting:
        return
    if not is_downloaded(project.encoder):

        def show(done: int, total: int) -> None:
            turn.lease.activity = f"Downloading {project.encoder}: {done / total:.0%} of {total / 1e6:.0f} MB"

        download(project.encoder, show)
    turn.lease.activity = "Embedding texts"
    before = accumulate((len(each.text) for each in waiting), initial=0)
    chosen = [each for each, characters in zip(waiting, before, strict=False) if characters < SLICE_CHARACTERS]
    vectors = load_encoder(project.encoder).encode([each.text for each in chosen])
    has_more = len(chosen) < len(waiting) or len(waiting) == SLICE_TEXTS
    # Most of a very large project is in no pool, and need not make every step run again.
    is_news = not has_more or chosen[0].rank < last_rank_in_pools(project)
    shop.store.texts.save_embeddings(project.id, chosen, project.encoder, vectors, is_news=is_news)
    turn.has_more = has_more
    # In between, the timer's runs take in what has been embedded.
    if not turn.has_more or (not project.encoder_ready and _has_enough(shop.store, project)):
        shop.scheduler.request(Step.LEARN, project.id)
