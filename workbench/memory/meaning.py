"""Search by meaning, with the extra `embeddings`: a small ONNX model on the CPU, and sqlite-vec."""

import hashlib
import importlib.util
import json
import os
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from workbench.memory.items import Item
from workbench.store.database import CACHE_STEPS, admitted, latest, make_private
from workbench.store.home import Home, make_private_folder

_PACKAGES = ("apsw", "sqlite_vec", "onnxruntime", "tokenizers", "huggingface_hub")
_FILES = ("onnx/model.onnx", "tokenizer.json")
_FARTHEST = 0.75  # cosine distance; beyond it, two texts have little to do with each other
_BATCH, _MOST_TOKENS = 16, 256


def is_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in _PACKAGES)


def nearest(home: Home, model: str, text: str, items: Sequence[Item], limit: int) -> list[Item]:
    """Nearest first. It blocks, and raises whatever the libraries raise."""
    import apsw  # many Pythons build `sqlite3` so that it loads no extension
    import sqlite_vec

    keys = [hashlib.sha256(f"{model}\n{item.text}".encode()).hexdigest() for item in items]
    make_private_folder(home.vectors.parent)
    with closing(apsw.Connection(str(home.vectors))) as connection:
        connection.set_busy_timeout(30_000)
        if not admitted(connection.pragma("user_version"), home.vectors, CACHE_STEPS):
            make_private(home.vectors)
            connection.pragma("user_version", latest(CACHE_STEPS))
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        known = {key for (key,) in connection.execute("SELECT digest FROM vectors")}
        new = [(key, item.text) for key, item in zip(keys, items, strict=True) if key not in known]
        for start in range(0, len(new), _BATCH):
            digests, texts = zip(*new[start : start + _BATCH], strict=True)
            rows = list(zip(digests, _embed(model, texts), strict=True))
            with connection:
                connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        query = (
            "SELECT key, vec_distance_cosine(vector, ?) AS distance FROM json_each(?) JOIN vectors ON digest = value "
            "WHERE distance < ? ORDER BY distance LIMIT ?"
        )
        found = connection.execute(query, (_embed(model, [text])[0], json.dumps(keys), _FARTHEST, limit))
        return [items[place] for place, _ in found]


def _embed(model: str, texts: Sequence[str]) -> list[bytes]:
    """The sum of a text's token vectors, which points where their mean does."""
    import numpy

    tokenizer, session = _load(model)
    encoded = tokenizer.encode_batch(list(texts))
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    given = {name: numpy.array([getattr(e, field) for e in encoded], numpy.int64) for name, field in fields.items()}
    tokens = session.run(None, {wanted.name: given[wanted.name] for wanted in session.get_inputs()})[0]
    return [row.tobytes() for row in (tokens * given["attention_mask"][..., None]).sum(1).astype(numpy.float32)]


@cache
def _load(model: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    weights, vocabulary = (_fetch(model, name) for name in _FILES)
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.truncation, tokenizer.padding = Truncation(_MOST_TOKENS), Padding()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the cores belong to the run's builds
    return tokenizer.compile(), onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _fetch(model: str, name: str) -> str:
    """From a folder, from Hugging Face's cache, or else from its hub."""
    if model.startswith("~") or Path(model).is_absolute():
        return str(Path(model, name).expanduser().resolve(strict=True))
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it is read on import
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(model, name, token=False))
