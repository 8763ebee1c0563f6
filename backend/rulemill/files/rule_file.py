"""Rules as TOML, to read, keep in version control, and move between projects."""

import datetime
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rulemill.core.errors import InputError
from rulemill.core.rules import RuleKind
from rulemill.files.source import decode, likely_encoding, read_bytes
from rulemill.studio.protocol import explain


class FiledRule(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    pattern: str | None = None
    keywords: tuple[str, ...] | None = None
    label: str
    question: str | None = None
    author: str = ""
    date: datetime.date | None = None
    enabled: bool = True

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if (self.pattern is None) == (self.keywords is None):
            raise ValueError("give either a pattern or keywords")
        return self

    @property
    def kind(self) -> RuleKind:
        return "keywords" if self.pattern is None else "pattern"

    @property
    def terms(self) -> tuple[str, ...]:
        return self.keywords or (self.pattern or "",)


class _RuleFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    rule: list[FiledRule] = []


def rules_as_toml(rules: Iterable[FiledRule]) -> str:
    return "format = 1\n" + "".join(
        f"\n[[rule]]\n{tomli_w.dumps(rule.model_dump(exclude_defaults=True))}" for rule in rules
    )


def read_rules(path: Path) -> list[FiledRule]:
    content = read_bytes(path)
    try:
        return _RuleFile.model_validate(tomllib.loads(decode(content, likely_encoding(content)))).rule
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise InputError(f"{path}, counting rules from 0: {explain(error)}.") from None
