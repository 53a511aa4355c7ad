"""KGML, the XML of KEGG's pathway maps."""

from dataclasses import dataclass, field
from itertools import product
from typing import IO, NamedTuple

from lxml import etree

from moda_loaders.knowledge.streams import FormatError

_SIGNS = {"activation": 1, "expression": 1, "inhibition": -1, "repression": -1}
_MODIFICATIONS = {"phosphorylation", "dephosphorylation", "ubiquitination", "glycosylation", "methylation"}
_NOT_DIRECT = {"indirect effect", "indirect", "missing interaction", "compound"}


class Link(NamedTuple):
    source: str
    target: str
    type: str
    sign: int | None = None


@dataclass
class PathwayMap:
    """A map's members, and its statements: the links of each reaction or relation, or why it has none."""

    number: str
    title: str
    members: list[str]
    statements: list[list[Link] | str] = field(default_factory=list)


def read_map(data: IO[bytes]) -> PathwayMap:
    """Read one human map."""
    root = etree.parse(data, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    if root.get("org") != "hsa":
        raise FormatError(f"it is a map of the organism '{root.get('org')}', not of humans (hsa)")
    entries = {entry.get("id"): entry for entry in root.iterfind("entry")}
    genes = {key: _ids(entry, "hsa:") for key, entry in entries.items()}
    for key, entry in entries.items():
        genes[key] += [gene for part in entry.iterfind("component") for gene in genes.get(part.get("id"), ())]
    members = {member for each in root.iter("entry", "substrate", "product") for member in _ids(each, ("hsa:", "cpd:"))}
    pathway = PathwayMap(root.get("number", ""), root.get("title", ""), sorted(members))
    for reaction in root.iterfind("reaction"):
        pathway.statements.append(_reaction(reaction, genes.get(reaction.get("id"), [])))
    for relation in root.iterfind("relation"):
        ends = [genes.get(relation.get(end), []) for end in ("entry1", "entry2")]
        pathway.statements.append(_relation(relation, *ends))
    return pathway


def _ids(element: etree._Element, prefix: str | tuple[str, ...]) -> list[str]:
    return [name for name in element.get("name", "").split() if name.startswith(prefix)]


def _reaction(reaction: etree._Element, genes: list[str]) -> list[Link] | str:
    if not genes:
        return "no human gene"
    substrates, products = (
        [compound for side in reaction.iterfind(tag) for compound in _ids(side, "cpd:")]
        for tag in ("substrate", "product")
    )
    pairs = list(product(substrates, products))
    if is_reversible := reaction.get("type") == "reversible":
        pairs += product(products, substrates)
    links = [
        Link(gene, compound, "ACTS_ON", None if is_reversible else sign)
        for sign, side in ((-1, substrates), (1, products))
        for gene, compound in product(genes, side)
    ]
    return links + [Link(*pair, "CONVERTS_TO") for pair in pairs] or "glycans or drugs only"


def _relation(relation: etree._Element, sources: list[str], targets: list[str]) -> list[Link] | str:
    subtypes = {subtype.get("name", "") for subtype in relation.iterfind("subtype")}
    signs = {_SIGNS[name] for name in subtypes if name in _SIGNS}
    if relation.get("type") not in ("PPrel", "GErel") or not (sources and targets):
        return "not a relation between two genes"
    if subtypes & _NOT_DIRECT or not subtypes:
        return "not a direct interaction"
    if relation.get("type") == "GErel":
        kind = "REGULATES"
    else:
        kind = "SIGNALS_TO" if signs or subtypes & _MODIFICATIONS else "INTERACTS_WITH"
    sign = signs.pop() if len(signs) == 1 else None
    return [Link(source, target, kind, sign) for source, target in product(sources, targets)]
