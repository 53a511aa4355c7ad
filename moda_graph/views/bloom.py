"""A perspective for Bloom, and a style sheet for Neo4j Browser. Bloom has no published schema, so this follows the
structure of real exports."""

import json
import uuid
from datetime import datetime
from itertools import count
from typing import Any

import moda_cypher
from moda_graph.views import palette
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import DRUG_LABEL, HAS_TARGET, IN_PATHWAY, LABELS_OF_KIND, RELATIONS
from moda_models.sets.grades import CHANGED, FINDING, NONE, UNTESTED

_CATEGORY_CAPTION = "0_CATEGORY_NAME_CAPTION_KEY"
_MOLECULE = (
    dict.fromkeys(["id", "symbol", "name", "kind", "run_role", "direction", "contrast", "omic"], "string")
    | dict.fromkeys(["hub_community", "hub_grade", "hub_role", "hub_direction"], "string")
    | dict.fromkeys(["score", "log2_fold_change", "fdr"], "number")
    | {"degree": "bigint"}
    | dict.fromkeys(["communities", "synonyms", "xrefs"], "array")
)
_EVIDENCE = {"sources": "array", "confidence": "number", "sign": "bigint", "pubmed": "array"}
_OF_TARGET = dict.fromkeys(["action", "affinity_type", "part_of"], "string") | (
    {"mechanism": "boolean", "affinity": "number", "sign": "bigint", "sources": "array", "pubmed": "array"}
)
_EFFECT = dict.fromkeys(["omic", "contrast", "direction"], "string") | {"log2_fold_change": "number", "fdr": "number"}
_PREDICTION = dict.fromkeys(["contrast", "direction", "unit", "skill"], "string") | dict.fromkeys(
    ["change", "low", "high", "direction_probability", "score"], "number"
)
_VERDICT = dict.fromkeys(["contrast", "direction", "grade"], "string")
_SET = _VERDICT | {"family": "string", "score": "number", "q_value": "number"}
_COMMUNITY = {"name": "string", "rank": "bigint", "size": "bigint"} | _SET
_CAUSE = dict.fromkeys(["role", "contrast", "direction"], "string") | {"q_value": "number"}
_ENRICHMENT = {"overlap": "bigint", "q_value": "number"}
# A node takes the first category that fits, and a protein is a gene too. Each has a colour, a caption and properties.
_CATEGORIES: dict[str, tuple[str, str, dict[str, str]]] = {
    LABELS_OF_KIND[kind][-1]: (colour, "name" if kind in ("metabolite", "enzyme") else "symbol", _MOLECULE)
    for kind, colour in palette.OF_KIND.items()
} | {
    "Molecule": (palette.GREY, "symbol", _MOLECULE),
    "Pathway": ("#B8E0D2", "name", dict.fromkeys(["id", "name", "source", "category"], "string")),
    DRUG_LABEL: ("#C9B8E8", "name", {"id": "string", "name": "string"}),
    "Community": ("#E8D9B5", "name", _COMMUNITY),
    "Run": ("#D9D9D9", "name", {"name": "string", "published_at": "string"}),
}
# A property, a value and its colour. The first rule that fits a node wins.
_COLOURS_OF_MOLECULES = [
    ("hub_grade", CHANGED, palette.fill_of("up", False, "measured")),
    ("run_role", "measured hub", palette.VERMILION),
    ("run_role", "hidden hub", palette.PURPLE),
    ("run_role", "predicted hub", palette.PURPLE),
    ("run_role", "upstream hub", palette.GREEN),
    ("run_role", "hidden", palette.LIGHT_GREY),
    ("run_role", "predicted", palette.LIGHT_GREY),
]
_COLOURS_OF_COMMUNITIES = [
    *(("grade", grade, palette.LIGHT_GREY) for grade in (NONE, UNTESTED)),
    *(("direction", way, palette.OF_CHANGE[way]) for way in ("up", "down")),
]
_RULE: dict[str, Any] = (
    {"size": 1, "minSize": 0.5, "maxSize": 2.5, "color": palette.GREY, "captionKeys": [_CATEGORY_CAPTION]}
    | {"minColor": palette.LIGHT_GREY, "midColor": palette.SKY, "maxColor": palette.BLUE}
    | {"applyColor": False, "applySize": False, "applyCaption": False, "valuesMapper": [], "existingValues": []}
    | {"isTimeZoneConvertEnabled": False, "selectedTimeZone": "Z"}
)
_RELATIONSHIPS: dict[str, tuple[str, str, dict[str, str]]] = dict.fromkeys(
    RELATIONS, ("Molecule", "Molecule", _EVIDENCE)
) | {
    IN_PATHWAY: ("Molecule", "Pathway", _EVIDENCE),
    HAS_TARGET: (DRUG_LABEL, "Molecule", _OF_TARGET),
    "SCORED": ("Run", "Molecule", {"score": "number"}),
    "EFFECT": ("Run", "Molecule", _EFFECT),
    "HAS_HUB": (
        "Run",
        "Molecule",
        _VERDICT | {"role": "string", "community_name": "string", "direction_probability": "number"},
    ),
    "PREDICTS": ("Run", "Molecule", _PREDICTION),
    "ALTERS": ("Run", "Pathway", _SET),
    "HAS_CAUSE": ("Run", "Molecule", _CAUSE | {"grade": "string", "activity": "number", "rank": "bigint"}),
    "EXPLAINS": ("Molecule", "Community", _CAUSE | {"targets": "array"}),
    "MEMBER_OF": ("Molecule", "Community", {}),
    "FOUND_IN": ("Community", "Run", {}),
    "ENRICHED_IN": ("Community", "Pathway", _ENRICHMENT),
    "INVOLVES": ("Run", "Pathway", {"q_value": "number"}),
    "CONTROLS": ("Molecule", "Molecule", {"run": "string", "sample_group": "string", "loss": "number"}),
}
PERSPECTIVE_MARK = b'"name": "MODA: '
_INDEXES = {
    "Molecule": ["id", "symbol", "name"],
    "Pathway": ["id", "name"],
    DRUG_LABEL: ["id", "name"],
    "Run": ["name"],
    "Community": ["rank", "name"],
}
# A phrase's parameter: its type, and the label and property that suggest values.
_PARAMETERS = {
    "run": ("String", "Run", "name"),
    "molecule": ("String", "Molecule", "symbol"),
    "rank": ("Integer", None, None),
    "name": ("String", "Community", "name"),
    "direction": ("String", "Community", "direction"),
}


