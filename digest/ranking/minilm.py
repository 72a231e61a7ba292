"""The two default models in plain torch, since importing sentence-transformers costs 120 MB and several seconds.

The steps are the library's own, in its order, so the vectors are the same to the last bit.
"""

import json
import mmap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from digest.ranking.minilm_files import WEIGHTS
from digest.ranking.tokens import tokeniser_from

WORD_TABLE = "embeddings.word_embeddings.weight"


class MiniLM:
    """A BERT model with mean pooling, on the CPU. Its folder is one that `minilm_folder` gave."""

    def __init__(self, folder: Path) -> None:
        config, modules, reading = (
            json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "modules", "sentence_bert_config")
        )
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._inner_width: int = config["intermediate_size"]
        self._epsilon: float = config["layer_norm_eps"]
        self._has_own_normalising = modules[-1]["type"].endswith("Normalize")
        self._tokeniser = tokeniser_from(folder / "tokenizer.json", reading["max_seq_length"])
        self._padding: int = config["pad_token_id"]
        with safe_open(folder / WEIGHTS, "pt") as file:
            self._weights = {name: file.get_tensor(name) for name in file.keys() if name != WORD_TABLE}  # noqa: SIM118
        self._words = _WordTable(folder / WEIGHTS)

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self._tokeniser(texts)))

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], batch_size: int) -> NDArray[np.floating]:
        """Return a unit vector for each text."""
        order = np.argsort([-len(text) for text in texts])
        tokens = self._tokeniser([texts[row] for row in order])
        vectors = np.empty((len(texts), self._words.width), np.float32)
        # The widest step of every layer and batch works in this, since fresh blocks of that size would split the heap.
        room = torch.empty(min(batch_size, len(texts)) * max(map(len, tokens), default=0), self._inner_width)
        for start in range(0, len(texts), batch_size):
            batch = slice(start, start + batch_size)
            vectors[order[batch]] = self._embed(tokens[batch], room).numpy()
        return vectors

    def _embed(self, tokens: list[list[int]], room: Tensor) -> Tensor:
        longest = max(map(len, tokens))
        is_token = torch.arange(longest) < torch.tensor([[len(own)] for own in tokens])
        states = self._words.rows(np.array([own + [self._padding] * (longest - len(own)) for own in tokens]))
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states += self._weights["embeddings.position_embeddings.weight"][:longest]
        states = self._normalised(states, "embeddings")
        mask = None if is_token.all() else is_token[:, None, None, :].expand(-1, 1, longest, -1)
        for layer in range(self._layers):
            states = self._attend(states, mask, f"encoder.layer.{layer}.attention")
            states = self._feed_forward(states, room, f"encoder.layer.{layer}")
        shares = is_token[:, :, None].to(states.dtype)
        means = (states * shares).sum(1) / shares.sum(1)
        # Normalising twice changes the last bit of some numbers.
        return functional.normalize(functional.normalize(means) if self._has_own_normalising else means)

    def _attend(self, states: Tensor, mask: Tensor | None, name: str) -> Tensor:
        states += self._linear(self._attention(states, mask, name), f"{name}.output.dense")
        return self._normalised(states, f"{name}.output")

    def _feed_forward(self, states: Tensor, room: Tensor, name: str) -> Tensor:
        if torch.is_autocast_enabled("cpu"):  # It does not reach a call that names its output.
            widened = self._linear(states, f"{name}.intermediate.dense")
        else:
            weight, bias = (self._weights[f"{name}.intermediate.dense.{part}"] for part in ("weight", "bias"))
            rows = states.flatten(0, 1)
            widened = torch.addmm(bias, rows, weight.T, out=room[: len(rows)]).unflatten(0, states.shape[:2])
        states += self._linear(torch.ops.aten.gelu_(widened), f"{name}.output.dense")
        return self._normalised(states, f"{name}.output")

    def _attention(self, states: Tensor, mask: Tensor | None, name: str) -> Tensor:
        query, key, value = (
            self._linear(states, f"{name}.self.{part}").unflatten(2, (self._heads, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        heads = functional.scaled_dot_product_attention(query, key, value, mask, scale=query.shape[-1] ** -0.5)
        return heads.transpose(1, 2).flatten(2)

    def _linear(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _normalised(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, weight.shape, weight, bias, self._epsilon)


class _WordTable:
    """Each token's vector, looked up in the file. The table is most of a model, and a batch uses little of it."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        # A safetensors file has the length of its header, then the header in JSON, and then the numbers.
        header_end = 8 + int.from_bytes(self._file[:8], "little")
        entry = json.loads(self._file[8:header_end])[WORD_TABLE]
        self._table = np.ndarray(entry["shape"], "<f4", self._file, header_end + entry["data_offsets"][0])
        self.width: int = entry["shape"][1]

    def rows(self, tokens: NDArray[np.int64]) -> Tensor:
        rows = torch.from_numpy(self._table[tokens])
        # Or the process would come to hold the whole table, page by page.
        self._file.madvise(mmap.MADV_DONTNEED)
        return rows
