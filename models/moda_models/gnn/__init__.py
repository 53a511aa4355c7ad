"""The graph network that scores hidden molecules. Only `inputs` and `settings` do without PyTorch."""
