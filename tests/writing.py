"""Writing graphs and studies for tests, and reading what became of them."""

import hashlib

import cobra
import pandas as pd
import polars as pl
from source_files import HGNC

from moda_graph import Study
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file
from moda_loaders.omics.annotations import feature_columns
from moda_loaders.omics.features import identify
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.schema import FAMILY_OF_KIND

AWKWARD = ("</script><b>", "=1+1", "x'}) DETACH DELETE m //", "{=1+1}", "<r>$a_b$ & {{7*7}}</r>")
EDGE_HEADER = ("source", "target", "source_type", "target_type", "relation")


def graph_file(folder, files, sections=None):
    """Write the files, and a graph.toml with a source for each top folder. `sections` moves some out of [sources]."""
    files = {"hgnc/genes.txt": HGNC} | files
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    placed = {"edges": "edge_lists", "xrefs": "cross_references"} | (sections or {})
    keys = dict.fromkeys(name.partition("/")[0] for name in files)
    (folder / "graph.toml").write_text("".join(f'{placed.get(key, "sources")}.{key} = "{key}"\n' for key in keys))
    return folder / "graph.toml"


def build(folder, files, sections=None):
    return build_graph(read_graph_file(graph_file(folder, files, sections)))


def resolver_of(graph):
    return Resolver(lambda family: graph.molecules.filter(pl.col("kind").replace(FAMILY_OF_KIND) == family))


def mapping_of(resolver, columns, family="gene", **settings):
    settings = Identifiers(**settings)
    features = feature_columns(open_table(pd.DataFrame(columns).astype(str), "test"), settings)
    return identify(features, settings, family, resolver, "test")


def ids_of(graph, family, *values):
    answers = dict(resolver_of(graph).resolve(values, family).select("value", "id").rows())
    return [answers[value] for value in values]


def links_of(graph, source, *columns):
    """What one source contributed, by symbol: (from, type, to, *columns)."""
    symbols = dict(graph.molecules.select("id", "symbol").rows())
    rows = graph.relationships.filter(pl.col("sources").list.contains(source))
    return {
        (symbols[a], relation, symbols.get(b, b), *(tuple(each) if isinstance(each, list) else each for each in rest))
        for a, relation, b, *rest in rows.select("source", "type", "target", *columns).rows()
    }


def snapshot(folder):
    """A checksum of every file of the record, which leaves out the lock and the disposable index."""
    files = [path for path in folder.rglob("*") if path.is_file() and not {".index", ".lock"} & set(path.parts)]
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def frames(demo):
    folder = demo.simulation.study_file.parent
    return pd.read_csv(folder / "samples.tsv", sep="\t"), pd.read_csv(folder / "mrna.tsv", sep="\t", index_col=0)


def study_of(samples, matrix, **sections):
    return Study(
        name="frames",
        samples={"file": samples, "pair": "patient", "contrasts": [["disease", "healthy"]]},
        omics={"mrna": {"file": matrix, "scale": "log2"}},
        **sections,
    )


def toy_model(demo, folder):
    """Each metabolite is made from the medium by two isozymes; the first ten by a planted gene and a faint one."""
    matrix = frames(demo)[1]
    planted = [gene for gene in matrix.index if gene in demo.simulation.planted]
    others = list(matrix.drop(planted).mean(axis=1).sort_values().index)
    pairs = list(zip(planted + others[200:310], others, strict=False))
    model, food = cobra.Model("toy"), cobra.Metabolite("food_c", compartment="c")
    model.add_metabolites([food])
    model.add_boundary(food, "sink", reaction_id="EX_food")
    for number, genes in enumerate(pairs, 1):
        made = cobra.Metabolite(f"m{number}_c", name=f"simulated metabolite {number}", compartment="c")
        model.add_reactions([reaction := cobra.Reaction(f"R{number}")])
        reaction.add_metabolites({food: -1, made: 1})
        reaction.gene_reaction_rule = " or ".join(genes)
    cobra.io.save_json_model(model, folder / "toy.json")
    (folder / "medium.tsv").write_text("exchange\nEX_food\n")
    return {"model": folder / "toy.json", "medium": folder / "medium.tsv"}, pairs
