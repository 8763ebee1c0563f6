"""The backend, the webhooks and the review project in Label Studio. Each function is safe to repeat."""

import base64
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from rulemill.core.errors import InputError
from rulemill.resources import label_config
from rulemill.studio.annotations import Json
from rulemill.studio.api import ProjectInfo, Studio
from rulemill.studio.cards import CARD_VERSION
from rulemill.studio.client import StudioError
from rulemill.studio.predictions import VERSION_PREFIX
from rulemill.studio.protocol import PROJECT_HEADER
from rulemill.studio.tabs import ensure_review_tab

USER = "rulemill"
TITLE = "Rulemill"
GUARDS = {"models": "ML_BLOCK_LOCAL_IP", "webhooks": "SSRF_PROTECTION_ENABLED"}

_GUARD_FIX = (
    "Label Studio refuses local and private addresses{what}. "
    "Start it with ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false."
)


@dataclass(frozen=True)
class Backend:
    id: int
    title: str
    url: str
    version: str
    extra_params: Any
    is_up: bool
    has_password: bool
    error: str

    @property
    def webhook_url(self) -> str:
        return self.url.rstrip("/") + "/webhook"


def find_backend(studio: Studio, project_id: int, url: str | None = None) -> Backend | None:
    """Ours among the project's models. Listing them makes Label Studio call each."""
    for each in studio.client.get("/api/ml/", project=project_id):
        is_ours = (each["model_version"] or "").startswith(VERSION_PREFIX) or each["title"] == TITLE
        if is_ours or each["url"].rstrip("/") == url:
            return _backend(each)
    return None


def has_other_backends(studio: Studio, project_id: int, ours: Backend | None) -> bool:
    """Label Studio asks only one of a project's models for predictions, and which one is up to its database."""
    return any(not ours or each["id"] != ours.id for each in studio.client.get("/api/ml/", project=project_id))


def check_host_name(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    host = parts.hostname
    if parts.scheme not in ("http", "https") or not host:
        raise InputError(f"{url} is not a URL like http://localhost:9090.")
    if host != "localhost" and "." not in host and ":" not in host:
        raise InputError(
            f'Label Studio sends no webhooks to a host name without a dot, like "{host}". '
            f'Use an IP address, or give the host an alias such as "{host}.internal".'
        )


def register_backend(studio: Studio, project_id: int, url: str, secret: str, known: Backend | None) -> Backend:
    check_host_name(url)
    if known and known.url.rstrip("/") == url and known.has_password and known.is_up:
        return known
    body = {
        "project": project_id,
        "url": url,
        "auth_method": "BASIC_AUTH",
        "basic_auth_user": USER,
        "basic_auth_pass": secret,
    }
    try:
        if known:
            return _backend(studio.client.call("PATCH", f"/api/ml/{known.id}", body))
        return _backend(studio.client.call("POST", "/api/ml/", body | {"title": TITLE}))
    except StudioError as error:
        if error.status == 403:
            raise InputError(_GUARD_FIX.format(what="")) from None
        if error.status == 400 and "health check failed" in str(error):
            raise InputError(
                f"Label Studio cannot reach Rulemill at {url}. Start `rulemill serve`, and give --backend-url as "
                "Label Studio sees it: inside a container, localhost is that container."
            ) from None
        raise


def _find_webhook(studio: Studio, project_id: int, url: str) -> Json | None:
    return next((hook for hook in studio.client.get("/api/webhooks/", project=project_id) if hook["url"] == url), None)


def _webhook_settings(project_id: int, secret: str) -> Json:
    """For a payload, Label Studio would count the whole project inside each annotator's Submit."""
    credentials = base64.b64encode(f"{USER}:{secret}".encode()).decode()
    headers = {"Authorization": f"Basic {credentials}", PROJECT_HEADER: str(project_id)}
    return {"headers": headers, "is_active": True, "send_for_all_actions": True, "send_payload": False}


def has_webhook(studio: Studio, project_id: int, url: str, secret: str) -> bool:
    hook = _find_webhook(studio, project_id, url)
    return hook is not None and hook | _webhook_settings(project_id, secret) == hook


def is_blocked(studio: Studio, what: str, project_id: int | None, url: str) -> bool:
    """Whether a guard refuses `url`. The request is invalid in another way too, so it creates nothing."""
    path = "/api/ml/" if what == "models" else "/api/webhooks/"
    try:
        studio.client.call("POST", path, {"project": project_id, "url": url, "timeout": "none", "actions": ["none"]})
    except StudioError as error:
        return error.status == 403
    return False


def ensure_webhook(studio: Studio, project_id: int, url: str, secret: str) -> None:
    check_host_name(url)
    hook, settings = _find_webhook(studio, project_id, url), _webhook_settings(project_id, secret)
    try:
        if hook is None:
            studio.client.call("POST", "/api/webhooks/", settings | {"project": project_id, "url": url})
        elif hook | settings != hook:
            studio.client.call("PATCH", f"/api/webhooks/{hook['id']}/", settings)
    except StudioError as error:
        if error.status == 403:
            raise InputError(_GUARD_FIX.format(what=" for webhooks")) from None
        raise


def remove_webhook(studio: Studio, project_id: int, url: str) -> None:
    if hook := _find_webhook(studio, project_id, url):
        studio.client.call("DELETE", f"/api/webhooks/{hook['id']}/")


def ensure_review_project(studio: Studio, project: ProjectInfo) -> int:
    marker = f"[rulemill {project.uid}]"
    review = studio.find_project(marker) or studio.create_project(
        f"Rules for {project.title}",
        label_config("review"),
        description=f"Rules that Rulemill proposes for project {project.id}. Press Label All Tasks. {marker}",
        model_version=CARD_VERSION,
        # Lowest score first, and a card's score is its place in the queue.
        sampling="Uncertainty sampling",
        color="#F4B400",
    )
    ensure_review_tab(studio, review.id)
    return review.id


def _backend(backend: Json) -> Backend:
    return Backend(
        id=backend["id"],
        title=backend["title"] or "",
        url=backend["url"],
        version=backend["model_version"] or "",
        extra_params=backend["extra_params"],
        is_up=backend["state"] not in ("DI", "ER"),
        has_password=backend["auth_method"] == "BASIC_AUTH" and backend["basic_auth_pass_is_set"],
        error=backend["error_message"] or "",
    )