def perspective(run: RunFiles, relationships: dict[str, int]) -> bytes:
    """The perspective for this run, which must be the active one, on a graph with these counts of `relationships`."""
    made = int(datetime.fromisoformat(run.record.published_at).timestamp() * 1000)
    times, ids, scores = {"createdAt": made, "lastEditedAt": made}, count(made), run.table("scores")["score"]
    of_molecules = [*(_colour_rule(*each) for each in _COLOURS_OF_MOLECULES), _size_rule(scores.min(), scores.max())]
    of_communities = [
        *(_colour_rule(*each) for each in _COLOURS_OF_COMMUNITIES),
        _colour_rule("grade", FINDING, palette.GREY) | {"applyColor": False, "applySize": True, "size": 2},
    ]
    rules = {label: of_molecules for label, (*_, properties) in _CATEGORIES.items() if properties is _MOLECULE}
    rules["Community"] = of_communities
    categories = [
        {"id": number, "name": label, "labels": [label], "color": colour, "size": 1, "icon": "no-icon", **times}
        | {
            "properties": [{"name": name, "exclude": False, "dataType": each} for name, each in properties.items()],
            "captionKeys": [_CATEGORY_CAPTION, caption],
            "styleRules": [{"id": f"rule:{next(ids)}"} | rule for rule in rules.get(label, ())],
        }
        for number, (label, (colour, caption, properties)) in enumerate(_CATEGORIES.items(), 1)
    ]
    content = {
        "name": f"MODA: {run.name}",
        "id": str(uuid.uuid5(uuid.NAMESPACE_OID, f"moda {run.name} {made}")),
        "version": "2.7.0",  # the newest that Neo4j Desktop's Bloom is known to read
        **times,
        "categories": categories,
        "labels": {label: _typed(label, properties) for label, (*_, properties) in _CATEGORIES.items()},
        "relationshipTypes": [
            {"id": name, "name": name, "properties": _typed(name, properties), "color": palette.GREY, "size": 1}
            | {"captionKeys": ["0_REL_TYPE_CAPTION_KEY"]}
            for name, (*_, properties) in _RELATIONSHIPS.items()
        ],
        "palette": {"colors": [*palette.SERIES, palette.GREY], "currentIndex": 0},
        "templates": [_phrase(query, next(ids)) for query in moda_cypher.catalogue("bloom").values()],
        "hiddenRelationshipTypes": [],
        "hiddenCategories": [],
        "hideUncategorisedData": True,
        "isAuto": False,
        "parentPerspectiveId": None,
        "metadata": {
            "pathSegments": [
                {"source": source, "relationshipType": name, "target": target}
                for name, (source, target, _) in _RELATIONSHIPS.items()
            ],
            "indexes": [
                {"label": label, "type": "native", "propertyKeys": [{"key": k, "metadataProp": False} for k in keys]}
                for label, keys in _INDEXES.items()
            ],
            "stats": {"labels": {}, "relationshipTypes": relationships},
        },
        "sceneActions": [],
    }
    return json.dumps(content, indent=2).encode()


