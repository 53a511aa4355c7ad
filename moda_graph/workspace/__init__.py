"""The folders that hold a graph and its runs, and safe writes to them."""
