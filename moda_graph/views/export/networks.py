"""The disease network, and its leading communities, for Cytoscape."""

import io
import json
import re
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from moda_graph.views import palette
from moda_graph.views.results import Results
from moda_graph.workspace.delimited import as_words

_TYPES = {"b": "boolean", "i": "long", "f": "double"}
_LISTS = {"communities": "list_of_long", "sources": "list_of_string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_RADIUS = 260  # of a community, in Cytoscape's pixels


class Network(NamedTuple):
    name: str
    title: str
    nodes: pd.DataFrame  # with `x` and `y` if it is laid out
    edges: pd.DataFrame


def of(results: Results) -> list[Network]:
    """The whole network, and the drawn communities side by side. A molecule of several lies with the first."""
    title, placed = results.record.name, []
    networks = [Network("network", title, results.molecules, results.table("edges"))]
    across = int(np.ceil(np.sqrt(len(results.layouts))))
    for number, (members, _) in enumerate(results.layouts.values()):
        row, column = divmod(number, across)
        placed.append(members.assign(x=(members["x"] + 2.6 * column) * _RADIUS, y=(2.6 * row - members["y"]) * _RADIUS))
    if placed:
        nodes = pd.concat(placed).drop_duplicates("id")
        networks.append(Network("communities", f"{title}: leading communities", nodes, results.among(nodes["id"])))
    return networks


def graphml(network: Network) -> bytes:
    """GraphML has no lists, so those are joined by semicolons."""

    def flat(value: Any) -> Any:
        return _NOT_IN_XML.sub(" ", as_words(value)) if isinstance(value, str | list) else value

    graph: Any = nx.MultiDiGraph(name=network.title)
    nodes, edges = ([{k: flat(v) for k, v in row.items()} for row in _attributes(each)] for each in network[2:])
    graph.add_nodes_from((row.pop("id"), row) for row in nodes)
    graph.add_edges_from((row.pop("source"), row.pop("target"), f"e{n}", row) for n, row in enumerate(edges))
    nx.write_graphml(graph, content := io.BytesIO(), named_key_ids=True)
    return content.getvalue()


def cx2(network: Network) -> bytes:
    """With a style like the report's. CX2 keeps `id` for itself, so a molecule's is under `represents`."""
    nodes = network.nodes.rename(columns={"id": "represents"})
    numbers = {molecule: number for number, molecule in enumerate(nodes["represents"])}
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [
            {
                "networkAttributes": {"name": {"d": "string"}},
                "nodes": _declared(nodes.drop(columns=["x", "y"], errors="ignore")),
                "edges": _declared(network.edges.drop(columns=["source", "target"])),
            }
        ],
        "networkAttributes": [{"name": network.title}],
        "nodes": [
            {"id": number, **{axis: row.pop(axis) for axis in "xy" if axis in row}, "v": row}
            for number, row in enumerate(_attributes(nodes))
        ],
        "edges": [
            {"id": number, "s": numbers[row.pop("source")], "t": numbers[row.pop("target")], "v": row}
            for number, row in enumerate(_attributes(network.edges))
        ],
        "visualProperties": [_style()],
        "visualEditorProperties": [{"properties": {"nodeSizeLocked": False}}],
    }
    content = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": [{"name": name, "elementCount": len(each)} for name, each in aspects.items()]},
        *({name: each} for name, each in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    return json.dumps(content, allow_nan=False).encode()


def _attributes(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row without its missing values."""
    names = list(table.columns)
    rows = zip(*(table[name].tolist() for name in names), strict=True)
    return [{k: v for k, v in zip(names, row, strict=True) if v == v and v is not None} for row in rows]


def _declared(table: pd.DataFrame) -> dict[Any, dict[str, str]]:
    return {
        name: {"d": _LISTS.get(str(name)) or _TYPES.get(dtype.kind, "string")} for name, dtype in table.dtypes.items()
    }


def _style() -> dict[str, Any]:
    def discrete(attribute: str, kind: str, values: dict[Any, Any]) -> dict[str, Any]:
        pairs = [{"v": value, "vp": shown} for value, shown in values.items()]
        return {"type": "DISCRETE", "definition": {"attribute": attribute, "type": kind, "map": pairs}}

    span = {"min": 0.0, "max": 1.0, "includeMin": True, "includeMax": True, "minVPValue": 12.0, "maxVPValue": 42.0}
    ends = [{"max": 0.0, "maxVPValue": 12.0}, {"min": 1.0, "minVPValue": 42.0}]
    below, above = (each | {"includeMin": False, "includeMax": False} for each in ends)
    size = {"type": "CONTINUOUS", "definition": {"attribute": "score", "type": "double", "map": [below, span, above]}}
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
            "node": {"NODE_SHAPE": "ellipse", "NODE_BACKGROUND_COLOR": "#FFFFFF", "NODE_BORDER_COLOR": "#333333"},
            "edge": {"EDGE_LINE_COLOR": palette.LIGHT_GREY, "EDGE_WIDTH": 1.0},
        },
        "nodeMapping": {
            "NODE_LABEL": {"type": "PASSTHROUGH", "definition": {"attribute": "label", "type": "string"}},
            "NODE_WIDTH": size,
            "NODE_HEIGHT": size,
            "NODE_BACKGROUND_COLOR": discrete("change", "string", {"up": palette.ORANGE, "down": palette.SKY}),
            "NODE_SHAPE": discrete("basis", "string", {"hidden": "diamond", "predicted flux": "rectangle"}),
            "NODE_BORDER_WIDTH": discrete("hub", "boolean", {True: 4.0, False: 1.0}),
        },
        "edgeMapping": {},
    }
