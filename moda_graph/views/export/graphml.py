"""A network as GraphML, which has no lists: those are joined by semicolons."""

import polars as pl

from moda_graph.views.export.frames import LISTS, type_names
from moda_graph.views.export.markup import escaped, joined
from moda_graph.views.export.networks import Network

_START = (
    b'<?xml version="1.0" encoding="utf-8"?>\n'
    b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    b'xsi:schemaLocation="http://graphml.graphdrawing.org/xmlns '
    b'http://graphml.graphdrawing.org/xmlns/1.0/graphml.xsd">'
)


def graphml(network: Network) -> bytes:
    graph, nodes, edges = pl.DataFrame({"name": [network.title]}), network.nodes, network.edges
    of_graph, of_nodes, of_edges = type_names(graph), type_names(nodes, "id"), type_names(edges, "source", "target")
    node = pl.format('<node id="{}">', escaped(pl.col("id")))
    edge = pl.format(
        '<edge id="e{}" source="{}" target="{}">',
        pl.int_range(pl.len()),
        escaped(pl.col("source")),
        escaped(pl.col("target")),
    )
    parts = [
        _START,
        _keys("graph", of_graph),
        _keys("node", of_nodes),
        _keys("edge", of_edges),
        b'<graph edgedefault="directed">',
        joined(graph, _data("graph", of_graph)),
        joined(nodes, [node, *_data("node", of_nodes), pl.lit("</node>")]),
        joined(edges, [edge, *_data("edge", of_edges), pl.lit("</edge>")]),
        b"</graph></graphml>\n",
    ]
    return b"\n".join(parts)


def _keys(owner: str, types: dict[str, str]) -> bytes:
    keys = pl.DataFrame({"key": _key_ids(owner, types), "name": list(types), "type": list(types.values())})
    template = f'<key id="{{}}" for="{owner}" attr.name="{{}}" attr.type="{{}}"/>'
    return joined(keys, [pl.format(template, "key", escaped(pl.col("name")), "type")])


def _data(owner: str, types: dict[str, str]) -> list[pl.Expr]:
    parts = []
    for key, (name, kind) in zip(_key_ids(owner, types), types.items(), strict=True):
        value = pl.col(name).fill_null("") if name in LISTS else pl.col(name)
        parts.append(pl.format(f'<data key="{key}">{{}}</data>', escaped(value) if kind == "string" else value))
    return parts


def _key_ids(owner: str, types: dict[str, str]) -> list[str]:
    """An attribute's name is its id, if it is a single word that no other key has."""
    return [name if name.isidentifier() and owner != "graph" else f"{owner}{n}" for n, name in enumerate(types)]
