"""What the commands that work on an installation share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rulemill.jobs.installation import Installation

DEFAULT_PORT = 9090


def project_argument(about: str = "The number in the project's address in Label Studio.") -> Any:
    return typer.Argument(min=1, max=10**15, help=about)


ProjectId = Annotated[int, project_argument()]
OptionalProjectId = Annotated[int | None, project_argument()]
AnyProjectId = Annotated[int | None, project_argument("One project; by default all that are connected.")]


def open_installation() -> "Installation":
    from rulemill.config import load_config
    from rulemill.jobs.installation import Installation

    return Installation(load_config())
