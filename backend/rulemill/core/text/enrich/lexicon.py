"""Where synonyms and translations come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rulemill.core.errors import InputError
from rulemill.core.state import State

_DEBIAN_THESAURUS = Path("/usr/share/openthesaurus-de/openthesaurus.txt")
_DEBIAN_DICTIONARIES = Path("/usr/share/dictd")
_FREEDICT_CODES = {
    "cs": "ces", "da": "dan", "de": "deu", "en": "eng", "es": "spa", "fi": "fin", "fr": "fra", "hu": "hun",
    "it": "ita", "nl": "nld", "pl": "pol", "pt": "por", "sv": "swe", "tr": "tur",
}  # fmt: skip


@dataclass(frozen=True)
class Lexicon:
    """Whatever is not named here is looked for where Debian's packages put it."""

    thesaurus: Path | None = None
    dictionaries: tuple[Path, ...] = ()
    translator: str | None = None
    """A T5 model's name on Hugging Face, or its folder. It takes the place of the dictionaries."""

    def thesaurus_for(self, language: str) -> Path:
        if self.thesaurus:
            return Path(self.thesaurus)
        if "de" in language.split("+") and _DEBIAN_THESAURUS.exists():
            return _DEBIAN_THESAURUS
        raise InputError(
            f"This enrichment type needs a thesaurus for {language!r}. "
            "Name a file or, for German, install Debian's openthesaurus-de-text."
        )

    def dictionaries_for(self, language: str) -> list[Path]:
        if self.dictionaries:
            return [Path(path) for path in self.dictionaries]
        names = [
            f"freedict-{_FREEDICT_CODES.get(source, source)}-{_FREEDICT_CODES[target]}"
            for source in language.split("+")
            for target in targets_of(source)
        ]
        if found := [path for name in names if (path := _DEBIAN_DICTIONARIES / f"{name}.index").exists()]:
            return found
        raise InputError(
            f"This enrichment type needs translations of {language!r}. "
            f"Name a FreeDict dictionary or a translator, or install Debian's dict-{names[0]}."
        )

    def to_state(self) -> State:
        return {
            "thesaurus": self.thesaurus and str(self.thesaurus),
            "dictionaries": [str(path) for path in self.dictionaries],
            "translator": self.translator,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        thesaurus = state["thesaurus"] and Path(state["thesaurus"])
        return cls(thesaurus, tuple(map(Path, state["dictionaries"])), state["translator"])


def targets_of(language: str) -> tuple[str, ...]:
    """The paper translates German into English and French; a text in one of those gets German instead."""
    return tuple(code for code in ("en", "fr", "de") if code != language)[:2]
