from dataclasses import replace

import pytest

from rulemill import HybridClassifier
from rulemill.core.errors import InputError
from rulemill.core.state import pack
from rulemill.files.saved_model import FORMAT_VERSION, load_model, save_model

TEXTS = ["refund my order", "a refund please", "lovely service", "lovely shop"]


@pytest.fixture(scope="module")
def classifier():
    model = HybridClassifier({"want ... back": "Refund"}, language="en", encoder="none", random_state=0)
    return model.fit(TEXTS, ["Refund", "Refund", "Praise", "Praise"])


def test_a_loaded_model_explains_as_the_saved_one(classifier, tmp_path):
    save_model(classifier, tmp_path / "model")
    texts = ["I want it all back", "lovely", ""]
    expected = [
        replace(each, confidence=pytest.approx(each.confidence, abs=1e-3)) for each in classifier.explain(texts)
    ]
    assert load_model(tmp_path / "model").explain(texts) == expected


def test_another_format_is_named(classifier, tmp_path):
    (tmp_path / "model").write_bytes(pack({"rulemill_model": FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match=f"it has format {FORMAT_VERSION + 1}"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("damage", [lambda _: b"", lambda saved: saved[:-50], lambda _: pack({}), lambda _: b"text"])
def test_other_files_are_refused(classifier, tmp_path, damage):
    save_model(classifier, path := tmp_path / "model")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="not a Rulemill model"):
        load_model(path)
