"""A genome-scale metabolic model as plain lists, read once by cobrapy and kept as JSON."""

import ast
import json
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from lxml import etree
from scipy.sparse import csc_array

from moda_loaders.errors import InputError
from moda_loaders.text import read_bytes

# A gene's position in `genes`, or ["and" or "or", rule, rule, ...]; None if the reaction has no gene.
Rule = int | list[Any] | None

_ANNOTATIONS = ("kegg.compound", "hmdb", "chebi")
_TRANSCRIPT = re.compile(r"(?<=\d)(_AT|\.|__46__)\d+$")
_PLACEHOLDER = "0"  # Recon3D's stand-in for an unknown gene


class Reaction(NamedTuple):
    id: str
    forward: bool
    backward: bool
    rule: Rule
    metabolites: list[int]
    amounts: list[float]


class Entity(NamedTuple):
    """A gene, or a compound in all its compartments, with what the model says that it is."""

    id: str
    name: str
    identifiers: list[str]


@dataclass(frozen=True)
class MetabolicModel:
    """Of the published bounds only the directions are kept, since fluxes are in relative units."""

    reactions: list[Reaction]
    metabolites: list[tuple[str, str, int]]  # id, compartment, position in `compounds`
    compounds: list[Entity]
    genes: list[Entity]

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        reactions, metabolites, *entities = json.loads(content)
        compounds, genes = ([Entity(*each) for each in part] for part in entities)
        return cls([Reaction(*each) for each in reactions], list(map(tuple, metabolites)), compounds, genes)

    def to_json(self) -> bytes:
        return json.dumps([self.reactions, self.metabolites, self.compounds, self.genes]).encode()

    @cached_property
    def stoichiometry(self) -> csc_array:
        """Metabolites x reactions."""
        entries = [
            (amount, row, column)
            for column, reaction in enumerate(self.reactions)
            for row, amount in zip(reaction.metabolites, reaction.amounts, strict=True)
        ]
        amounts, *places = zip(*entries, strict=True)
        return csc_array((amounts, places), (len(self.metabolites), len(self.reactions)), dtype=float)


def read_model(path: Path) -> MetabolicModel:
    """Read SBML, JSON or MAT, compressed or not. A gene's transcripts become one gene."""
    model = _read_with_cobra(path)
    compounds: dict[str, Entity] = {}
    owners = []
    for metabolite in model.metabolites:
        place = re.escape(metabolite.compartment or "")
        owners.append(key := re.sub(rf"(_{place}|\[{place}\]|(?<=\d{{5}}){place})$", "", metabolite.id))
        name = (metabolite.name or key).removesuffix(f" {metabolite.formula}")
        known = compounds.setdefault(key, Entity(key, name, [])).identifiers
        known += [each for each in _annotated(metabolite, _ANNOTATIONS) if each not in known]
    genes: dict[str, Entity] = {}
    for gene in model.genes:
        if (key := _TRANSCRIPT.sub("", gene.id)) != _PLACEHOLDER:
            genes.setdefault(key, Entity(key, gene.name or key, _annotated(gene, ("ncbigene",))))
    gene_numbers, compound_numbers = ({key: number for number, key in enumerate(each)} for each in (genes, compounds))
    reactions = [
        Reaction(
            each.id,
            bool(each.upper_bound > 0),
            bool(each.lower_bound < 0),
            _rule(each.gpr.body, gene_numbers),
            [model.metabolites.index(metabolite) for metabolite in each.metabolites],
            list(map(float, each.metabolites.values())),
        )
        for each in model.reactions
    ]
    if not any(reaction.rule is not None for reaction in reactions):
        raise InputError(f"{path}: no reaction has a gene rule, so expression cannot act on it; use another model.")
    metabolites = [
        (each.id, each.compartment or "", compound_numbers[owner])
        for each, owner in zip(model.metabolites, owners, strict=True)
    ]
    return MetabolicModel(reactions, metabolites, list(compounds.values()), list(genes.values()))


def _read_with_cobra(path: Path) -> Any:
    from cobra import io

    readers = {".xml": io.read_sbml_model, ".sbml": io.read_sbml_model, ".json": io.load_json_model}
    readers[".mat"] = io.load_matlab_model
    content = read_bytes(path)
    if (suffix := next((each for each in map(str.lower, path.suffixes[::-1]) if each in readers), None)) is None:
        raise InputError(f"{path}: a model's name must end in .xml, .sbml, .json or .mat; check that this is one.")
    with tempfile.TemporaryDirectory() as folder, _quiet():
        (plain := Path(folder, f"model{suffix}")).write_bytes(content)
        try:
            if readers[suffix] is io.read_sbml_model:
                # libSBML crashes on XML that is nested deeper than lxml allows.
                etree.fromstring(content, etree.XMLParser(resolve_entities=False))
            return readers[suffix](str(plain))
        except Exception as error:  # each of cobrapy's parsers fails in ways of its own
            raise InputError(
                f"{path}: not a metabolic model that cobrapy can read; download it again as SBML, JSON or MAT."
            ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """cobrapy logs hundreds of remarks on published models, which a user can do nothing about."""
    logger = logging.getLogger("cobra")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def _annotated(entity: Any, databases: tuple[str, ...]) -> list[str]:
    values = (entity.annotation.get(database, []) for database in databases)
    return [each for value in values for each in ([value] if isinstance(value, str) else value)]


def _rule(node: ast.AST | None, genes: dict[str, int]) -> Rule:
    """Without the repeats that transcripts leave, which a sum would count again."""
    if isinstance(node, ast.Name):
        return genes.get(_TRANSCRIPT.sub("", node.id))
    if not isinstance(node, ast.BoolOp):
        return None
    operator, terms = "and" if isinstance(node.op, ast.And) else "or", {}
    for rule in (_rule(each, genes) for each in node.values):
        for term in rule[1:] if isinstance(rule, list) and rule[0] == operator else [rule]:
            if term is not None:
                terms[str(term)] = term
    distinct = [terms[key] for key in sorted(terms)]
    return [operator, *distinct] if len(distinct) > 1 else next(iter(distinct), None)
