"""An encoder's files: fetched from Hugging Face once, and converted to CTranslate2's int8 format once."""

import hashlib
import io
import json
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec
from huggingface_hub import cached_assets_path, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
from safetensors.numpy import load_file
from tqdm import tqdm

from rulemill.core.errors import InputError

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
# RoBERTa and its kin are BERT with positions counted from 2.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}


def local_file(name: str, file: str) -> Path | None:
    """One file of a model folder or of a downloaded model; never touches the network."""
    if Path(name, file).is_file():
        return Path(name, file)
    with suppress(HFValidationError):
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            return Path(cached)
    return None


def is_downloaded(name: str) -> bool:
    return all(local_file(name, file) for file in FILES)


def download(name: str, progress: Callable[[int, int], None] | None = None) -> dict[str, Path]:
    """Fetch what is missing, and return the path of each file. `progress` counts the bytes of the weights."""

    class Bar(tqdm):
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *_: Any, **__: Any) -> None:
            if progress and self.total:
                progress(int(self.n), int(self.total))

    def fetch(file: str) -> Path:
        try:
            return Path(hf_hub_download(name, file, tqdm_class=Bar if file == WEIGHTS else None))
        except (EntryNotFoundError, HfHubHTTPError, HFValidationError) as error:
            raise InputError(
                f"Cannot get {file} of the model {name!r}. Check the connection to Hugging Face, or name a model "
                f"or folder that has {', '.join(FILES)}."
            ) from error

    return {file: local_file(name, file) or fetch(file) for file in FILES}


def converted(files: dict[str, Path], build: Callable[[dict[str, Any], Path], specs.ModelSpec] | None = None) -> Path:
    """The folder of the int8 model, kept among Hugging Face's cached assets. `build` defaults to BERT's."""
    weights = files[WEIGHTS].resolve()
    stamp = f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    folder = cached_assets_path("rulemill", "int8") / hashlib.sha256(stamp.encode()).hexdigest()[:16]
    if not folder.exists():
        spec = (build or _spec)(json.loads(files[CONFIG].read_bytes()), weights)
        spec.validate()
        spec.optimize("int8")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, "model")).mkdir()
            spec.save(str(draft))
            # The rename is atomic, and fails only if another process has just done the same work.
            with suppress(OSError):
                draft.rename(folder)
    return folder


def _spec(config: dict[str, Any], weights: Path) -> specs.TransformerEncoderModelSpec:
    family = config.get("model_type")
    if family not in FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise InputError(f"The encoder is of type {family!r}; supported are {', '.join(FIRST_POSITION)}, with GELU.")
    tensors = {key.removeprefix("bert.").removeprefix("roberta."): value for key, value in load_file(weights).items()}

    def linear(spec: common_spec.LinearSpec, *names: str) -> None:
        spec.weight = np.concatenate([tensors[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([tensors[f"{name}.bias"] for name in names])

    def norm(spec: common_spec.LayerNormSpec, name: str) -> None:
        spec.gamma, spec.beta = tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = tensors["embeddings.word_embeddings.weight"]
    # Every token is of type 0, so that type's vector can ride on the positions.
    encoder.position_encodings.encodings = (
        tensors["embeddings.position_embeddings.weight"][FIRST_POSITION[family] :]
        + tensors["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for depth, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{depth}"
        linear(layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    # Token ids go in, so the vocabulary only needs the right length.
    model.register_vocabulary([str(token) for token in range(len(words))])
    model.config.unk_token = "0"
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    return model
