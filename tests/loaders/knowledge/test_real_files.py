"""Each loader on its publisher's real file, against counts made here by other means."""

import csv
import gzip
import re
import tarfile
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest
from writing import ids_of, links_of, resolver_of

from moda_loaders.identifiers.abbreviations import USUAL_COMPOUNDS
from moda_loaders.identifiers.spelling import handless_key
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file

PATHS = {
    "hgnc": "hgnc",
    "mirbase": "mirbase",
    "kegg": "kegg",
    "hmdb": "hmdb/sweat_metabolites.zip",
    "brenda": "brenda/brenda_download.txt.gz",
    "string": "string",
    "irefindex": "irefindex",
    "huri": "huri",
    "trrust": "trrust",
    "omnipath": "omnipath",
    "mirtarbase": "mirtarbase",
    "reactome": "reactome",
    "ncbi_gene": "ncbi",
    "human_gem": "../models/human-gem",
}


@pytest.fixture(scope="module")
def build(real_data, tmp_path_factory):
    def build_from(*keys, extra=""):
        path = tmp_path_factory.mktemp("real") / "graph.toml"
        path.write_text("".join(f"sources.{key} = '{real_data / 'knowledge' / PATHS[key]}'\n" for key in keys) + extra)
        return build_graph(read_graph_file(path))

    return build_from


@pytest.fixture(scope="module")
def graph(build, real_data):
    return build(*PATHS, extra=f"cross_references.table = '{real_data / 'knowledge/derived/metabolite_xrefs.tsv.gz'}'")


@pytest.fixture(scope="module")
def rows(real_data):
    def read(name, header=True, delimiter="\t"):
        path = real_data / "knowledge" / name
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            return list((csv.DictReader if header else csv.reader)(file, delimiter=delimiter))

    return read


@pytest.fixture(scope="module")
def genes(rows):
    return [row for row in rows("hgnc/hgnc_custom_download.tsv.gz") if row["Status"] == "Approved"]


@pytest.fixture(scope="module")
def symbol_of(genes):
    """Approved symbols by themselves, and by any identifier that only one gene has."""
    owners = defaultdict(set)
    for gene in genes:
        for column in (
            "Approved symbol",
            "NCBI Gene ID(supplied by NCBI)",
            "UniProt ID(supplied by UniProt)",
            "Ensembl gene ID",
        ):
            for identifier in gene[column].split(", "):
                owners[identifier].add(gene["Approved symbol"])
    return {identifier: symbols.pop() for identifier, symbols in owners.items() if identifier and len(symbols) == 1}


def pairs(graph, source):
    return {frozenset((a, b)) for a, _, b in links_of(graph, source)}


def plain_pairs(symbol_of, ends):
    return {
        frozenset((symbol_of[a], symbol_of[b]))
        for a, b in ends
        if {a, b} <= symbol_of.keys() and symbol_of[a] != symbol_of[b]
    }


def assert_covers(found, expected, most_extra):
    """The loader also follows previous symbols and the like, so it may find a stated share more."""
    assert expected and expected <= found and len(found) <= len(expected) * (1 + most_extra)


def test_hgnc_and_ncbi_gene(graph, genes, rows):
    found = graph.molecules.filter(pl.col("id").str.starts_with("hgnc:"))
    assert set(found["symbol"]) == {gene["Approved symbol"] for gene in genes} and found.height == 43_837
    info = rows("ncbi/Homo_sapiens.gene_info.gz")
    banded = {
        match[1]
        for row in info
        if re.match(r"(\d+|X|Y)[pq]", row["map_location"]) and (match := re.search(r"HGNC:(HGNC:\d+)", row["dbXrefs"]))
    }
    assert found["band"].count() == len(banded & {gene["HGNC ID"] for gene in genes})


def test_mirbase(graph, rows):
    matures = {
        re.search("Name=([^;]+)", row[8])[1] for row in rows("mirbase/hsa.gff3.gz", False) if row[2:3] == ["miRNA"]
    }
    assert set(graph.molecules.filter(kind="mirna")["symbol"]) == matures


