"""What an admin may set for one project."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    language: str = Field(default="auto", pattern=r"^(auto|[a-z]{2}(\+[a-z]{2})*)$")
    """One code, or several like "de+en"."""
    enrichment: Literal["auto"] | Annotated[int, Field(ge=1, le=12)] = "auto"
    """A type from Table III of Christen et al., 1 to 12."""
    alpha: float = Field(default=0.9, ge=0.5, lt=1)
    """The share of a pattern's texts that must carry one label."""
    encoder: str = Field(default="auto", min_length=1, max_length=300)
    """One of "auto", "none", a model's name on Hugging Face, or a folder."""
    constructs: tuple[Annotated[str, Field(min_length=1, max_length=100)], ...] = Field(default=(), max_length=200)
    """More words and phrases that invalidate a pattern, beside the language's own negations and conditionals."""
    blind_share: float | None = Field(default=None, ge=0, le=0.5)
    """The share of tasks that get no pre-annotation, to measure accuracy on. By default 5%, up to 400 tasks."""
