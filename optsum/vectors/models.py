"""Pretrained models: the token vectors that come with WordLlama, and transformers on ONNX Runtime."""

from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from optsum.errors import InputError

_MINILM = "Xenova/all-MiniLM-L6-v2"  # the ONNX export
ALIASES = {"all-minilm-l6-v2": _MINILM, "sentence-transformers/all-minilm-l6-v2": _MINILM}
MOST_TOKENS = 256
_BATCH = 32


def wordllama() -> Callable[[Sequence[str]], np.ndarray]:
    """A word is the sum of its tokens. The package is not imported, as that would configure logging."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    home = Path(str(distribution("wordllama").locate_file("wordllama")))
    weights = load_file(home / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokenizer = Tokenizer.from_file(home / "tokenizers" / "l2_supercat_tokenizer_config.json").compile()

    def encode(words: Sequence[str]) -> np.ndarray:
        pieces = (tokenizer.encode(word, add_special_tokens=False).ids for word in words)
        sums = [weights[ids].sum(axis=0, dtype=np.float64) for ids in pieces]
        return np.array(sums).reshape(-1, weights.shape[1])

    return encode


def _extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"a model needs {name}: in optsum's clone, pip install '.[models]'") from None


def download(name: str, revision: str | None = None) -> Path:
    """The folder of a Hugging Face model's tokenizer and network, fetched unless they are cached."""
    hub, _ = _extra("huggingface_hub"), _extra("onnxruntime")
    try:
        folder = Path(hub.hf_hub_download(name, "tokenizer.json", revision=revision)).parent
        hub.hf_hub_download(name, "onnx/model.onnx", revision=folder.name)
    except Exception as error:  # the client's and its HTTP library's errors share no base
        raise InputError(
            f"cannot get the model {name} ({str(error).strip().partition(chr(10))[0]}). It must be on "
            "Hugging Face with tokenizer.json and onnx/model.onnx; without a network, name a folder of those"
        ) from None
    return folder


def network_in(folder: Path) -> Path:
    for path in (folder / "onnx" / "model.onnx", folder / "model.onnx"):
        if path.is_file() and (folder / "tokenizer.json").is_file():
            return path
    raise InputError(f"{folder}: a model's folder needs tokenizer.json, and model.onnx or onnx/model.onnx")


class Transformer:
    """A text's vector is the mean of its tokens' last states, at unit length."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Padding, Tokenizer, Truncation

        runtime, self.folder = _extra("onnxruntime"), folder
        runtime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
            tokenizer.padding = Padding(pad_id=tokenizer.padding.pad_id if tokenizer.padding else 0)
            tokenizer.truncation = Truncation(max_length=MOST_TOKENS)
            self.tokenizer = tokenizer.compile()
            self.session = runtime.InferenceSession(network_in(folder), providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors derive from Exception itself
            raise InputError(f"{folder}: cannot load the model: {error}") from None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        distinct = sorted(set(texts), key=lambda text: (len(text), text)) or [""]  # little padding
        batches = [self._batch(distinct[i : i + _BATCH]) for i in range(0, len(distinct), _BATCH)]
        row = {text: index for index, text in enumerate(distinct)}
        return np.concatenate(batches)[[row[text] for text in texts]]

    def _batch(self, texts: list[str]) -> np.ndarray:
        encoded = self.tokenizer.encode_batch(texts)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        given = {
            name: np.array([getattr(e, part) for e in encoded], np.int64) for name, part in fields.items()
        }
        try:
            states = self.session.run(None, {i.name: given[i.name] for i in self.session.get_inputs()})[0]
        except Exception as error:
            raise InputError(f"{self.folder}: not a text encoder: {error}") from None
        if states.ndim == 3:
            states = np.einsum("btd,bt->bd", states, given["attention_mask"])
        return states / np.linalg.norm(states, axis=1, keepdims=True)
