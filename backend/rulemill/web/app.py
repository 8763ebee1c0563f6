"""The routes."""

import re
import time
from dataclasses import asdict
from typing import Any

import structlog
from flask import Flask, Response, g, render_template, request
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from rulemill.core.errors import InputError
from rulemill.jobs.lease import describe
from rulemill.jobs.service import Service
from rulemill.jobs.status import status
from rulemill.studio.protocol import (
    PROJECT_HEADER,
    START_TRAINING,
    PredictRequest,
    ProjectRequest,
    SetupRequest,
    WebhookRequest,
    explain,
)
from rulemill.web import guard
from rulemill.web.bodies import large_in_turn, read_body
from rulemill.web.metrics import Metrics

Answer = tuple[dict[str, Any], Any]
"""A JSON body, and a status as a number or a whole line."""

log = structlog.get_logger(__name__)


def create_app(service: Service, *, on_loopback: bool) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.add_template_filter(_ago, "ago")
    app.wsgi_app = large_in_turn(app.wsgi_app)  # type: ignore[method-assign, assignment]
    metrics, secret = Metrics(service), service.store.secret

    @app.before_request
    def admit() -> None:
        g.started = time.perf_counter()
        if request.endpoint != "health":
            guard.admit(request, secret, on_loopback=on_loopback)

    @app.after_request
    def finish(response: Response) -> Response:
        metrics.requests.labels(request.endpoint or "unknown", response.status_code).observe(
            time.perf_counter() - g.started
        )
        response.headers.extend(guard.HEADERS)
        if response.status_code == 401:
            response.headers["WWW-Authenticate"] = 'Basic realm="Rulemill"'
        return response

    @app.route("/health")
    def health() -> Answer:
        return {"status": "UP"}, 200

    @app.route("/setup", methods=["POST"])
    def setup() -> Answer:
        return {"model_version": service.setup(read_body(SetupRequest))}, 200

    @app.route("/predict", methods=["POST"])
    def predict() -> Answer:
        return {"results": service.predict(read_body(PredictRequest))}, 200

    @app.route("/webhook", methods=["POST"])
    def webhook() -> Answer:
        return take_webhook(service)

    @app.route("/train", methods=["POST"])
    def train() -> Answer:
        project_id = read_body(ProjectRequest).project_id
        service.notify(service.store.projects.find(project_id), project_id, START_TRAINING)
        return {"status": "accepted"}, 200

    @app.route("/versions")
    def versions() -> Answer:
        project = service.store.projects.find(read_body(ProjectRequest).project_id) if request.content_length else None
        return {"versions": [model.version for model in service.store.models.all(project.id)] if project else []}, 200

    @app.route("/")
    def status_page() -> str:
        return render_template("status.html", status=status(service.store, service.scheduler), link=service.config.link)

    @app.route("/status")
    def status_json() -> Answer:
        return asdict(status(service.store, service.scheduler)), 200

    @app.route("/metrics")
    def prometheus() -> Response:
        return Response(metrics.text(), content_type=CONTENT_TYPE_LATEST)

    app.register_error_handler(Exception, answer_error)
    return app


def take_webhook(service: Service) -> Answer:
    event = read_body(WebhookRequest)
    studio_id = event.project_id(request.headers.get(PROJECT_HEADER))
    project = service.store.projects.owning(studio_id)
    # Until a project is wired, its webhook has no password to send.
    if project and project.wired_at:
        guard.demand_password(request, service.store.secret)
    service.notify(project, studio_id, event.action)
    return {"status": "accepted"}, 200


def answer_error(error: Exception) -> Answer:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, ValidationError | InputError):
        message = explain(error) if isinstance(error, ValidationError) else str(error)
        # Label Studio shows admins the status line, and not the body.
        return {"error": message}, "400 " + re.sub(r"[^ -~]|[<>]", "?", message)[:300]
    if isinstance(error, SQLAlchemyError):
        log.warning("no database", error=describe(error))
        return {"error": "The database does not answer."}, 503
    log.error("request failed", route=request.endpoint, exc_info=error)
    return {"error": "Rulemill failed; its log has the cause."}, 500


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    unit, length = next(
        each for each in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)) if max(seconds, 1) >= each[1]
    )
    return f"{max(0, seconds) // length:.0f} {unit} ago"
