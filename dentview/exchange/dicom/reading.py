"""A whole editable reading, carried in a private element of the structured report."""

import base64
import hashlib
import json
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from dentview.domain.marks import Mark, Source
from dentview.domain.patients import Role, User
from dentview.domain.readings import ModelReading
from dentview.exchange.annotations.soundness import check_marks
from dentview.workspace.encoding import decode_entry, decode_mark, encode_entry, encode_mark

FORMAT = 1
_MOST_BYTES = 30_000_000


@dataclass(frozen=True)
class Trail:
    """What became of one entry."""

    fingerprints: frozenset[str]  # of every value that it has had
    author: User | None


@dataclass(frozen=True)
class SharedReading:
    version: str
    made_at: str
    image_uid: str
    image_key: str
    size: tuple[int, int]
    model: ModelReading | None
    entries: dict[str, Any]
    trails: dict[str, Trail]  # of removed entries too


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:24]


def fingerprint(encoded: dict[str, Any] | None) -> str:
    """Of an encoded entry. A tooth may have another id in another workspace, so ids do not count."""
    return digest(encoded["mark"] | {"id": "", "tooth": ""} if encoded and "mark" in encoded else encoded)


def encode_model(model: ModelReading | None) -> dict[str, Any] | None:
    if model is None:
        return None
    caries = model.caries_map
    return {
        "source": [model.source.name, model.source.model_version],
        "marks": [encode_mark(mark) for mark in model.marks],
        "caries_map": None if caries is None else [caries.shape, base64.b64encode(caries.tobytes()).decode()],
    }


def pack(reading: SharedReading) -> bytes:
    trails = {
        key: [sorted(trail.fingerprints), trail.author and [trail.author.name, trail.author.role]]
        for key, trail in reading.trails.items()
    }
    entries = {key: encode_entry(value) for key, value in reading.entries.items()}
    data = vars(reading) | {
        "format": FORMAT,
        "model": encode_model(reading.model),
        "entries": entries,
        "trails": trails,
    }
    return zlib.compress(json.dumps(data).encode())


def unpack(packed: bytes) -> SharedReading:
    """Raises ValueError, KeyError or TypeError unless it is whole and sound."""
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(packed, _MOST_BYTES)
    except zlib.error as error:
        raise ValueError("its reading is damaged") from error
    if not inflater.eof:
        raise ValueError(f"its reading is cut short, or larger than {_MOST_BYTES // 10**6} MB")
    data = json.loads(text)
    if data["format"] != FORMAT:
        raise ValueError("its reading was written by a newer dentview")
    model = data["model"] and _decode_model(data["model"])
    entries = {key: decode_entry(value) for key, value in data["entries"].items()}
    check_marks([*(model.marks if model else ()), *(value for value in entries.values() if isinstance(value, Mark))])
    trails = {
        key: Trail(frozenset(prints), author and User(str(author[0]), Role(author[1])))
        for key, (prints, author) in data["trails"].items()
    }
    version, made_at, image_uid, key = (str(data[name]) for name in ("version", "made_at", "image_uid", "image_key"))
    return SharedReading(version, made_at, image_uid, key, (data["size"][0], data["size"][1]), model, entries, trails)


def _decode_model(data: dict[str, Any]) -> ModelReading:
    (name, version), caries = data["source"], None
    if data["caries_map"]:
        (height, width), content = data["caries_map"]
        caries = np.frombuffer(base64.b64decode(content), np.uint8).reshape(height, width).copy()
        if not caries.size:
            raise ValueError("its caries map is empty")
    return ModelReading(Source(str(name), str(version)), tuple(map(decode_mark, data["marks"])), caries)
