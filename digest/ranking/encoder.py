"""Text to unit vectors. torch is imported only when a model or a device is first needed."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digest.errors import OperatorError
from digest.plumbing.memory import limit_torch_caches
from digest.plumbing.shared_work import shared_work
from digest.plumbing.side_threads import start_aside
from digest.ranking.minilm_files import awaits_download, download_minilm, minilm_folder
from digest.sources.http_client import Call, CallError, parse_url, send

DEFAULT_MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

SECONDS_BEFORE_RELOADING = 25
SECONDS_FOR_THE_HUB = 8
MINUTES_TO_DOWNLOAD = 20

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORDS_ALONE = "none"
# Small batches stay in a CPU's cache and carry less padding.
BATCH = {"cpu": 8, "cuda": 256}
TOKENS_A_BATCH = 1_600

log = logging.getLogger(__name__)


class ModelUnavailableError(OperatorError):
    pass


@dataclass(frozen=True)
class Encoder:
    name: str
    device: str
    # None when ranking by words alone, which gives vectors of no width.
    model: Any = None

    def encode(self, texts: Sequence[str], short: bool = False) -> NDArray[np.float16]:
        """Return a unit vector for each text. `short` is for texts of a few words, which go faster by length."""
        if self.model is None:
            return np.zeros((len(texts), 0), dtype=np.float16)
        if not (short and self.device == "cpu" and texts):
            return self._encode(texts, BATCH[self.device])
        # Padding would be half the work, so each batch holds texts of one length.
        lengths = np.array(self.model.token_counts(texts))
        groups = {length: np.flatnonzero(lengths == length) for length in np.unique(lengths).tolist()}
        with _at_quick_precision():
            vectors = [
                self._encode([texts[row] for row in rows.tolist()], max(1, TOKENS_A_BATCH // length))
                for length, rows in groups.items()
            ]
        return np.concatenate(vectors)[np.argsort(np.concatenate(list(groups.values())))]

    def _encode(self, texts: Sequence[str], batch_size: int) -> NDArray[np.float16]:
        return np.asarray(self.model.encode(texts, batch_size=batch_size), dtype=np.float16)


@dataclass
class LibraryModel:
    """Any model, as sentence-transformers runs it. It answers the same two calls as `MiniLM`."""

    transformer: Any

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self.transformer.tokenizer(list(texts), truncation=True)["input_ids"]))

    def encode(self, texts: Sequence[str], batch_size: int) -> Any:
        return self.transformer.encode(
            list(texts), batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False
        )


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
    limit_torch_caches()
    device = choose_device(device_setting)
    if name == WORDS_ALONE:
        return Encoder(name, device)
    try:
        model = _load_model(name, device)
    except Exception as error:  # The hub, the file formats and torch each have their own exceptions.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ModelUnavailableError(
            f"The model {name} could not be loaded ({cause}). Check the connection to huggingface.co, or to the "
            "mirror in HF_ENDPOINT. Or set DIGEST_MODEL to a folder with the model, or to none to rank by words alone."
        ) from error
    return Encoder(name, device, model)


def encoder_of(name: str, device_setting: str) -> Encoder:
    """Return the process's one encoder. A failure is remembered a while, so that pages do not each wait for the hub."""
    wanted = name, device_setting
    if wanted in _loaded:
        return _loaded[wanted]
    with shared_work(), _loading:
        _loaded[wanted] = _loaded.get(wanted) or _load_unless_failing(wanted)
    return _loaded[wanted]


def passing_encoder(name: str) -> Encoder:
    """Return an encoder on the CPU that the process does not keep, unless it keeps that one anyway."""
    with shared_work(), _loading:
        return _loaded.get((name, "cpu")) or _load_unless_failing((name, "cpu"))


def _load_unless_failing(wanted: tuple[str, str]) -> Encoder:
    if wanted in _failures and time.monotonic() < _failures[wanted][0]:
        raise _failures[wanted][1].with_traceback(None)
    try:
        return load_encoder(*wanted)
    except OperatorError as error:
        _failures[wanted] = time.monotonic() + SECONDS_BEFORE_RELOADING, error
        raise


def is_being_loaded(name: str, device_setting: str) -> bool:
    return (name, device_setting) not in _loaded and _loading.locked()


def _load_model(name: str, device: str) -> Any:
    """Load the model, and go online only if it is missing: the hub's library waits minutes on a hub that is down."""
    from huggingface_hub import constants

    try:
        return _load_stored(name, device)
    except Exception:  # What an interrupted download has left fails in many ways.
        if Path(name).is_dir() or Path(name).is_absolute() or constants.HF_HUB_OFFLINE:
            raise
    host = parse_url(constants.ENDPOINT).netloc.decode()
    _require_hub(f"{constants.ENDPOINT}/{name}/resolve/main/config.json", host)
    log.info("Downloading the model %s from %s. This is done once.", name, host)
    download = start_aside(lambda: _download(name, device))
    if not wait([download], MINUTES_TO_DOWNLOAD * 60).done:
        raise TimeoutError(f"its download from {host} took more than {MINUTES_TO_DOWNLOAD} minutes")
    return download.result()


def _load_stored(name: str, device: str) -> Any:
    if device == "cpu" and (folder := minilm_folder(name)):
        from digest.ranking.minilm import MiniLM

        return MiniLM(folder)
    if awaits_download(name):
        # The library could only say the same, and would stay in memory.
        raise FileNotFoundError("it is not on this machine")
    return _load_by_library(name, device, local_files_only=True)


def _download(name: str, device: str) -> Any:
    if awaits_download(name):
        download_minilm(name)
        if device == "cpu" and minilm_folder(name):
            return _load_stored(name, device)
    return _load_by_library(name, device, local_files_only=False)


def _load_by_library(name: str, device: str, local_files_only: bool) -> LibraryModel:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    model = SentenceTransformer(name, device=device, local_files_only=local_files_only)
    return LibraryModel(_at_half_precision(model) if device == "cuda" else model)


def _require_hub(url: str, host: str) -> None:
    """Raise unless the hub answers. A refusal will do: its library has the token, and fails at once by itself."""
    try:
        status = send(Call("HEAD", url, SECONDS_FOR_THE_HUB, needs_body=lambda status: False)).status
    except CallError as error:
        raise ConnectionError(f"it is not on this machine, and {host} cannot be reached: {error}") from error
    if status == 429 or status >= 500:
        raise ConnectionError(f"it is not on this machine, and {host} answers HTTP {status}")


def _at_half_precision(model: Any) -> Any:
    import torch

    # cuDNN's attention is compiled anew for each length of text, and every batch has its own.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return model.half()


def _at_quick_precision() -> AbstractContextManager[object]:
    """On a CPU that multiplies bfloat16 numbers itself, they take half the time and move a cosine by about 0.0003."""
    import torch

    # Older versions of torch cannot tell.
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    is_native = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=is_native)