def test_huri(graph, rows, symbol_of):
    assert pairs(graph, "huri") == plain_pairs(symbol_of, rows("huri/HuRI.tsv.gz", False))
    assert graph.manifest["sources"]["huri"]["rows_read"] == 52_548


def test_trrust(graph, rows, symbol_of):
    assert_covers(
        pairs(graph, "trrust"),
        plain_pairs(symbol_of, (row[:2] for row in rows("trrust/trrust_rawdata.human.tsv.gz", False))),
        0.04,
    )
    assert graph.manifest["sources"]["trrust"]["rows_read"] == 9_396


def test_string(graph, rows, symbol_of):
    aliases = rows("string/9606.protein.aliases.v11.5.excerpt.txt.gz", False)
    entrez = defaultdict(str)
    for protein, alias, kind in aliases:
        entrez[protein] += f"{alias} " * (kind == "Ensembl_HGNC_Entrez_Gene_ID")
    links = rows("string/9606.protein.links.detailed.v11.5.excerpt.txt.gz", delimiter=" ")
    strong = [
        (entrez[row["protein1"]].strip(), entrez[row["protein2"]].strip())
        for row in links
        if int(row["combined_score"]) >= 700
    ]
    assert_covers(pairs(graph, "string"), plain_pairs(symbol_of, strong), 0.05)
    assert graph.manifest["sources"]["string"]["rows_skipped"]["below min_score"] == 21_070 - len(strong)


def test_irefindex(graph, rows, symbol_of):
    table = [row for row in rows("irefindex/9606.mitab.excerpt.txt") if row["taxa"] == row["taxb"]]

    def gene(row, side):
        entrez, symbols = (
            re.findall(r"locuslink:(\d+)", row["alt" + side]),
            re.findall(r"hgnc:([^|]+)", row["alias" + side]),
        )
        return " ".join(entrez if len(entrez) == 1 else symbols)

    assert_covers(
        pairs(graph, "irefindex"), plain_pairs(symbol_of, ((gene(row, "A"), gene(row, "B")) for row in table)), 0.1
    )
    assert graph.manifest["sources"]["irefindex"]["rows_skipped"]["not human"] == 4


def test_omnipath(graph, rows, symbol_of):
    csv.field_size_limit(10**7)
    table = rows("omnipath/interactions_sample.tsv") + rows("omnipath/interactions_1000.tsv.gz")
    ends = [(row["source"], row["target"]) for row in table] + [
        (row["enzyme"], row["substrate"]) for row in rows("omnipath/enzsub_sample.tsv")
    ]
    members = [(a, b) for source, target in ends for a in re.split("[:_]", source) for b in re.split("[:_]", target)]
    assert_covers(pairs(graph, "omnipath"), plain_pairs(symbol_of, members), 0.05)
    assert graph.manifest["sources"]["omnipath"]["rows_skipped"]["not human"] == sum(
        row["ncbi_tax_id_source"] != "9606" for row in table
    )


def test_mirtarbase(graph, rows, symbol_of):
    known = symbol_of | {name: name for name in graph.molecules.filter(kind="mirna")["symbol"]}
    table = rows("mirtarbase/miRTarBase_SE_WR.csv.gz", delimiter=",")
    ends = [
        (row["miRNA"], row["Target Gene (Entrez ID)"])
        for row in table
        if row["Support Type"] == "Functional MTI" and row["Species (Target Gene)"] == "hsa"
    ]
    assert_covers(pairs(graph, "mirtarbase"), plain_pairs(known, ends), 0.06)  # former miRNA names


