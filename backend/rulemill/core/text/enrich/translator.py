"""Translation by a sequence-to-sequence model of the T5 family, at int8 and without PyTorch."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rulemill.core.errors import InputError
from rulemill.core.text.encoder_files import CONFIG, TOKENIZER, converted, download

_NAMES = {
    "de": "German", "en": "English", "es": "Spanish", "fr": "French", "it": "Italian", "nl": "Dutch",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "sv": "Swedish",
}  # fmt: skip
_MOST_TOKENS = 256
_MOST_KEPT = 200_000
_ACTIVATIONS = {"relu": specs.Activation.RELU, "gated-gelu": specs.Activation.GELUTanh}
_PAD, _END, _UNKNOWN = "0", "1", "2"


class Translator:
    """Runs on this machine, and translates a text only once."""

    def __init__(self, name: str) -> None:
        files = download(name)
        config = json.loads(files[CONFIG].read_bytes())
        if config.get("model_type") not in ("t5", "mt5") or _feed_forward(config) not in _ACTIVATIONS:
            raise InputError(f"The translator is of type {config.get('model_type')!r}; supported are T5 and mT5.")
        self._model = ctranslate2.Translator(str(converted(files, _spec)), compute_type="int8")
        self._tokenizer = Tokenizer.from_file(str(files[TOKENIZER])).compile()
        self._done: dict[str, str] = {}

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        task = f"translate {_NAMES.get(source, source)} to {_NAMES.get(target, target)}: "
        prompts = [task + text.encode(errors="replace").decode() for text in texts]
        if len(self._done) > _MOST_KEPT:
            self._done.clear()
        new = [prompt for prompt in dict.fromkeys(prompts) if prompt not in self._done]
        results = self._model.translate_batch(
            [list(map(str, tokens.ids)) for tokens in self._tokenizer.encode_batch(new)],
            max_batch_size=32,
            beam_size=1,
            max_input_length=_MOST_TOKENS,
            max_decoding_length=_MOST_TOKENS,
            no_repeat_ngram_size=3,
        )
        for prompt, result in zip(new, results, strict=True):
            self._done[prompt] = self._tokenizer.decode(list(map(int, result.hypotheses[0])))
        return [self._done[prompt] if text.strip() else "" for text, prompt in zip(texts, prompts, strict=True)]


@cache
def load_translator(name: str) -> Translator:
    """Downloads the model if it is not there yet."""
    return Translator(name)


def _feed_forward(config: dict[str, Any]) -> str:
    return config.get("feed_forward_proj", "relu")


def _spec(config: dict[str, Any], weights: Path) -> specs.TransformerSpec:
    feed_forward = _feed_forward(config)
    tensors = load_file(weights)
    gated = feed_forward.startswith("gated")
    model = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers", config["num_layers"])),
        config["num_heads"],
        activation=_ACTIVATIONS[feed_forward],
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )

    def attention(spec: Any, at: str, kind: str, groups: Sequence[str]) -> None:
        spec.queries_scale = 1.0
        spec.layer_norm.gamma = tensors[f"{at}.layer_norm.weight"]
        for linear, group in zip(spec.linear, groups, strict=True):
            linear.weight = np.concatenate([tensors[f"{at}.{kind}.{part}.weight"] for part in group])

    words = model.encoder.embeddings[0].weight = model.decoder.embeddings.weight = tensors["shared.weight"]
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = tensors[f"{side}.final_layer_norm.weight"]
        for depth, layer in enumerate(stack.layer):
            at = f"{side}.block.{depth}.layer"
            attention(layer.self_attention, f"{at}.0", "SelfAttention", ("qkv", "o"))
            # All layers share the first one's position bias.
            bias = tensors[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
            layer.self_attention.relative_attention_bias = bias
            reach = np.int32(config.get("relative_attention_max_distance", 128))
            layer.self_attention.relative_attention_max_distance = reach
            if side == "decoder":
                attention(layer.attention, f"{at}.1", "EncDecAttention", ("q", "kv", "o"))
            at += ".2" if side == "decoder" else ".1"
            layer.ffn.layer_norm.gamma = tensors[f"{at}.layer_norm.weight"]
            layer.ffn.linear_0.weight = tensors[f"{at}.DenseReluDense.{'wi_0' if gated else 'wi'}.weight"]
            layer.ffn.linear_1.weight = tensors[f"{at}.DenseReluDense.wo.weight"]
            if gated:
                layer.ffn.linear_0_noact.weight = tensors[f"{at}.DenseReluDense.wi_1.weight"]
    if config.get("tie_word_embeddings", True):
        model.decoder.projection.weight = words
        model.decoder.scale_outputs = config["d_model"] ** -0.5
    else:
        model.decoder.projection.weight = tensors["lm_head.weight"]
    # Token ids go in and come out, so they are the vocabulary.
    vocabulary = [str(token) for token in range(len(words))]
    model.register_source_vocabulary(vocabulary)
    model.register_target_vocabulary(vocabulary)
    model.config.bos_token = model.config.decoder_start_token = _PAD
    model.config.eos_token, model.config.unk_token = _END, _UNKNOWN
    return model