def browser_style() -> bytes:
    """GraSS, in which later rules win. It cannot read properties, so only hubs, which have a label, are marked."""

    def node(selector: str, colour: str, rest: str) -> str:
        text = "#FFFFFF" if colour == palette.BLUE else "#000000"
        return f"node{selector} {{ color: {colour}; text-color-internal: {text}; {rest} }}"

    rules = [
        node("", palette.LIGHT_GREY, "border-color: #FFFFFF; border-width: 2px; diameter: 72px; font-size: 11px;"),
        f"relationship {{ color: {palette.GREY}; shaft-width: 1px; font-size: 8px; padding: 3px; "
        "text-color-external: #000000; text-color-internal: #FFFFFF; caption: '<type>'; }",
        "relationship.INTERACTS_WITH { caption: ''; }",
        # Browser invents a colour for a label that has none. The kind's rule, below, paints over this one.
        node(
            ".Hub", palette.VERMILION, f"border-color: {palette.VERMILION}; border-width: 9px; caption: '{{symbol}}';"
        ),
        *(
            node(f".{label}", colour, f"caption: '{{{caption}}}';")
            for label, (colour, caption, _) in reversed(_CATEGORIES.items())
        ),
    ]
    return "\n".join([*rules, ""]).encode()


def _typed(owner: str, properties: dict[str, str]) -> list[dict[str, str]]:
    return [{"propertyKey": name, "type": owner, "dataType": each} for name, each in properties.items()]


def _colour_rule(name: str, value: str, colour: str) -> dict[str, Any]:
    return (
        _RULE
        | {"type": "single", "basedOn": f"{name}_string", "condition": "equals", "conditionValue": value}
        | {"applyColor": True, "color": colour, "rangeValue": None}
        | dict.fromkeys(["minPoint", "maxPoint"], "unprocessed")
    )


def _size_rule(least: float, most: float) -> dict[str, Any]:
    """By score. Bloom writes a range's bounds as text."""
    low, middle, high = (f"{value:.6g}" for value in (least, (least + most) / 2, most))
    return _RULE | (
        {"type": "range", "basedOn": "score_number", "condition": "between", "applySize": True}
        | {"conditionValue": float(least), "rangeValue": float(most), "midColorValue": middle}
        | dict.fromkeys(["minPoint", "minSizeValue", "minColorValue"], low)
        | dict.fromkeys(["maxPoint", "maxSizeValue", "maxColorValue"], high)
    )


def _phrase(query: moda_cypher.Query, made: int) -> dict[str, Any]:
    parameters = []
    for name in query.parameters:
        kind, label, key = _PARAMETERS[name.removeprefix("other_")]
        parameters.append(
            {"name": f"${name}", "dataType": kind, "collapsed": False, "suggestionLabel": label, "suggestionProp": key}
            | {"suggestionBoolean": False, "cypher": None}
        )
    cypher = "\n".join(line for line in query.text.splitlines() if not line.startswith("//"))
    return {
        "name": query.description,
        "id": f"tmpl:{made}",
        "createdAt": made,
        "text": query.notes["Phrase"],
        "cypher": cypher,
        "isUpdateQuery": None,
        "params": parameters,
        "hasCypherErrors": False,
    }