def test_hmdb(graph, real_data, symbol_of):
    with zipfile.ZipFile(real_data / "knowledge" / PATHS["hmdb"]) as archive:
        records = ElementTree.fromstring(archive.read(archive.namelist()[0]))
    symbols = dict(graph.molecules.select("id", "symbol").rows())
    molecules = ids_of(graph, "metabolite", *(record.findtext("{*}accession") for record in records))
    ends = [
        (protein.text, symbols[molecule])
        for record, molecule in zip(records, molecules, strict=True)
        for protein in record.iterfind(".//{*}protein/{*}uniprot_id")
    ]
    assert len(set(molecules)) == 91
    assert_covers(pairs(graph, "hmdb"), {frozenset((symbol_of[a], b)) for a, b in ends if a in symbol_of}, 0.05)


def test_brenda(graph, real_data, symbol_of):
    expected, entries = set(), 0
    with gzip.open(real_data / "knowledge" / PATHS["brenda"], "rt") as file:
        for line in file:
            if line.startswith("ID\t"):
                number, entries = line[3:].strip(), entries + 1
            elif line.startswith("PR\t") and (found := re.match(r"PR\t#\d+# Homo sapiens (\w+) (Uni|Swiss)Prot", line)):
                expected |= (
                    {(symbol_of[found[1]], number)}
                    if found[1] in symbol_of and re.fullmatch(r"[\d.]+", number)
                    else set()
                )
    assert entries == 7_346
    assert_covers(
        {(a, b) for a, relation, b in links_of(graph, "brenda") if relation == "HAS_ACTIVITY"}, expected, 0.15
    )


def test_kegg(graph, real_data, rows, symbol_of):
    expected = {(gene[4:], pathway[-5:]) for gene, pathway in rows("kegg/link_pathway_hsa.tsv.gz", False)}
    with tarfile.open(real_data / "knowledge/kegg/kgml_hsa.tar.gz") as tar:
        for root in (ElementTree.parse(tar.extractfile(member)).getroot() for member in tar if member.isfile()):
            expected |= {
                (gene[4:], root.get("number"))
                for entry in root.iterfind("entry[@type='gene']")
                for gene in entry.get("name").split()
            }
    found = {(a, b[-5:]) for a, relation, b in links_of(graph, "kegg") if relation == "IN_PATHWAY" and a in symbol_of}
    assert_covers(found, {(symbol_of[gene], pathway) for gene, pathway in expected if gene in symbol_of}, 0.01)
    assert None not in ids_of(graph, "metabolite", *(row[0] for row in rows("kegg/list_compound.tsv.gz", False)))


def test_reactome(graph, rows, symbol_of):
    sets = rows("reactome/ReactomePathways.gmt.gz", False)
    expected = {(gene, f"reactome:{row[1]}") for row in sets for gene in row[2:] if symbol_of.get(gene) == gene}
    assert_covers({(a, b) for a, _, b in links_of(graph, "reactome") if a in symbol_of}, expected, 0.03)


def test_human_gem(graph, rows, symbol_of):
    listed = {symbol_of.get(row["genes"]) for row in rows("../models/human-gem/genes.tsv.gz")} - {None}
    assert {a for a, relation, _ in links_of(graph, "human_gem") if relation == "ACTS_ON"} == listed
    assert graph.manifest["sources"]["human_gem"]["rows_read"] == 12_971 + 8_455


def test_wrong_rows_in_real_tables_fuse_nothing(graph):
    same = ids_of(graph, "metabolite", "C00318", "C00487", "HMDB0000062", "MAM02348", "carnitine")
    assert set(same) == {"kegg.compound:C00318"}
    assert ids_of(graph, "metabolite", "C15025", "HMDB0062496") == ["kegg.compound:C15025", "hmdb:HMDB0062496"]


@pytest.mark.parametrize(
    ("generic", "human", "mirror"),
    [
        ("C00302", "C00025", "C00217"),
        ("C01432", "C00186", "C00256"),
        ("C00711", "C00149", "C00497"),
        ("C16439", "C00123", "C01570"),
        ("C01401", "C00041", "C00133"),
    ],
)
def test_generic_compounds_join_their_human_form(graph, generic, human, mirror):
    assert ids_of(graph, "metabolite", generic, mirror) == [f"kegg.compound:{human}", f"kegg.compound:{mirror}"]


