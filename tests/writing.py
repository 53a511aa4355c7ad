"""Small source files for tests. Identifiers are real where that makes a test easier to read."""

import hashlib
import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import scipy.io
import scipy.sparse

from moda_graph import Study
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file
from moda_loaders.schema import FAMILY_OF_KIND

AWKWARD = ("</script><b>", "=1+1", "x'}) DETACH DELETE m //", "{=1+1}", "<r>$a_b$ & {{7*7}}</r>")
CODING = "gene with protein product"
EDGE_HEADER = ("source", "target", "source_type", "target_type", "relation")


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


HGNC = tsv(
    ("hgnc_id", "symbol", "name", "locus_type", "status", "alias_symbol", "prev_symbol", "entrez_id", "ensembl_gene_id", "uniprot_ids", "enzyme_id", "location"),
    ("HGNC:1", "AAA", "first, with a comma", CODING, "Approved", '"SHARED|ONLYA"', "OLDA", 101, "ENSG00000000001", "P00001", "1.14.11.1", "11p14.2"),
    ("HGNC:2", "BBB", "second", CODING, "Approved", '"SHARED|OLDA"', "CCC", 102, "ENSG00000000002", '"P00002|P99999"', '"2.3.1.21|1.1.1.-"', ""),
    ("HGNC:3", "CCC", "third", CODING, "Approved", "", "", 103, "ENSG00000000003", '"A0A024R3E3|P99999"', "", ""),
    ("HGNC:4", "C11orf87", "fourth", "RNA, long non-coding", "Approved", "1-Mar|101|555", "", 104, "ENSG00000000004", "", "", ""),
)  # fmt: skip

MIRBASE = "##gff-version 3\n# microRNAs: miRBase v22\n" + tsv(
    *(
        ("chr1", ".", kind, 1, 2, ".", "+", ".", attributes)
        for kind, attributes in [
            ("miRNA_primary_transcript", "ID=MI0000077;Alias=MI0000077;Name=hsa-mir-21"),
            ("miRNA", "ID=MIMAT0000076;Alias=MIMAT0000076;Name=hsa-miR-21-5p;Derives_from=MI0000077"),
            ("miRNA", "ID=MIMAT0004494;Alias=MIMAT0004494;Name=hsa-miR-21-3p;Derives_from=MI0000077"),
            ("miRNA_primary_transcript", "ID=MI0000060;Alias=MI0000060;Name=hsa-let-7a-1"),
            ("miRNA", "ID=MIMAT0000062;Alias=MIMAT0000062;Name=hsa-let-7a-5p;Derives_from=MI0000060"),
            ("miRNA_primary_transcript", "ID=MI0000061;Alias=MI0000061;Name=hsa-let-7a-2"),
            ("miRNA", "ID=MIMAT0000062_1;Alias=MIMAT0000062;Name=hsa-let-7a-5p;Derives_from=MI0000061"),
        ]
    )
)


def zipped(name, text):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr(name, text)
    return archive.getvalue()


def packed(members):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            tar.addfile(info, io.BytesIO(text.encode()))
    return archive.getvalue()


def _matlab_model():
    """A reaction that is written backwards, a transport and an exchange."""
    model = {
        "mets": np.array(["MAM00001c", "MAM00003c", "MAM02348c", "MAM02348m"], object),
        "metNames": np.array(["pyruvate", "O2", "L-carnitine", "L-carnitine"], object),
        "S": scipy.sparse.csc_array([[1.0, 0, 0], [2, 0, 0], [-1, -1, -1], [0, 1, 0]]),
        "grRules": np.array(["ENSG00000000001", "ENSG00000000002 and ENSG00000000003", ""], object),
        "lb": [-1000, -1000, -1000],
        "ub": [0, 1000, 1000],
    }
    scipy.io.savemat(file := io.BytesIO(), {"ihuman": model})
    return file.getvalue()


HUMAN_GEM = {
    "human_gem/Human-GEM.mat": _matlab_model(),
    "human_gem/metabolites.tsv": tsv(
        ("mets", "metsNoComp", "metKEGGID", "metHMDBID", "metChEBIID", "metPubChemID"),
        ('"MAM02348c"', '"MAM02348"', '"C15025"', '"HMDB0000062 "', '"CHEBI:16347"', '""'),
        ('"MAM00003c"', '"MAM00003"', '"C00007"', '""', '""', '""'),
    ),
}
CHEBI = {
    "chebi/compounds.tsv": tsv(
        ("id", "name", "ascii_name", "stars", "parent_id"),
        (16347, "(<i>R</i>)-carnitine", "(R)-carnitine", 3, ""),
        (11060, "", "", 3, 16347),
        (11061, "", "(S)-carnitine", 3, ""),
        (1, "", "pyruvic acid", 3, ""),
        (2, "", "pyruvate(1-)", 3, ""),
        (15365, "", '"aspirin"', 3, ""),
    ),
    "chebi/names.tsv": tsv(
        ("compound_id", "type", "ascii_name"), (16347, "SYNONYM", "L-Carnitine"), (11060, "SYNONYM", "Vitamin BT")
    ),
    "chebi/database_accession.tsv": tsv(
        ("COMPOUND_ID", "TYPE", "ACCESSION_NUMBER"),
        (16347, "KEGG", "C00318"),
        (11061, "KEGG", "C15025"),
        (16347, "CAS", "541-15-1"),
    ),
}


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
