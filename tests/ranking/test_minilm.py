"""The default models are run without sentence-transformers, and must give what it gives."""

import json
import sys

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants

from digest.demo.sample_papers import SAMPLES
from digest.ranking.encoder import DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL, Encoder, LibraryModel, load_encoder
from digest.ranking.minilm import MiniLM
from digest.ranking.minilm_files import minilm_folder
from tests.support import missing

TEXTS = [
    "Knots",
    "",
    "Ondas gravitacionales, чёрные дыры, 引力波, ثقب أسود",
    "ﬁne Ångström 🫨 \x00 ½",
    "a <mask> b</s>c <s≯ [SEP] d",
    "Donaudampfschifffahrtsgesellschaftskapitän",
]
TOO_LONG = "knotted fibres " * 150


def folder_of(name):
    return minilm_folder(name) or missing(f"{name} is not on this machine, or its files have changed")


def copy_of(folder, place):
    place.mkdir(parents=True)
    for file in folder.iterdir():
        (place / file.name).symlink_to(file)
    return place


@pytest.fixture
def without_the_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.setitem(sys.modules, "transformers", None)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL])
def test_tokens_and_vectors_are_the_librarys_to_the_last_bit(name, encoder):
    from sentence_transformers import SentenceTransformer

    ours = load_encoder(name, "cpu")
    assert isinstance(ours.model, MiniLM)
    library = SentenceTransformer(name, device="cpu", local_files_only=True)
    many = [*TEXTS, TOO_LONG, *SAMPLES.read_text().splitlines()[:20]]
    assert ours.model._tokeniser(many) == library.tokenizer(many, truncation=True)["input_ids"]
    theirs = Encoder(name, "cpu", LibraryModel(library))
    for texts, short in [(TEXTS, False), (TEXTS[:3], True), ([TOO_LONG], False)]:
        assert np.array_equal(ours.encode(texts, short), theirs.encode(texts, short))


def test_a_model_with_other_settings_goes_to_the_library(encoder, tmp_path):
    folder = copy_of(folder_of(DEFAULT_MODEL), tmp_path / "model")
    (folder / "sentence_bert_config.json").unlink()
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 4}))
    other = load_encoder(str(folder), "cpu")
    assert isinstance(other.model, LibraryModel)
    assert np.array_equal(other.encode(["red rope trick"]), encoder.encode(["red rope"]))


def test_a_copy_in_a_folder_needs_no_library(encoder, tmp_path, without_the_library):
    folder = copy_of(folder_of(DEFAULT_MODEL), tmp_path / "model")
    assert np.array_equal(load_encoder(str(folder), "cpu").encode(["Knots"]), encoder.encode(["Knots"]))


def test_the_first_download_needs_no_library(encoder, tmp_path, monkeypatch, source_server, without_the_library):
    files = folder_of(DEFAULT_MODEL)

    def download(name, cache_dir, allow_patterns):
        repository = tmp_path / f"models--{name.replace('/', '--')}"
        copy_of(files, repository / "snapshots" / files.name)
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text(files.name)

    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "ENDPOINT", source_server.url)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert np.array_equal(load_encoder(DEFAULT_MODEL, "cpu").encode(["Knots"]), encoder.encode(["Knots"]))
    assert minilm_folder(DEFAULT_MODEL).is_relative_to(tmp_path)
