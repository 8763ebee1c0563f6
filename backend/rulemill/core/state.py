"""Fitted models as bytes: arrays and JSON in one .npz archive, never a pickle."""

import hashlib
import io
import json
from typing import Any

import numpy as np

State = dict[str, Any]
"""JSON values and NumPy arrays, nested at will. Tuples come back as lists."""

_ARRAY = "__array__"


def pack(state: State) -> bytes:
    arrays: list[np.ndarray] = []

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays.append(value)
        return {_ARRAY: len(arrays) - 1}

    tree = json.dumps(state, default=set_aside).encode()
    archive = io.BytesIO()
    np.savez(archive, *arrays, tree=np.frombuffer(tree, np.uint8), allow_pickle=False)
    return archive.getvalue()


def unpack(packed: bytes) -> State:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:

        def put_back(node: State) -> Any:
            return archive[f"arr_{node[_ARRAY]}"] if _ARRAY in node else node

        return json.loads(archive["tree"].tobytes(), object_hook=put_back)


def digest(*values: object) -> str:
    """A short fingerprint of values whose repr says all about them."""
    return hashlib.blake2b(repr(values).encode(errors="replace"), digest_size=8).hexdigest()
