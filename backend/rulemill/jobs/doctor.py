"""Checks each link between Label Studio and Rulemill, and says how to mend a broken one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import httpx

from rulemill.core.errors import InputError
from rulemill.core.text.encoder import is_downloaded, load_encoder
from rulemill.jobs.installation import Installation
from rulemill.studio import wiring
from rulemill.studio.api import Studio
from rulemill.studio.schema import read_schema


@dataclass(frozen=True)
class Finding:
    check: str
    fix: str | None = None
    """None if all is well."""


def examine(site: Installation, project_id: int | None, backend_url: str) -> Iterator[Finding]:
    """It changes nothing. Checks that need one that failed are left out."""
    workers = site.scheduler.live_workers()
    yield _finding("Redis answers", workers is not None, "Start `rulemill serve`, or correct RULEMILL_REDIS_URL.")
    if workers is not None:
        yield _finding(
            "A worker is running", bool(workers), "Start `rulemill worker` with the same settings as the server."
        )
        fault = site.scheduler.store_fault()
        yield _finding("Workers can write to the store", not fault, f"{fault}. Check the database and its disk.")
    yield (
        reachable := _attempt("Rulemill reaches Label Studio, and the token works", lambda: site.studio.check_token())
    )
    if reachable.fix:
        return
    project_ids = [project.id for project in site.store.projects.all()] if project_id is None else [project_id]
    if not project_ids:
        yield from _address(site.studio, None, backend_url)
        yield _attempt(f"Rulemill answers at {backend_url}", partial(_call_health, backend_url))
    for each in project_ids:
        yield (exists := _attempt(f"Project {each} exists", partial(site.studio.project, each)))
        if not exists.fix:
            yield from _project(site, each, backend_url)


def _project(site: Installation, project_id: int, backend_url: str) -> Iterator[Finding]:
    studio, connect = site.studio, f"Run: rulemill connect {project_id}"
    info, backend = studio.project(project_id), wiring.find_backend(studio, project_id)
    problems = read_schema(info.label_config).problems
    yield _finding("Its label config can be served", not problems, " ".join(problems))
    yield from _address(studio, project_id, backend.url if backend else backend_url)
    project = site.store.projects.find(project_id)
    yield _finding("Rulemill is among its models", backend is not None, connect)
    if backend is None:
        return
    yield _finding(
        f"Label Studio reaches Rulemill at {backend.url}",
        backend.is_up,
        f"{backend.error} Start `rulemill serve`; from a container or another machine it needs --host 0.0.0.0. "
        f"Then run: rulemill connect {project_id} --backend-url URL".strip(),
    )
    yield _finding(
        "Rulemill is its only model",
        not wiring.has_other_backends(studio, project_id, backend),
        "Label Studio asks only one model. Remove the others under Settings > Model.",
    )
    yield _finding(
        "Its pre-annotations come from Rulemill",
        info.shows_predictions and info.model_version == backend.title,
        f'Under Settings > Annotation, use predictions to prelabel tasks, and select "{backend.title}". Or: {connect}',
    )
    yield _finding("This store knows the project", bool(project), f"Use the server's RULEMILL_HOME. Or: {connect}")
    if project is None:
        return
    for name, hooked in (("Its webhook", project.id), ("Its review project's webhook", project.review_id)):
        is_set = hooked is not None and wiring.has_webhook(studio, hooked, backend.webhook_url, site.store.secret)
        yield _finding(f"{name} is active and has the secret", is_set, connect)
    if project.encoder:
        yield _attempt(f"The encoder {project.encoder} works", partial(_try_encoder, project.encoder))


def _address(studio: Studio, project_id: int | None, url: str) -> Iterator[Finding]:
    yield _attempt("The backend's host name can get webhooks", partial(wiring.check_host_name, url))
    for what, variable in wiring.GUARDS.items():
        yield _finding(
            f"Label Studio lets {what} have this address",
            not wiring.is_blocked(studio, what, project_id, url),
            f"Start Label Studio with {variable}=false.",
        )


def _call_health(url: str) -> None:
    try:
        httpx.get(f"{url}/health").raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL):
        raise InputError("Start `rulemill serve`, or give its address with --backend-url.") from None


def _try_encoder(name: str) -> None:
    if not is_downloaded(name):
        raise InputError(
            "It is not downloaded, so words and characters serve. A worker fetches it from Hugging Face; if it "
            'cannot, set the extra parameter "encoder" to a folder that holds the model, or to "none".'
        )
    load_encoder(name).encode(["a test"])


def _finding(check: str, is_well: bool, fix: str) -> Finding:
    return Finding(check, None if is_well else fix)


def _attempt(check: str, action: Callable[[], object]) -> Finding:
    try:
        action()
    except InputError as error:
        return Finding(check, str(error))
    return Finding(check)
