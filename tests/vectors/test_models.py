"""A model's folder is run by its own settings. The network here gives each token its one-hot vector."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from optsum.errors import InputError
from optsum.vectors import Embeddings, embed
from optsum.vectors.models import SETTINGS, download

WORDS = ["unknown", "a", "b", "c", "passage", "query"]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {
        "type": "WordLevel",
        "vocab": {word: i for i, word in enumerate(WORDS)},
        "unk_token": "unknown",
    },
}
POOLING, PROMPTING = "1_Pooling/config.json", "config_sentence_transformers.json"
PROMPTS = {"query": "query ", "passage": "passage "}


@pytest.fixture
def folder(monkeypatch, tmp_path):
    session = SimpleNamespace(
        get_inputs=lambda: [SimpleNamespace(name="input_ids")],
        run=lambda _, given: [np.eye(len(WORDS))[given["input_ids"]]],
    )
    runtime = SimpleNamespace(
        disable_telemetry_events=lambda: None, InferenceSession=lambda *_, **__: session
    )
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)

    def write(settings):
        for name, content in {"tokenizer.json": TOKENIZER, "model.onnx": "", **settings}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(json.dumps(content))
        return tmp_path

    return write


def direction(text):
    counts = np.array([text.split().count(word) for word in WORDS])
    return pytest.approx(counts / np.linalg.norm(counts))


@pytest.mark.parametrize(
    ("settings", "counted"),
    [
        ({}, "a b b c"),
        ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, "a"),
        ({POOLING: {"pooling_mode_max_tokens": True}}, "a b c"),
        ({POOLING: {"pooling_mode": "lasttoken"}}, "c"),
        ({"sentence_bert_config.json": {"max_seq_length": 3}}, "a b b"),
        ({"tokenizer_config.json": {"model_max_length": 2}}, "a b"),
        ({PROMPTING: {"prompts": PROMPTS}}, "passage a b b c"),
        ({PROMPTING: {"prompts": PROMPTS, "default_prompt_name": "query"}}, "query a b b c"),
    ],
)
def test_the_settings_choose_the_tokens_that_count(folder, settings, counted):
    """Padding for a longer text in the batch never counts."""
    assert embed(["a b b c", "c c c c c c"], folder(settings))[0] == direction(counted)


def test_a_query_has_its_own_prompt(folder):
    """Passages and queries of an asymmetric model are marked as it was trained."""
    assert embed("a", folder({PROMPTING: {"prompts": PROMPTS}}), query=True) == direction("query a")


def test_settings_enter_the_signature_and_unknown_steps_are_refused(folder):
    """A step that is not run would give other vectors than the model's."""
    plain = Embeddings.of(folder({}))
    dense = Embeddings.of(folder({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}))
    assert plain.signature != dense.signature
    with pytest.raises(InputError, match="Dense is not supported"):
        dense.encode(["a"])


def test_settings_may_be_absent_from_the_hub_but_not_out_of_reach(folder, monkeypatch):
    """Without its pooling a model would silently give other vectors."""
    home, failure = folder({}), OSError("no settings")

    def fetch(name, file, revision):
        if file in SETTINGS:
            raise failure
        return home / file

    hub = SimpleNamespace(hf_hub_download=fetch, try_to_load_from_cache=lambda *_, **__: None)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    with pytest.raises(InputError, match="cannot get the model"):
        download("someone/model")
    failure.response = SimpleNamespace(status_code=404)
    assert download("someone/model") == home
