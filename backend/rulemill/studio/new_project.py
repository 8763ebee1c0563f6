"""Makes a project from a template and a table of texts."""

from collections.abc import Mapping, Sequence

from rulemill.core.errors import InputError
from rulemill.core.rulings import check_label_name
from rulemill.core.state import digest
from rulemill.resources import TEMPLATES, label_config
from rulemill.studio.annotations import PATH_SEPARATOR, Json
from rulemill.studio.api import Studio
from rulemill.studio.config_edits import with_only_labels
from rulemill.studio.predictions import classification
from rulemill.studio.schema import Question, read_schema

_IMPORTING = "The import is not complete."


def config_for(template: str | None, labels: Sequence[Sequence[str]]) -> str:
    """Without a template's name, the labels choose one. Labels that the template lacks replace its own."""
    names = sorted({name for row in labels for name in row})
    several = any(len(row) > 1 for row in labels)
    template = template or ("multi-label" if several else "topics" if names else "themes")
    if template not in TEMPLATES:
        raise InputError(f"There is no template {template!r}. Choose from {', '.join(TEMPLATES)}.")
    config = label_config(template)
    question = read_schema(config).question(None)
    if several and not question.multiple:
        raise InputError(f"Some texts have several labels, which {template!r} does not allow. Use multi-label.")
    if all(map(question.option, names)):
        return config
    for name in names:
        check_label_name(name)
    paths = [name.split(PATH_SEPARATOR) if question.stores_paths else [name] for name in names]
    return with_only_labels(config, question.name, paths)


def ensure_project(
    studio: Studio, title: str, config: str, rows: Sequence[Mapping[str, object]], labels: Sequence[Sequence[str]]
) -> int:
    """Each row has its text under "text". For the same input, the same project, whose import is completed."""
    marker = f"[rulemill file {digest(config, rows, labels)}]"
    project = studio.find_project(marker) or studio.create_project(title, config, description=f"{marker} {_IMPORTING}")
    if _IMPORTING in project.description:
        question = read_schema(config).question(None)
        tasks = [
            {"data": row, "annotations": _annotations(question, names)} for row, names in zip(rows, labels, strict=True)
        ]
        studio.import_tasks(project.id, tasks[studio.totals(project.id)[0] :])
        studio.update_project(project.id, description=f"Imported by Rulemill. {marker}")
    return project.id


def _annotations(question: Question, names: Sequence[str]) -> list[Json]:
    if not names:
        return []
    result = classification(question, list(filter(None, map(question.option, names))))
    # Without our id, or it would pass for an annotation made in bulk from a prediction.
    return [{"result": [{key: value for key, value in result.items() if key != "id"}], "ground_truth": False}]
