"""Text to unit vectors. torch is imported only when a model or a device is first needed."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digest.errors import OperatorError

DEFAULT_MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

SECONDS_BEFORE_RELOADING = 25

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORDS_ALONE = "none"
# Small batches stay in a CPU's cache and carry less padding.
BATCH = {"cpu": 8, "cuda": 256}


class ModelUnavailableError(OperatorError):
    pass


@dataclass(frozen=True)
class Encoder:
    name: str
    device: str
    # None when ranking by words alone, which gives vectors of no width.
    model: Any = None

    def encode(self, texts: Sequence[str], short: bool = False) -> NDArray[np.float16]:
        """`short` is for texts of a few words, which go faster in large batches."""
        if self.model is None:
            return np.zeros((len(texts), 0), dtype=np.float16)
        size = BATCH["cuda" if short else self.device]
        vectors = self.model.encode(list(texts), batch_size=size, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float16)


_loaded: dict[tuple[str, str], Encoder] = {}
_failures: dict[tuple[str, str], tuple[float, OperatorError]] = {}
_loading = threading.Lock()


def choose_device(setting: str) -> str:
    if setting not in ("auto", "cpu", "cuda"):
        raise OperatorError(f"DIGEST_DEVICE is “{setting}”. Set it to auto, cpu or cuda.")
    if setting == "cpu":
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if setting == "cuda":
        cause = "no GPU was found" if torch.version.cuda else "this build of torch has no CUDA"
        raise OperatorError(f"DIGEST_DEVICE is cuda, but {cause}. Put that right, or set it to auto or cpu.")
    return "cpu"


def gpu_name() -> str:
    import torch

    return torch.cuda.get_device_name()


def load_encoder(name: str, device_setting: str) -> Encoder:
    device = choose_device(device_setting)
    if name == WORDS_ALONE:
        return Encoder(name, device)
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name, device=device)
    except Exception as error:  # The hub, the file formats and torch each have their own exceptions.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ModelUnavailableError(
            f"The model {name} could not be loaded ({cause}). Check the connection to huggingface.co, "
            "or set DIGEST_MODEL to a folder with the model, or to none to rank by words alone."
        ) from error
    return Encoder(name, device, _at_half_precision(model) if device == "cuda" else model)


def encoder_of(name: str, device_setting: str) -> Encoder:
    """Loaded once in a process. A failure is remembered for a while, so that pages do not each wait for the hub."""
    wanted = name, device_setting
    if wanted in _loaded:
        return _loaded[wanted]
    with _loading:
        if wanted in _failures and time.monotonic() < _failures[wanted][0]:
            raise _failures[wanted][1].with_traceback(None)
        try:
            _loaded[wanted] = _loaded.get(wanted) or load_encoder(*wanted)
        except OperatorError as error:
            _failures[wanted] = time.monotonic() + SECONDS_BEFORE_RELOADING, error
            raise
    return _loaded[wanted]


def is_being_loaded(name: str, device_setting: str) -> bool:
    return (name, device_setting) not in _loaded and _loading.locked()


def _at_half_precision(model: Any) -> Any:
    import torch

    # cuDNN's attention is compiled anew for each length of text, and every batch has its own.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return model.half()
