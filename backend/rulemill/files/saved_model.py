"""A trained classifier in one file: arrays and JSON, so that loading it runs no code."""

import zipfile
from pathlib import Path

from rulemill.core.classify.hybrid import HybridClassifier
from rulemill.core.errors import InputError
from rulemill.core.state import pack, unpack
from rulemill.files.output import replacing
from rulemill.files.source import check_archive, read_bytes

FORMAT_VERSION = 1
"""Raise it with any change to a classifier's state, or to the features that its weights belong to."""


def save_model(classifier: HybridClassifier, path: str | Path) -> None:
    packed = pack({"rulemill_model": FORMAT_VERSION, "classifier": classifier.to_state()})
    with replacing(Path(path)) as draft:
        draft.write_bytes(packed)


def load_model(path: str | Path) -> HybridClassifier:
    """The file names its sentence encoder, which is downloaded at the first prediction if it is not there."""
    try:
        packed = read_bytes(Path(path))
        check_archive(packed)
        saved = unpack(packed)
        if (version := saved["rulemill_model"]) != FORMAT_VERSION:
            raise InputError(
                f"it has format {version}, and this Rulemill reads format {FORMAT_VERSION}. "
                "Use the Rulemill that saved it, or train it again."
            )
        return HybridClassifier.from_state(saved["classifier"])
    except InputError as error:
        raise InputError(f"Cannot load {path}: {error}") from error
    except (zipfile.BadZipFile, ValueError, LookupError, TypeError) as error:
        raise InputError(f"Cannot load {path}: it is not a Rulemill model, or it is damaged.") from error
