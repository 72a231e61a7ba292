"""Find the files of the two default models, and know them by their content. Any other model is the library's to run."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

WEIGHTS = "model.safetensors"
# All that the library would read to set such a model up. Those that the default models lack must be absent.
SETTINGS = (
    "1_Pooling/config.json",
    "2_Normalize/config.json",
    "adapter_config.json",
    "added_tokens.json",
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
)
# Tests compare the vectors of these two with the library's.
FINGERPRINTS = {
    "sentence-transformers/all-MiniLM-L6-v2": "6d454bf769688770459609d950e6e784",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "61a388d939cff4f1869d43e34ef53cbd",
}
LONGEST_HEADER = 100_000


def minilm_folder(name: str) -> Path | None:
    """The folder on this machine that has the named model, if it is one of the two. The name may be a folder."""
    folder = _folder_of(name)
    with suppress(OSError):
        return folder if folder and _fingerprint(folder) in FINGERPRINTS.values() else None
    return None


def awaits_download(name: str) -> bool:
    """Whether it is the name of one of the two, of which this machine has nothing yet."""
    return name in FINGERPRINTS and not _folder_of(name)


def download_minilm(name: str) -> None:
    """Fetch one of the two into the hub's cache, without the weights in other formats that lie beside it."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    snapshot_download(name, cache_dir=_cache_folder(), allow_patterns=[*SETTINGS, WEIGHTS])


def _folder_of(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    config = try_to_load_from_cache(name, "config.json", _cache_folder()) if name in FINGERPRINTS else None
    return Path(config).parent if isinstance(config, str) else None


def _cache_folder() -> str | None:
    return os.environ.get("SENTENCE_TRANSFORMERS_HOME")


def _fingerprint(folder: Path) -> str:
    """A hash of the settings, and of the weights' header, which has their names, shapes and types."""
    with (folder / WEIGHTS).open("rb") as weights:
        digest = hashlib.sha256(weights.read(min(int.from_bytes(weights.read(8), "little"), LONGEST_HEADER)))
    for name in SETTINGS:
        if (folder / name).exists():
            digest.update(name.encode() + (folder / name).read_bytes())
    return digest.hexdigest()[:32]
