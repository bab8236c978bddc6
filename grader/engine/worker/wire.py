"""Messages between judge and worker: tensors as safetensors, the rest as JSON, and never pickle."""

import json
import struct
from dataclasses import dataclass
from typing import IO, Any

import numpy
import safetensors.torch
import torch

MAX_TENSOR_BYTES = 32 * 2**20
MAX_JSON_BYTES = 2 * 2**20
MAX_DEPTH = 20
_HEADER = struct.Struct("<QQ")


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    type_name: str


def _flatten(value: Any, tensors: dict[str, torch.Tensor], depth: int = 0) -> Any:
    def each(items: Any) -> list[Any]:
        return [_flatten(item, tensors, depth + 1) for item in items]

    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (numpy.integer, numpy.floating, numpy.bool_)):
        return value.item()
    if isinstance(value, torch.Tensor) and value.layout == torch.strided and value.is_cpu and not value.is_complex():
        if value.numel() * value.element_size() > MAX_TENSOR_BYTES:
            raise TooLarge
        key = str(len(tensors))
        tensors[key] = value.detach().clone(memory_format=torch.contiguous_format)
        return {"tensor": key}
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if depth < MAX_DEPTH:
        if isinstance(value, list):
            return each(value)
        if isinstance(value, tuple):
            return {"tuple": each(value)}
        if isinstance(value, dict):
            return {"dict": [each(pair) for pair in value.items()]}
    return {"opaque": value.type_name if isinstance(value, Opaque) else type(value).__name__}


def _restore(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    if isinstance(value, list):
        return [_restore(item, tensors) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "tensor":
        return tensors[content]
    if kind == "bytes":
        return bytes.fromhex(content)
    if kind == "tuple":
        return tuple(_restore(content, tensors))
    if kind == "dict":
        return dict(_restore(content, tensors))
    return Opaque(str(content)[:80])


def plain_copy(value: Any) -> Any:
    """What `value` would be after crossing the wire."""
    tensors: dict[str, torch.Tensor] = {}
    return _restore(_flatten(value, tensors), tensors)


def encode(message: Any) -> bytes:
    tensors: dict[str, torch.Tensor] = {}
    text = json.dumps(_flatten(message, tensors)).encode()
    blob = safetensors.torch.save(tensors) if tensors else b""
    if len(text) > MAX_JSON_BYTES or len(blob) > MAX_TENSOR_BYTES:
        raise TooLarge
    return _HEADER.pack(len(text), len(blob)) + text + blob


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(encode(message))
    stream.flush()


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def receive(stream: IO[bytes]) -> Any:
    text_size, blob_size = _HEADER.unpack(_read_exactly(stream, _HEADER.size))
    if text_size > MAX_JSON_BYTES or blob_size > MAX_TENSOR_BYTES:
        raise TooLarge
    text, blob = _read_exactly(stream, text_size), _read_exactly(stream, blob_size)
    return _restore(json.loads(text), safetensors.torch.load(blob) if blob else {})
