"""Rulemill as a model for `label-studio-ml start`, under release 1.0.9 and under 2.x.

Its server reports versions of its own, drops some events and asks for no password. Hooks on that server mend all three.
"""

import threading
from contextlib import ExitStack
from functools import cache
from typing import Any

from flask import Response, jsonify, request
from label_studio_ml.api import _server
from label_studio_ml.model import LabelStudioMLBase

from rulemill.config import load_config
from rulemill.jobs.background import background
from rulemill.jobs.service import Service
from rulemill.studio.annotations import Json
from rulemill.studio.protocol import PredictRequest, SetupRequest, WebhookRequest
from rulemill.web import guard
from rulemill.web.app import Answer, answer_error, take_webhook
from rulemill.web.bodies import read_body

_starting = threading.Lock()


class RulemillModel(LabelStudioMLBase):
    """Holds no state: 1.0.9 shares one instance among all projects, and 2.x makes one for each request."""

    def predict(self, tasks: list[Json], context: Json | None = None, **_: Any) -> list[Json]:
        if not tasks:
            return []
        project = getattr(self, "project_id", None) or tasks[0]["project"]
        return service().predict(PredictRequest.model_validate({"project": project, "tasks": tasks}))

    def fit(self, *arguments: Any, **named: Any) -> Json:
        """1.0.9 names the event and its data; 2.x passes them in that order."""
        action, data = (named["event"], named["data"]) if "event" in named else arguments[:2]
        project_id = WebhookRequest.model_validate(data).project_id()
        service().notify(service().store.projects.owning(project_id), project_id, action)
        return {}


def service() -> Service:
    with _starting:
        return _start()[0]


@cache
def _start() -> tuple[Service, ExitStack]:
    """The workers and the private Redis end with this process."""
    config, running = load_config(), ExitStack()
    started = Service(config)
    running.enter_context(background(config, workers=True))
    threading.Thread(target=started.keep_warm, args=(threading.Event(),), daemon=True).start()
    return started, running


@_server.before_request
def _guard_and_take_events() -> Answer | None:
    try:
        if request.path != "/health":
            # Where the server is bound is not ours to know, so the caller's address decides.
            guard.admit(request, service().store.secret, on_loopback=guard.is_loopback(request.remote_addr or ""))
        return take_webhook(service()) if request.path == "/webhook" else None
    except Exception as error:
        return answer_error(error)


@_server.after_request
def _report_our_version(response: Response) -> Response:
    if request.path == "/setup" and response.status_code == 200:
        try:
            return jsonify(model_version=service().setup(read_body(SetupRequest)))
        except Exception as error:
            return _server.make_response(answer_error(error))
    return response
