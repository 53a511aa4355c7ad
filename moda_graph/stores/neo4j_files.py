"""A run's files as the properties of `(:RunFile)` nodes, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from isal import isal_zlib

from moda_graph.results.catalogue import is_private
from moda_graph.workspace.run_files import RunFiles


def shared(files: RunFiles) -> dict[str, bytes]:
    return {name: content for name, content in files.pack().items() if not is_private(name)}


def as_nodes(files: RunFiles) -> list[dict[str, Any]]:
    """The shared files. Tables are compressed, which is quicker than the server is at storing their text."""
    return [
        {"name": name, "content": isal_zlib.compress(content), "compression": "zlib"}
        if name.endswith(".tsv")
        else {"name": name, "content": content, "compression": None}
        for name, content in shared(files).items()
    ]


def from_nodes(nodes: Iterable[Mapping[str, Any]]) -> dict[str, bytes]:
    return {
        node["name"]: isal_zlib.decompress(node["content"]) if node["compression"] else node["content"]
        for node in nodes
    }
