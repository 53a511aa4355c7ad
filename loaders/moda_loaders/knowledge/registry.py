"""The sources that MODA can read, and the graph.toml that chooses among them."""

from pathlib import Path
from typing import Any

from moda_loaders.atlas.hpa import Hpa
from moda_loaders.atlas.matrices import Matrices
from moda_loaders.atlas.reznik import Reznik
from moda_loaders.atlas.source import AtlasSource
from moda_loaders.errors import InputError, suggest
from moda_loaders.knowledge.brenda import Brenda
from moda_loaders.knowledge.chebi import Chebi
from moda_loaders.knowledge.cross_references import CrossReferences
from moda_loaders.knowledge.drugcentral import DrugCentral
from moda_loaders.knowledge.edge_list import EdgeList
from moda_loaders.knowledge.gene_sets import GeneSets, GoComponent, GoProcess, Hallmarks
from moda_loaders.knowledge.hgnc import Hgnc
from moda_loaders.knowledge.hmdb import Hmdb
from moda_loaders.knowledge.human_gem import HumanGem
from moda_loaders.knowledge.huri import Huri
from moda_loaders.knowledge.irefindex import Irefindex
from moda_loaders.knowledge.kegg import Kegg
from moda_loaders.knowledge.metabolite_classes import MetaboliteClasses, Refmet
from moda_loaders.knowledge.mgi import Mgi
from moda_loaders.knowledge.mirbase import Mirbase
from moda_loaders.knowledge.mirtarbase import Mirtarbase
from moda_loaders.knowledge.ncbi_gene import NcbiGene
from moda_loaders.knowledge.omnipath import Omnipath
from moda_loaders.knowledge.reactome import Reactome
from moda_loaders.knowledge.source import Source
from moda_loaders.knowledge.string import String
from moda_loaders.knowledge.trrust import Trrust
from moda_loaders.settings import Settings, read_toml, validate

# In order of authority: where sources differ about a molecule, the earlier one holds.
SOURCES: dict[str, type[Source]] = {
    "hgnc": Hgnc,
    "ncbi_gene": NcbiGene,
    "mgi": Mgi,
    "mirbase": Mirbase,
    "kegg": Kegg,
    "hmdb": Hmdb,
    "human_gem": HumanGem,
    "chebi": Chebi,
    "brenda": Brenda,
    "reactome": Reactome,
    "string": String,
    "irefindex": Irefindex,
    "huri": Huri,
    "trrust": Trrust,
    "omnipath": Omnipath,
    "mirtarbase": Mirtarbase,
    "drugcentral": DrugCentral,
    "hallmarks": Hallmarks,
    "go_process": GoProcess,
    "go_component": GoComponent,
    "refmet": Refmet,
    "hpa": Hpa,
    "reznik": Reznik,
}


class GraphFile(Settings):
    """The sections of graph.toml."""

    sources: dict[str, Any] = {}
    cross_references: dict[str, Any] = {}
    edge_lists: dict[str, Any] = {}
    gene_sets: dict[str, Any] = {}
    metabolite_classes: dict[str, Any] = {}
    atlas: dict[str, Any] = {}


def read_graph_file(path: Path) -> list[Source]:
    """The sources that a graph.toml names, in order of authority."""
    sections = validate(GraphFile, read_toml(path), path)
    for key in sections.sources:
        if key not in SOURCES:
            raise InputError(f"{path}: unknown source '{key}'; {suggest(key, SOURCES)}")
        if (section := SOURCES[key].section) != "sources":
            raise InputError(f"{path}: '{key}' is under [sources]; move it under [{section}].")
    chosen: list[tuple[str, str, type[Source]]] = []
    for key, loader in SOURCES.items():
        # A table that is made to match identifiers is better at it than a model that lists them in passing.
        if loader is HumanGem:
            chosen += [("cross_references", name, CrossReferences) for name in sorted(sections.cross_references)]
        if key in sections.sources:
            chosen.append(("sources", key, loader))
    chosen += [("edge_lists", key, EdgeList) for key in sorted(sections.edge_lists)]
    if not chosen:
        raise InputError(f"{path}: it names no source; list some under [sources] or [edge_lists].")
    if all(issubclass(loader, AtlasSource) for _, _, loader in chosen):
        raise InputError(f"{path}: an atlas adds no molecules; list a source of them, such as hgnc, under [sources].")
    for general in (GeneSets, MetaboliteClasses, Matrices):
        published = {key: loader for key, loader in SOURCES.items() if loader.section == general.section}
        keys = sorted(getattr(sections, general.section))
        chosen += [(general.section, key, published.get(key, general)) for key in keys]
    sources: dict[str, Source] = {}
    for section, key, loader in chosen:
        if key in sources:
            raise InputError(f"{path}: '{key}' names two sources; rename the one under [{section}].")
        entry = getattr(sections, section)[key]
        settings = validate(
            loader.Options, entry if isinstance(entry, dict) else {"path": entry}, path, f"{section}.{key}"
        )
        try:
            sources[key] = loader(key, settings)
        except InputError as error:
            raise InputError(f"Source '{key}': {error}") from error
    return list(sources.values())