@pytest.mark.parametrize("source", ["kegg", "human_gem"])
def test_carnitine_is_near_bbox1_and_palmitoylcarnitine(build, source):
    graph = build("hgnc", source)
    metabolic = graph.relationships.filter(pl.col("type").is_in(["ACTS_ON", "HAS_ACTIVITY", "CONVERTS_TO"]))
    carnitine, palmitoyl = ids_of(graph, "metabolite", "L-carnitine", "L-palmitoylcarnitine")
    network = nx.Graph(metabolic.select("source", "target").rows())
    network.remove_nodes_from(graph.molecules.filter("currency")["id"])
    assert {"hgnc:964", palmitoyl} <= nx.single_source_shortest_path_length(network, carnitine, 2).keys()


@pytest.fixture(scope="module")
def open_graph(build, real_data):
    chebi = f"sources.chebi = '{real_data / 'knowledge/derived/chebi-rebuilt'}'"
    return build("hgnc", "human_gem", "reactome", extra=chebi)


def test_the_open_graph_has_each_basic_metabolite_once_with_reactions_and_a_pathway(open_graph):
    basics = """alanine C00041 161 16977; arginine C00062 517 16467; asparagine C00152 168 17196; aspartate C00049 191 17053;
        cysteine C00097 574 17561; glutamate C00025 148 16015; glutamine C00064 641 18050; glycine C00037 123 15428;
        histidine C00135 177 15971; isoleucine C00407 172 17191; leucine C00123 687 15603; lysine C00047 182 18019;
        methionine C00073 696 16643; phenylalanine C00079 159 17295; proline C00148 162 17203; serine C00065 187 17115;
        threonine C00188 167 16857; tryptophan C00078 929 16828; tyrosine C00082 158 17895; valine C00183 883 16414;
        glucose C00031 122 4167; lactate C00186 190 422; carnitine C00318 62 16347"""
    ends = {relation: set(rows["source"]) | set(rows["target"]) for (relation,), rows in open_graph.relationships.group_by("type")}  # fmt: skip
    resolver = resolver_of(open_graph)
    for name, kegg, hmdb, chebi in map(str.split, basics.split(";")):
        found = resolver.resolve([name, kegg, f"HMDB{hmdb:0>7}", f"CHEBI:{chebi}"], "metabolite")["id"]
        assert found.to_list() == [f"kegg.compound:{kegg}"] * 4, name
        assert found[0] in ends["ACTS_ON"], name
        assert found[0] in ends["IN_PATHWAY"], name


def test_chebi_makes_no_name_or_id_of_human_gem_unknown(build, open_graph):
    molecules = build("hgnc", "human_gem").molecules.filter(kind="metabolite")
    known = molecules.select(pl.concat_list("id", "name", "xrefs", "other_names").explode()).to_series()
    assert resolver_of(open_graph).resolve(known, "metabolite").filter(reason="unknown identifier").is_empty()


def test_the_usual_compounds_have_the_ids_that_their_sources_give(rows):
    kegg = dict(rows("kegg/list_compound.tsv.gz", False))
    hmdb = {row["hmdb_id"]: f"{row['name']}; {row['synonyms']}" for row in rows("derived/metabolite_xrefs.tsv.gz")}
    given = kegg | hmdb

    def keys(names):
        return set(pl.DataFrame({"name": names}).select(handless_key(pl.first())).to_series())

    for compound in USUAL_COMPOUNDS:
        listed = [given.get(each.partition(":")[2]) for each in compound.ids]
        names = [keys(each.split("; ")) for each in listed if each]
        # Each database knows it by one of its names, or by one that the other database gives.
        assert any(each & keys(compound.names) for each in names), compound
        assert all(each & (keys(compound.names) | names[number - 1]) for number, each in enumerate(names)), compound
