import json

import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from rulemill.core.errors import InputError
from rulemill.core.text import encoder_files
from rulemill.core.text.encoder import (
    ENGLISH,
    MULTILINGUAL,
    Encoder,
    download,
    encoder_name,
    is_downloaded,
    load_encoder,
    meaning,
    views,
)

WORDS = ["[UNK]", "[CLS]", "[SEP]", "red", "green", "blue", "cat", "dog"]
WIDTH, HEADS = 32, 2


def write_model(folder, family="bert"):
    """A BERT of one layer with random weights."""
    rng = np.random.default_rng(0)
    layer = "encoder.layer.0."
    shapes = {"word": len(WORDS), "position": 130, "token_type": 2}
    tensors = {f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, WIDTH)) for name, n in shapes.items()}
    for name in (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ):
        # Trained rows have outliers. Without them, int8 sums saturate on processors that lack VNNI.
        tensors[f"{layer}{name}.weight"] = rng.normal(0, 0.15, (WIDTH, WIDTH)) + np.eye(WIDTH)
        tensors[f"{layer}{name}.bias"] = rng.normal(0, 0.2, WIDTH)
    for name in ("embeddings", f"{layer}attention.output", f"{layer}output"):
        tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"] = rng.normal([[1], [0]], 0.1, (2, WIDTH))
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    config = {"model_type": family, "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12}))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return tensors


def plain_bert(tensors, text, first_position):
    def linear(name, x):
        return x @ tensors[f"encoder.layer.0.{name}.weight"].T + tensors[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    ids = [1, *map(WORDS.index, text.split()), 2]
    x = tensors["embeddings.word_embeddings.weight"][ids] + tensors["embeddings.token_type_embeddings.weight"][0]
    x = norm("embeddings", x + tensors["embeddings.position_embeddings.weight"][first_position:][: len(ids)])
    parts = (np.hsplit(linear(f"attention.self.{part}", x), HEADS) for part in ("query", "key", "value"))
    heads = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v for q, k, v in zip(*parts, strict=True)]
    x = norm("encoder.layer.0.attention.output", x + linear("attention.output.dense", np.hstack(heads)))
    inner = linear("intermediate.dense", x)
    x = norm("encoder.layer.0.output", x + linear("output.dense", inner * (1 + erf(inner / np.sqrt(2))) / 2))
    return x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_files, "cached_assets_path", lambda *_: tmp_path)
    return tmp_path


@pytest.mark.parametrize(("family", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_it_computes_what_a_plain_bert_does(folder, family, first_position):
    tensors = write_model(folder, family)
    texts = ["red cat", "", "blue dog green dog red cat blue"]
    expected = [plain_bert(tensors, text, first_position) for text in texts]
    assert is_downloaded(str(folder))
    assert np.all((meaning(Encoder(str(folder)).encode(texts)) * expected).sum(axis=1) > 0.99)


def test_an_unsupported_model_is_named(folder):
    write_model(folder, "mpnet")
    with pytest.raises(InputError, match="mpnet"):
        Encoder(str(folder))


def test_a_model_that_cannot_be_fetched_is_named(monkeypatch):
    def unreachable(*_, **__):
        raise LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(encoder_files, "hf_hub_download", unreachable)
    assert not is_downloaded("nobody/nothing")
    assert not is_downloaded("/no/such/folder")
    with pytest.raises(InputError, match="nobody/nothing"):
        download("nobody/nothing")


def test_a_downloaded_model_loads_without_the_network(monkeypatch):
    download(ENGLISH)
    monkeypatch.delattr(encoder_files, "hf_hub_download")
    assert Encoder(ENGLISH).encode([]).shape == (0, 768)


def test_the_setting_and_the_language_choose_the_model():
    assert [encoder_name("auto", language) for language in ("en", "de", "en+de")] == [
        ENGLISH,
        MULTILINGUAL,
        MULTILINGUAL,
    ]
    assert encoder_name("none", "en") is None
    assert encoder_name("my/model", "en") == "my/model"


def test_meaning_crosses_languages():
    dog, hund, taxes = meaning(load_encoder(MULTILINGUAL).encode(["The dog barks", "Der Hund bellt", "Taxes are due"]))
    assert dog @ hund > 0.8 > 0.3 > dog @ taxes


def test_the_end_of_a_long_text_counts():
    start = "We drove out to the shop on a grey morning. " * 60
    texts = [start + "The pizza was delicious. " * 30, start + "The brakes were broken. " * 30, "pizza", "brakes"]
    first, second, pizza, brakes = meaning(load_encoder(ENGLISH).encode(texts))
    assert (first - second) @ (pizza - brakes) > 0.02


def test_a_row_depends_on_its_text_alone():
    texts, steps = ["Where is my parcel?", "word " * 300, "", "half a pair \ud83d"], []
    together = load_encoder(ENGLISH).encode(texts, lambda done, total: steps.append((done, total)))
    alone = np.vstack([load_encoder(ENGLISH).encode([text]) for text in texts])
    for one, other in zip(views(together), views(alone), strict=True):
        assert (one * other).sum(axis=1) == pytest.approx(1, abs=2e-3)
    assert steps == [(4, 4)]
