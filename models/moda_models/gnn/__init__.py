"""The graph network that scores hidden molecules. Only `model`, `training` and `ensemble` import PyTorch."""
