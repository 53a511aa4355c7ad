"""A network as CX2, with a style like the report's."""

import json
import re
from typing import Any

import polars as pl

from moda_graph.views import palette
from moda_graph.views.changes import MIXED
from moda_graph.views.export.frames import LISTS, type_names
from moda_graph.views.export.markup import joined
from moda_graph.views.export.networks import Network
from moda_graph.workspace.delimited import LIST_SEPARATOR

_COLOURS = {"up": palette.ORANGE, "down": palette.SKY, MIXED: palette.PURPLE}
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def cx2(network: Network) -> bytes:
    """CX2 keeps `id` for itself, so a molecule's is under `represents`."""
    nodes, edges = network.nodes.rename({"id": "represents"}), network.edges
    of_nodes, of_edges = type_names(nodes, "x", "y"), type_names(edges, "source", "target")
    declared = {
        "networkAttributes": {"name": {"d": "string"}},
        "nodes": _declared(of_nodes),
        "edges": _declared(of_edges),
    }
    place = [pl.format(f'"{axis}":{{}},', axis) for axis in "xy" if axis in nodes.columns]
    ids, numbers = nodes["represents"], pl.Series(range(len(nodes)))
    ends = pl.format('"s":{},"t":{},', *(pl.col(end).replace_strict(ids, numbers) for end in ("source", "target")))
    aspects = {
        "attributeDeclarations": (1, _json(declared)),
        "networkAttributes": (1, _json({"name": network.title})),
        "nodes": (len(nodes), _elements(nodes, place, of_nodes)),
        "edges": (len(edges), _elements(edges, [ends], of_edges)),
        "visualProperties": (1, _json(_style())),
        "visualEditorProperties": (1, _json({"properties": {"nodeSizeLocked": False}})),
    }
    parts = [
        _json({"CXVersion": "2.0", "hasFragments": False}),
        _json({"metaData": [{"name": name, "elementCount": count} for name, (count, _) in aspects.items()]}),
        *(b'{"%b":[%b]}' % (name.encode(), elements) for name, (_, elements) in aspects.items()),
        _json({"status": [{"error": "", "success": True}]}),
    ]
    return b"[%b]" % b",".join(parts)


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content).encode()


def _declared(types: dict[str, str]) -> dict[str, dict[str, str]]:
    return {name: {"d": f"list_of_{LISTS[name]}" if name in LISTS else kind} for name, kind in types.items()}


def _elements(table: pl.DataFrame, fields: list[pl.Expr], types: dict[str, str]) -> bytes:
    """Each row's number, its `fields`, and its attributes without the missing ones."""
    attributes = pl.concat_str(map(_attribute, types), separator=",", ignore_nulls=True)
    start = [pl.lit('{"id":'), pl.int_range(pl.len()), pl.lit(",")]
    content = joined(table, [*start, *fields, pl.lit('"v":{'), attributes, pl.lit("}}")], ",")
    # Some readers take the file in the system's code page, so it is all ASCII.
    if content.isascii():
        return content
    return _NOT_ASCII.sub(lambda found: json.dumps(found[0].decode())[1:-1].encode(), content)


def _attribute(name: str) -> pl.Expr:
    value = pl.col(name)
    if name in LISTS:
        items = value.replace("", None).str.split(LIST_SEPARATOR).fill_null([])
        value = items.cast(pl.List(pl.Int64)) if LISTS[name] == "long" else items
    pair = pl.struct(value).struct.json_encode().str.strip_prefix("{").str.strip_suffix("}")
    return pl.when(value.is_not_null()).then(pair)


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
            "NODE_BACKGROUND_COLOR": discrete("change", "string", _COLOURS),
            "NODE_BACKGROUND_OPACITY": discrete("differential", "boolean", {True: 1.0, False: 0.35}),
            "NODE_SHAPE": discrete("basis", "string", {"hidden": "diamond", "predicted flux": "rectangle"}),
            "NODE_BORDER_WIDTH": discrete("hub", "boolean", {True: 4.0, False: 1.0}),
        },
        "edgeMapping": {"EDGE_LINE_STYLE": discrete("type", "string", {"ALIKE": "dotted"})},
    }
