"""The installation's settings, read from the environment."""

import re
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from rulemill.core.errors import InputError


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RULEMILL_", env_ignore_empty=True, populate_by_name=True)

    studio_url: str = Field("http://localhost:8080", validation_alias="LABEL_STUDIO_URL", pattern=r"^https?://\S+$")
    studio_key: SecretStr | None = Field(None, validation_alias="LABEL_STUDIO_API_KEY")
    home: Path = Field(default_factory=lambda: user_data_path("rulemill"))
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None
    secret: SecretStr | None = Field(None, min_length=16)
    poll_seconds: float = Field(20, ge=0.1)
    """How often the timer looks for changes that no webhook announced."""
    scored_tasks: int = Field(1000, ge=0)
    """How many open tasks of a project get a prediction before anybody opens them."""

    def public_studio_url(self) -> str:
        """Without a user and password, so that it can be shown."""
        return re.sub(r"//[^/]*@", "//", self.studio_url).rstrip("/")

    def private_home(self) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home

    def store_url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        path = self.private_home() / "rulemill.sqlite"
        path.touch(mode=0o600)  # The folder may be one that others can read.
        return f"sqlite:///{path}"


def load_config() -> Config:
    try:
        return Config()  # type: ignore[call-arg]
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).upper()
        variable = name if name.startswith("LABEL_STUDIO") else f"RULEMILL_{name}"
        raise InputError(f"{variable} is not valid: {first['msg']}.") from None
