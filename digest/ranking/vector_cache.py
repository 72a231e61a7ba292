"""Vectors by paper id, kept in an .npz file so that `rank` embeds each paper once."""

import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from digest.errors import OperatorError
from digest.ranking.documents import Document
from digest.ranking.encoder import Encoder, choose_device, load_encoder

BATCH = 1_024


class VectorCache:
    """A store of vectors by id. It loads the model only to embed something, and keeps nothing without a path."""

    def __init__(
        self, path: Path | None, model: str, device: str, on_batch: Callable[[int, int], object] = lambda done, total: 0
    ) -> None:
        self.path = path
        self.model = model
        self.device = choose_device(device)
        self.on_batch = on_batch
        self.known = _load(path, model) if path and path.exists() else {}
        self._encoder: Encoder | None = None
        if path and not path.parent.is_dir():
            raise OperatorError(f"The folder {path.parent} does not exist. Give --vectors a path in one that does.")

    def encoder(self) -> Encoder:
        self._encoder = self._encoder or load_encoder(self.model, self.device)
        return self._encoder

    def vectors(self, papers: Mapping[str, Document]) -> NDArray[np.float16]:
        missing = [key for key in papers if key not in self.known]
        before = len(self.known)
        try:
            for start in range(0, len(missing), BATCH):
                keys = missing[start : start + BATCH]
                self.known.update(zip(keys, self.encoder().encode([papers[key].text for key in keys]), strict=True))
                self.on_batch(start + len(keys), len(missing))
        finally:  # Ctrl-C keeps what was done.
            if len(self.known) > before:
                self._save()
        return np.stack([self.known[key] for key in papers])

    def _save(self) -> None:
        if self.path:
            draft = self.path.with_name(f"{self.path.name}.draft")
            with draft.open("wb") as file:
                np.savez(file, ids=list(self.known), vectors=np.stack(list(self.known.values())), model=self.model)
            draft.replace(self.path)


def _load(path: Path, model: str) -> dict[str, NDArray[np.float16]]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            made_by = str(arrays["model"].item())
            known = dict(zip(arrays["ids"].tolist(), arrays["vectors"].astype(np.float16), strict=True))
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise OperatorError(f"{path} is not a cache of ids, vectors and model. Give --vectors another path.") from error
    if made_by != model:
        raise OperatorError(f"{path} was made with {made_by}, not {model}. Set DIGEST_MODEL, or use another path.")
    return known
