"""What the commands that work on an installation share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rulemill.jobs.installation import Installation

DEFAULT_PORT = 9090

ProjectId = Annotated[
    int, typer.Argument(min=1, max=10**15, help="The number in the project's address in Label Studio.")
]
AnyProjectId = Annotated[
    int | None, typer.Argument(min=1, max=10**15, help="One project; by default all that are connected.")
]


def open_installation() -> "Installation":
    from rulemill.config import load_config
    from rulemill.jobs.installation import Installation

    return Installation(load_config())
