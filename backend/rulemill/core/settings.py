"""What an admin may set for one project."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    language: str = Field("auto", pattern=r"^(auto|[a-z]{2})$")
    enrichment: Literal["auto"] | int = "auto"
    """A type from Table III of Christen et al., 1 to 12."""
    alpha: float = Field(0.9, ge=0.5, lt=1)
    """The share of a pattern's texts that must carry one label."""
    encoder: str = Field("auto", min_length=1, max_length=300)
    """"auto", "none", a model's name on Hugging Face, or a folder."""
