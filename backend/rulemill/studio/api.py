"""The calls that Rulemill makes to Label Studio's REST API."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any
from urllib.parse import quote, unquote

from rulemill.studio.annotations import Json
from rulemill.studio.client import Client, NotFoundError, StudioError

PAGE_SIZE = 1000
_IMPORT_TRIES = 5

# Naming fields spares Label Studio its counts, which are slow in a large project.
_PROJECT_FIELDS = (
    "id,created_at,title,description,label_config,model_version,show_collab_predictions,"
    "evaluate_predictions_automatically"
)
# `include` filters the nested annotations, predictions and drafts as well.
_TASK_FIELDS = (
    "id,data,is_labeled,annotations,predictions,result,was_cancelled,ground_truth,completed_by,created_username,"
    "lead_time,parent_prediction,created_at,updated_at,model_version,score"
)
# The Date header drops fractions of a second, and a change is stamped a little before it can be read.
_CLOCK_MARGIN = timedelta(seconds=2)
_SERVED_FILE = re.compile(r"/data/(?!.*\.\.)[^\\\x00-\x1f]+")
# A sync of local files writes the host by which browsers know Label Studio. The configured one is asked.
_LOCAL_FILES_HOST = re.compile(r"^https?://[^?#]*?(?=/data/local-files/\?d=)")
_CLOUD_FILE = re.compile(r"(s3|gs|azure-blob)://")


class FileFailedError(StudioError):
    """Label Studio answers, but cannot deliver this one file."""


@dataclass(frozen=True)
class ProjectInfo:
    id: int
    uid: str
    title: str
    description: str
    label_config: str
    model_version: str
    shows_predictions: bool


@dataclass(frozen=True)
class Page:
    tasks: list[Json]
    total: int
    total_annotations: int
    complete_until: str
    """Every change up to this time shows in the page."""

    @property
    def has_more(self) -> bool:
        return 0 < len(self.tasks) < self.total


def task_filter(column: str, operator: str, kind: str, value: Any) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}


class Studio:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._predicts_on_listing: dict[int, bool] = {}

    def check_token(self) -> None:
        self.client.get("/api/current-user/whoami")

    def project(self, project_id: int) -> ProjectInfo:
        project = self.client.get(f"/api/projects/{project_id}/", include=_PROJECT_FIELDS)
        self._predicts_on_listing[project_id] = project["evaluate_predictions_automatically"]
        return _project_info(project)

    def find_project(self, marker: str) -> ProjectInfo | None:
        """The oldest project with `marker` in its description."""
        found: list[Json] = []
        for page in count(1):
            listing = self.client.get("/api/projects/", page=page, page_size=100, include=_PROJECT_FIELDS)
            found += [project for project in listing["results"] if marker in (project["description"] or "")]
            if not listing["next"]:
                break
        return _project_info(min(found, key=lambda project: project["id"])) if found else None

    def create_project(self, title: str, label_config: str, **settings: Any) -> ProjectInfo:
        body = {"title": title[:50].ljust(3, "_"), "label_config": label_config, **settings}
        return _project_info(self.client.call("POST", "/api/projects/", body))

    def update_project(self, project_id: int, **settings: Any) -> None:
        self.client.call("PATCH", f"/api/projects/{project_id}/", settings, params={"include": "id"})

    def page(
        self,
        project_id: int,
        *,
        above: int = 0,
        up_to: int | None = None,
        since: str = "",
        ids: Sequence[int] | None = None,
        size: int = PAGE_SIZE,
        fields: str = _TASK_FIELDS,
    ) -> Page:
        """The first tasks, by id, of those that pass all the filters."""
        filters = [task_filter("id", "greater", "Number", above)] if above else []
        if up_to is not None:
            filters.append(task_filter("id", "less_or_equal", "Number", up_to))
        if since:
            filters.append(task_filter("updated_at", "greater", "Datetime", since))
        query: Json = {"filters": {"conjunction": "and", "items": filters}}
        if ids is not None:
            query["selectedItems"] = {"all": False, "included": list(ids)}
        params = {"project": project_id, "page_size": size, "resolve_uri": False, "include": fields}
        # Without `fields=all` there are no annotations, and the answer comes much sooner.
        params |= {"fields": "all"} if "annotations" in fields else {}
        # With that old setting, listing tasks stores a prediction for each, unless it is for a review.
        params |= {"review": True} if self._predicts_on_listing.get(project_id) else {}
        response = self.client.send("GET", "/api/tasks/", params=params | {"query": json.dumps(query)})
        body = self.client.decode(response)
        asked_at = parsedate_to_datetime(response.headers["Date"]) - response.elapsed - _CLOCK_MARGIN
        return Page(body["tasks"], body["total"], body["total_annotations"], f"{asked_at:%Y-%m-%dT%H:%M:%S.%fZ}")

    def pages(self, project_id: int, above: int = 0, **filters: Any) -> Iterator[Page]:
        """All such tasks. Paging by id, unlike by number, misses none when tasks change meanwhile."""
        while True:
            page = self.page(project_id, above=above, **filters)
            yield page
            if not page.has_more:
                return
            above = page.tasks[-1]["id"]

    def totals(self, project_id: int, above: int = 0, up_to: int | None = None) -> tuple[int, int]:
        """How many tasks and annotations there are in a range of ids."""
        page = self.page(project_id, above=above, up_to=up_to, size=1, fields="id")
        return page.total, page.total_annotations

    def tasks_with_drafts(self, project_id: int) -> list[Json]:
        """`draft_exists` covers every member, while `drafts` would list only the key's owner's."""
        return [task for page in self.pages(project_id, fields=f"{_TASK_FIELDS},draft_exists") for task in page.tasks]

    def import_tasks(self, project_id: int, tasks: Sequence[Json]) -> None:
        for start in range(0, len(tasks), PAGE_SIZE):
            self._import_whole(project_id, tasks[start : start + PAGE_SIZE])

    def _import_whole(self, project_id: int, tasks: Sequence[Json]) -> None:
        """When its SQLite is busy, Label Studio starts an import again, by then without annotations and predictions."""
        sent = [sum(len(task.get(part, ())) for task in tasks) for part in ("annotations", "predictions")]
        for _ in range(_IMPORT_TRIES):
            made = self.client.call(
                "POST", f"/api/projects/{project_id}/import", tasks, params={"return_task_ids": True}
            )
            # Other editions import in the background, and report no counts.
            if "task_ids" not in made or [made["annotation_count"], made["prediction_count"]] == sent:
                return
            selection = {"selectedItems": {"all": False, "included": made["task_ids"]}}
            self.client.call("POST", "/api/dm/actions", selection, params={"id": "delete_tasks", "project": project_id})
        raise StudioError("Label Studio keeps dropping the annotations or predictions of an import. Try again.")

    def update_task(self, task_id: int, data: Json) -> None:
        self._unless_gone("PATCH", f"/api/tasks/{task_id}/", {"data": data})

    def delete_task(self, task_id: int) -> None:
        self._unless_gone("DELETE", f"/api/tasks/{task_id}/")

    def import_predictions(self, project_id: int, predictions: Sequence[Json]) -> int:
        """How many were stored: Label Studio silently drops those that it finds fault with."""
        return self.client.call("POST", f"/api/projects/{project_id}/import/predictions", predictions)["created"]

    def create_prediction(self, prediction: Json) -> None:
        self.client.call("POST", "/api/predictions/", prediction)

    def update_prediction(self, prediction_id: int, changes: Json) -> None:
        self._unless_gone("PATCH", f"/api/predictions/{prediction_id}/", changes)

    def delete_prediction(self, prediction_id: int) -> None:
        self._unless_gone("DELETE", f"/api/predictions/{prediction_id}/")

    def user_name(self, user_id: int) -> str:
        with suppress(NotFoundError):
            user = self.client.get(f"/api/users/{user_id}/")
            return f"{user['first_name']} {user['last_name']}".strip() or user["email"]
        return f"user {user_id}"

    def file_text(self, task_id: int, url: str) -> str:
        """A file that Label Studio serves or proxies. Any other URL gives "", so the key goes nowhere else."""
        path = _LOCAL_FILES_HOST.sub("", url.removeprefix(self.client.url))
        if _CLOUD_FILE.match(url):
            path = f"/tasks/{task_id}/resolve/?fileuri={quote(base64.urlsafe_b64encode(url.encode(errors='replace')))}"
        elif not (_SERVED_FILE.fullmatch(unquote(path)) and path.isprintable()):
            return ""
        try:
            return self.client.send("GET", path).text
        except StudioError as error:
            # 424 is for a storage that is away, 500 for an upload that Label Studio does not know.
            if error.status in (424, 500):
                raise FileFailedError(str(error)) from None
            if error.repeatable or error.status == 401:
                raise
            return ""

    def _unless_gone(self, method: str, path: str, body: Json | None = None) -> None:
        with suppress(NotFoundError):
            self.client.call(method, path, body)


def _project_info(project: Json) -> ProjectInfo:
    return ProjectInfo(
        id=project["id"],
        uid=f"{project['id']}.{int(datetime.fromisoformat(project['created_at']).timestamp())}",
        title=project["title"],
        description=project["description"] or "",
        label_config=project["label_config"] or "<View/>",
        model_version=project["model_version"] or "",
        shows_predictions=project["show_collab_predictions"],
    )
