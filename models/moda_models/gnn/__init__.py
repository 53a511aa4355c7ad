"""The graph network that scores hidden molecules. Only `model` and `training` import PyTorch."""
