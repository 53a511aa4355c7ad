"""What MODA takes from PyTorch Geometric. Import this late: it costs as much time as PyTorch, and half its memory."""

import warnings

with warnings.catch_warnings():
    # PyG calls the deprecated torch.jit.script on import, which a user can do nothing about.
    warnings.simplefilter("ignore", FutureWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from torch_geometric.data import Data
    from torch_geometric.nn import GATv2Conv, GCNConv, SAGEConv

__all__ = ["Attention", "Convolution", "Data", "Sage"]


class _Uncompiled:
    """For TorchScript's sake, PyG writes each layer's code to the temporary folder, and never removes it."""

    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        pass


class Attention(_Uncompiled, GATv2Conv): ...  # type: ignore[misc]


class Convolution(_Uncompiled, GCNConv): ...  # type: ignore[misc]


class Sage(_Uncompiled, SAGEConv): ...  # type: ignore[misc]
