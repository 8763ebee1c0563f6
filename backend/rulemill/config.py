"""The installation's settings, read from the environment."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from rulemill.core.errors import InputError


def _studio_url(url: str) -> str:
    if "@" in url.split("/")[2]:
        raise ValueError("a user and password in it would take the place of the API key")
    return url.rstrip("/")


StudioUrl = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(_studio_url)]


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RULEMILL_", env_ignore_empty=True, populate_by_name=True)

    studio_url: StudioUrl = Field("http://localhost:8080", validation_alias="LABEL_STUDIO_URL")
    link_url: StudioUrl | None = None
    """Label Studio's address for people, where it is not the one that Rulemill calls."""
    studio_key: SecretStr | None = Field(None, validation_alias="LABEL_STUDIO_API_KEY")
    home: Path = Field(default_factory=lambda: user_data_path("rulemill"))
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None
    secret: SecretStr | None = Field(None, min_length=16)
    poll_seconds: float = Field(20, ge=0.1)
    """How often the timer looks for changes that no webhook announced."""
    scored_tasks: int = Field(1000, ge=0)
    """How many open tasks of a project get a prediction before anybody opens them."""

    def link(self, project_id: int) -> str:
        return f"{self.link_url or self.studio_url}/projects/{project_id}/data"

    def private_home(self) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home

    def store_location(self) -> str | Path:
        if self.database_url:
            return self.database_url.get_secret_value()
        path = self.private_home() / "rulemill.sqlite"
        path.touch(mode=0o600)  # The folder may be one that others can read.
        return path


def load_config() -> Config:
    try:
        return Config()  # type: ignore[call-arg]
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).upper()
        variable = name if name.startswith("LABEL_STUDIO") else f"RULEMILL_{name}"
        raise InputError(f"{variable} is not valid: {first['msg']}.") from None
