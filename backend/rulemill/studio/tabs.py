"""Rulemill's tabs in the Data Manager.

An open Data Manager keeps the filters that it loaded, so a list of ids would go stale. A tab instead filters on a
prediction's version, and a task joins or leaves it when that version changes.
"""

from collections.abc import Mapping, Sequence

from rulemill.studio.annotations import Json
from rulemill.studio.api import Studio, task_filter
from rulemill.studio.predictions import TAB_PREFIX
from rulemill.studio.schema import Schema

LABEL_NEXT = f"{TAB_PREFIX}label next."
BLIND_SAMPLE = f"{TAB_PREFIX}blind sample."
CHECK_THESE = f"{TAB_PREFIX}check these."
TITLES = {LABEL_NEXT: "Label next", CHECK_THESE: "Check these", BLIND_SAMPLE: "Blind sample"}

_CLUTTER = [
    "inner_id",
    "cancelled_annotations",
    "total_predictions",
    "annotations_results",
    "annotations_ids",
    "predictions_model_versions",
    "predictions_results",
    "file_upload",
    "storage_filename",
    "created_at",
    "updated_at",
    "updated_by",
    "avg_lead_time",
    "draft_exists",
]
_CARD_PARTS = [f"data.{key}" for key in ("labels", "words", "html", "card", "pattern", "name")]


def label_next_of(annotator: int) -> str:
    """In a filtered tab Label Studio ignores task locks, so people who work at once need a tab each."""
    return f"{TAB_PREFIX}label next {annotator}."


def ensure_tabs(studio: Studio, project_id: int, schema: Schema, titles: Mapping[str, str]) -> None:
    """Add the tabs, given by version, that the project lacks."""
    views = studio.client.get("/api/dm/views/", project=project_id)
    widths = {f"tasks:data.{source.fields[0].template.lstrip('$')}": 700 for source in schema.sources}
    if not views:
        # Label Studio shows its default tab only while there is no other.
        _add(studio, project_id, "All tasks", [], "tasks:id", _CLUTTER, widths)
    present = [item["value"] for view in views for item in view["data"].get("filters", {}).get("items", [])]
    for version, title in titles.items():
        if [version] not in present:
            member = task_filter("predictions_model_versions", "contains", "List", [version])
            _add(studio, project_id, title, [member], "tasks:updated_at", [*_CLUTTER, "predictions_score"], widths)


def ensure_review_tab(studio: Studio, review_id: int) -> None:
    if not studio.client.get("/api/dm/views/", project=review_id):
        hidden = [*_CLUTTER, *_CARD_PARTS, "predictions_score"]
        _add(studio, review_id, "Cards", [], "tasks:predictions_score", hidden, {"tasks:data.title": 600})


def _add(
    studio: Studio,
    project_id: int,
    title: str,
    filters: list[Json],
    ordering: str,
    hidden: Sequence[str],
    widths: Json,
) -> None:
    columns = [f"tasks:{column}" for column in hidden]
    data = {
        "title": title,
        "type": "list",
        "target": "tasks",
        "filters": {"conjunction": "and", "items": filters},
        "ordering": [ordering],
        "hiddenColumns": {"explore": columns, "labeling": [*columns, "tasks:completed_at", "tasks:annotators"]},
        "columnsWidth": widths,
    }
    studio.client.call("POST", "/api/dm/views/", {"project": project_id, "data": data})
