"""The requests that Label Studio sends to a backend. They are hints: nothing in them is stored."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from rulemill.core.errors import InputError
from rulemill.core.settings import Settings
from rulemill.studio.annotations import Json

MAX_TASKS = 50_000
MAX_CHARACTERS = 50_000_000
PROJECT_HEADER = "Rulemill-Project"
"""Names the project of a webhook that has no payload."""
START_TRAINING = "START_TRAINING"
LABEL_EVENTS = frozenset({"ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_CREATED", "ANNOTATIONS_DELETED"})

Id = Annotated[int, Field(ge=0, lt=10**15)]


class ProjectRequest(BaseModel):
    project: str = Field(pattern=r"^[0-9]{1,15}(\.[0-9]{1,15})?$", coerce_numbers_to_str=True)
    """The project's id and creation time."""

    @property
    def project_id(self) -> int:
        return int(self.project.partition(".")[0])

    def is_about(self, uid: str) -> bool:
        return self.project in (uid, uid.partition(".")[0])


class SetupRequest(ProjectRequest):
    extra_params: Any = None


class _Annotation(BaseModel):
    was_cancelled: bool = False
    parent_prediction: int | None = None


class _Prediction(BaseModel):
    id: int | None = None
    score: FiniteFloat | None = None
    result: Any = None


class RequestedTask(BaseModel):
    id: Id | None = None
    data: Json = {}
    is_labeled: bool = True
    annotations: list[_Annotation] = Field([], fail_fast=True)
    predictions: list[_Prediction] = Field([], fail_fast=True)


class PredictRequest(ProjectRequest):
    label_config: str | None = None
    tasks: list[RequestedTask] = Field(max_length=MAX_TASKS, fail_fast=True)


class _WebhookProject(BaseModel):
    id: Id


class WebhookRequest(BaseModel):
    action: str = ""
    project: _WebhookProject | None = None

    def project_id(self, header: str | None = None) -> int:
        return (self.project or _WebhookProject.model_validate({"id": header})).id


def explain(error: ValidationError) -> str:
    """The first fault, without the value, which may be a secret."""
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"]))[:100], first["msg"]]))


def read_settings(extra_params: Any) -> Settings:
    """The Model page sends what was typed as a string; the API sends an object."""
    try:
        typed = extra_params if isinstance(extra_params, str) else json.dumps(extra_params or {})
        return Settings.model_validate_json(typed.strip() or "{}")
    except ValidationError as error:
        known = ", ".join(Settings.model_fields)
        raise InputError(f"Extra parameters: {explain(error)}. They are a JSON object with any of {known}.") from None
