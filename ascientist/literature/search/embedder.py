"""Texts as vectors of their meaning, by all-MiniLM-L6-v2 on the CPU."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascientist.errors import AscientistError
from ascientist.literature.derived import derived
from ascientist.literature.network import OFFLINE, is_offline, user_cache

SETTING = "ASCIENTIST_EMBEDDER"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
MAX_TOKENS = 256  # what it was trained on
_RETRY_SECONDS = 600
Vector = NDArray[np.float32]


class NoEmbedder(AscientistError):
    """Why there is none."""


class Embedder:
    """Keeps each text's vector in the study's cache, so that none is computed twice."""

    def __init__(self, cache: Path, notice: Callable[[str], None]) -> None:
        """Raises NoEmbedder where the model cannot be had."""
        self._path = cache / "vectors.db"
        tokenizer, model = _files(notice)
        try:
            import onnxruntime

            onnxruntime.disable_telemetry_events()
            self._encode = _encoder(tokenizer)
            self._session = onnxruntime.InferenceSession(str(model), providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a base class for its errors
            raise NoEmbedder(f"{model} cannot be loaded ({str(error)[:200]})") from error

    def embed(self, texts: Sequence[str], tick: Callable[[str], None] = lambda _: None) -> Vector:
        """One row of length 1 for each text."""
        rows = self.known(texts)
        missing = [at for at, row in enumerate(rows) if row is None]
        for start in range(0, len(missing), 50):
            tick(f"Embedding: {start:,} of {len(missing):,} texts")
            made = {at: self._vector(texts[at]) for at in missing[start : start + 50]}
            with self._cache() as db:
                db.executemany(_INSERT_VECTOR, [(_key(texts[at]), vector.tobytes()) for at, vector in made.items()])
            for at, vector in made.items():
                rows[at] = vector
        return np.array(rows, dtype=np.float32)

    def known(self, texts: Sequence[str]) -> list[NDArray[np.float16] | None]:
        """The vectors that the cache has."""
        with self._cache() as db:
            rows = [db.execute("SELECT vector FROM vectors WHERE key = ?", (_key(text),)).fetchone() for text in texts]
        return [np.frombuffer(row[0], np.float16) if row else None for row in rows]

    def _cache(self) -> AbstractContextManager[sqlite3.Connection]:
        return derived(self._path, "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def _vector(self, text: str) -> NDArray[np.float16]:
        # One text at a time: a quantised model's output depends on what else is in the batch.
        ids = self._encode(text[: MAX_TOKENS * 12])
        row = np.array([ids[:-1][: MAX_TOKENS - 1] + ids[-1:]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float16)


_INSERT_VECTOR = "INSERT OR REPLACE INTO vectors VALUES (?, ?)"


def _encoder(path: Path) -> Callable[[str], list[int]]:
    """A function from a text to its tokens' ids, without the padding and truncation that the file asks for."""
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # from 1.0
        compiled = tokenizer.compile()
        return lambda text: list(compiled.encode(text, padding=None, truncation=None).ids)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: list(tokenizer.encode(text).ids)


def _key(text: str) -> bytes:
    return hashlib.sha256(f"{REVISION}{text}".encode(errors="replace")).digest()[:16]


def _files(notice: Callable[[str], None]) -> list[Path]:
    setting = os.environ.get(SETTING, "").strip()
    if setting.lower() == "none":
        raise NoEmbedder(f"{SETTING} is none")
    if setting:
        return [Path(setting).expanduser() / name for name in FILES]
    import huggingface_hub as hub

    cached = [hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    if all(isinstance(path, str) for path in cached):
        return [Path(str(path)) for path in cached]
    if is_offline():
        raise NoEmbedder(f"it is not downloaded, and {OFFLINE} is set")
    failed = user_cache() / "embedder-unreachable"
    if failed.exists() and time.time() - failed.stat().st_mtime < _RETRY_SECONDS:
        raise NoEmbedder("it could not be downloaded a few minutes ago")
    try:
        # Asked first with a short timeout, since the download itself waits and retries for long.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, FILES[0], revision=REVISION), token=False, timeout=3)
        notice(f"Downloading {REPOSITORY} (24 MB), which compares texts by meaning. This happens once.")
        return [Path(hub.hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)) for name in FILES]
    except Exception as error:  # its errors come from the network library, the file system and itself
        with suppress(OSError):
            failed.parent.mkdir(parents=True, exist_ok=True)
            failed.touch()
        raise NoEmbedder(f"it could not be downloaded ({type(error).__name__})") from error
