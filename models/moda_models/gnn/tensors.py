"""Named arrays as PyTorch's tensors. PyTorch is imported only when they are asked for."""

import io
from typing import Any

import numpy as np


def as_tensors(values: dict[str, Any]) -> dict[str, Any]:
    """Other values stay as they are."""
    import torch

    return {name: torch.tensor(each) if isinstance(each, np.ndarray) else each for name, each in values.items()}


def as_torch_file(values: dict[str, Any]) -> bytes:
    """What `torch.load` reads."""
    import torch

    torch.save(as_tensors(values), content := io.BytesIO())
    return content.getvalue()
