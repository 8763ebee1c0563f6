"""`rulemill rules`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulemill.cli.console import plain, print_json, print_table, stdout
from rulemill.cli.file_options import AsJson
from rulemill.cli.installation import ProjectId, open_installation
from rulemill.core.rules import RuleKind

if TYPE_CHECKING:
    from rulemill.jobs.rule_edits import RuleEditor
    from rulemill.jobs.status import RuleStatus

app = typer.Typer(help="List, add, try, disable, export and import a project's rules.", no_args_is_help=True)

Terms = Annotated[str, typer.Argument(help='A pattern like "want ... money back", or with --keywords "refund, money".')]
Keywords = Annotated[bool, typer.Option("--keywords", help="The terms are words, with commas between them.")]
QuestionName = Annotated[str | None, typer.Option(help="The control's name, if the project has several.")]
RuleId = Annotated[str, typer.Argument(help="From `rulemill rules list`.")]


def print_rules(rules: Sequence["RuleStatus"], title: str | None = None) -> None:
    columns = ["Id", "Rule", "Label", "Covers", "Record", "State", "Approved"]
    rows = [
        (
            rule.id,
            rule.terms,
            rule.label,
            "" if rule.covers is None else rule.covers,
            rule.record,
            rule.state,
            f"{rule.author} {rule.date}",
        )
        for rule in rules
    ]
    print_table(columns, rows, title=title, right=["Covers", "Record"])


def _editor(project_id: int) -> "RuleEditor":
    from rulemill.jobs.rule_edits import RuleEditor

    site = open_installation()
    return RuleEditor(site.store, site.scheduler, project_id)


def _parsed(terms: str, keywords: bool) -> tuple[RuleKind, list[str]]:
    return ("keywords", terms.split(",")) if keywords else ("pattern", [terms])


@app.command("list")
def list_rules(project_id: ProjectId, as_json: AsJson = False) -> None:
    """Each accepted rule with its record."""
    statuses = _editor(project_id).statuses()
    if as_json:
        print_json([asdict(rule) | {"question": question} for question, rules in statuses.items() for rule in rules])
        return
    for question, rules in statuses.items():
        print_rules(rules, question if len(statuses) > 1 else None)


@app.command()
def add(
    project_id: ProjectId, terms: Terms, label: str, keywords: Keywords = False, question: QuestionName = None
) -> None:
    """Add a rule, or give one another label."""
    rule = _editor(project_id).add(question, *_parsed(terms, keywords), label)
    stdout.print(plain(f"Added rule {rule.id}: {rule.name} → {label}"))


@app.command("try")
def try_rule(project_id: ProjectId, terms: Terms, keywords: Keywords = False, question: QuestionName = None) -> None:
    """See what a rule would match, without adding it."""
    from rulemill.studio.cards import Excerpt

    trial = _editor(project_id).try_out(question, *_parsed(terms, keywords))
    labels = ", ".join(f"{count} {label}" for label, count in trial.labels.items()) or "none"
    stdout.print(
        plain(f"Of {trial.tried:,} texts it matches {trial.unlabelled:,} unlabelled ones. Labelled ones: {labels}.")
    )
    for text, spans in trial.examples:
        excerpt = Excerpt.around(0, text, spans, (), False)
        line = plain(f"- {excerpt.text}")
        for start, end in excerpt.spans:
            line.stylize("bold yellow", start + 2, end + 2)
        stdout.print(line)


@app.command()
def disable(project_id: ProjectId, rule_id: RuleId) -> None:
    """Stop using a rule. It is kept, and not proposed again."""
    stdout.print(plain(f"Disabled: {_editor(project_id).switch(rule_id, enabled=False).name}"))


@app.command()
def enable(project_id: ProjectId, rule_id: RuleId) -> None:
    """Use a disabled rule again."""
    stdout.print(plain(f"Enabled: {_editor(project_id).switch(rule_id, enabled=True).name}"))


@app.command()
def relabel(project_id: ProjectId, old: str, new: str, question: QuestionName = None) -> None:
    """After a label was renamed or merged: count its texts and rules for its successor."""
    _editor(project_id).relabel(question, old, new)
    stdout.print(plain(f"Texts and rules labelled {old} now count as {new}."))


@app.command("export")
def export_rules(
    project_id: ProjectId, file: Annotated[Path | None, typer.Argument(help="By default, print.")] = None
) -> None:
    """Write the rules as TOML."""
    from rulemill.files.rule_file import rules_as_toml

    toml = rules_as_toml(_editor(project_id).filed())
    if file:
        file.write_text(toml, encoding="utf-8")
    else:
        print(toml, end="")


@app.command("import")
def import_rules(project_id: ProjectId, file: Path, question: QuestionName = None) -> None:
    """Add the rules of a TOML file that the project lacks."""
    from rulemill.files.rule_file import read_rules

    filed = [rule.model_copy(update={"question": question or rule.question}) for rule in read_rules(file)]
    stdout.print(
        f"Imported {_editor(project_id).take(filed)} of {len(filed)} rules; the project had any others already."
    )
