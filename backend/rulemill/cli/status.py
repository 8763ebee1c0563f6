"""`rulemill status`."""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

from rulemill.cli.console import plain, print_json, print_table, stdout
from rulemill.cli.file_options import AsJson
from rulemill.cli.installation import AnyProjectId, open_installation
from rulemill.cli.rules import print_rules

if TYPE_CHECKING:
    from rulemill.jobs.status import ProjectStatus, QuestionStatus


def status(project_id: AnyProjectId = None, as_json: AsJson = False) -> None:
    """What is running, how good the model is, and what to do next."""
    from rulemill.jobs.status import status as gather

    site = open_installation()
    found = gather(site.store, site.scheduler, project_id)
    if as_json:
        print_json(asdict(found))
        return
    _line("Workers", found.problem or found.workers, "red" if found.problem else "")
    if not found.projects:
        stdout.print("No project is connected yet. Run: rulemill connect PROJECT_ID")
    for project in found.projects:
        _print_project(project)


def _line(name: str, value: object, style: str = "") -> None:
    stdout.print(plain(f"{name:10}{value}"), style=style, soft_wrap=True)


def _print_project(project: "ProjectStatus") -> None:
    stdout.print()
    _line(f"Project {project.id} ", project.title, "bold")
    _line("Now", "; ".join(project.activity) or "up to date")
    _line(
        "Tasks", f"{project.labelled:,} of {project.tasks:,} labelled by people; {project.open_cards} cards to review"
    )
    trained = f", trained {datetime.fromtimestamp(project.trained_at):%Y-%m-%d %H:%M:%S}" if project.trained_at else ""
    _line("Model", f"{project.version or 'none yet'}{trained}")
    _line("Encoder", project.encoder)
    for error in project.errors:
        _line("Error", error, "red")
    for message in project.notes:
        _line("Note", message, "yellow")
    for question in project.questions:
        if len(project.questions) > 1:
            _line("Question", question.name, "bold")
        _print_question(question)


def _print_question(question: "QuestionStatus") -> None:
    if found := question.accuracy:
        _line(
            "Accuracy", f"{found.value:.0%} on {found.n} blind texts (95% interval {found.low:.0%} to {found.high:.0%})"
        )
    else:
        _line("Accuracy", "no text of the blind sample is labelled yet")
    if question.curve:
        _line("Curve", ", ".join(f"{value:.0%} at {labels}" for labels, value in question.curve) + " labels")
    if question.coverage:
        _line("Coverage", ", ".join(f"{source} {share:.0%}" for source, share in sorted(question.coverage.items())))
    _line("Next", question.advice, "green")
    if question.rules:
        print_rules(question.rules)
    if question.themes:
        rows = [(each["name"], ", ".join(each["keywords"][:6]), f"{each['size']:,}") for each in question.themes]
        print_table(["Theme", "Keywords", "Texts"], rows, right=["Texts"])
