"""A dictionary as `torch.save` writes it, without the second and more that importing PyTorch takes.

Such a file is an uncompressed ZIP archive: a pickle in which each tensor names its storage, and a file per storage.
"""

import io
import math
import pickle
import sys
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

_STORAGES = {"bool": "Bool", "int32": "Int", "int64": "Long", "float32": "Float", "float64": "Double"}
_ALIGNMENT = 64
_HEADER = 34  # bytes before an entry's content, without its name and padding
_PROTOCOL = 2  # the one that `torch.load` takes with `weights_only`


def torch_file(values: dict[str, Any]) -> bytes:
    """Arrays load as tensors. The other values must be plain ones, such as lists of text."""
    files, items = {"version": b"3\n", "byteorder": sys.byteorder.encode()}, []
    for number, (name, value) in enumerate(values.items()):
        if isinstance(value, np.ndarray):
            files[f"data/{number}"] = value.tobytes()
            items += [_plain(name), _tensor(value, str(number))]
        else:
            items += [_plain(name), _plain(value)]
    start = pickle.PROTO + bytes([_PROTOCOL]) + pickle.EMPTY_DICT + pickle.MARK
    files["data.pkl"] = b"".join([start, *items, pickle.SETITEMS, pickle.STOP])
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(_aligned(f"archive/{name}", content.tell()), file)
    return content.getvalue()


def _aligned(name: str, position: int) -> zipfile.ZipInfo:
    """An entry whose header is padded as PyTorch pads it, so that the file can be mapped into memory."""
    entry, padding = zipfile.ZipInfo(name), -(position + _HEADER + len(name)) % _ALIGNMENT
    entry.extra = b"FB" + padding.to_bytes(2, "little") + bytes(padding)
    return entry


def _tensor(array: NDArray[Any], key: str) -> bytes:
    """The call `_rebuild_tensor_v2(storage, offset, shape, strides, requires_grad, hooks)`."""
    kind = _global("torch", f"{_STORAGES[array.dtype.name]}Storage")
    storage = _tuple(_plain("storage"), kind, *map(_plain, (key, "cpu", array.size))) + pickle.BINPERSID
    strides = tuple(math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim))
    arguments = _tuple(storage, *map(_plain, (0, array.shape, strides, False, OrderedDict())))
    return _global("torch._utils", "_rebuild_tensor_v2") + arguments + pickle.REDUCE


def _plain(value: object) -> bytes:
    """Its pickle, without the opening and the end."""
    return pickle.dumps(value, _PROTOCOL)[2:-1]


def _global(module: str, name: str) -> bytes:
    return pickle.GLOBAL + f"{module}\n{name}\n".encode()


def _tuple(*items: bytes) -> bytes:
    return b"".join([pickle.MARK, *items, pickle.TUPLE])
