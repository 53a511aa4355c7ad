"""HMDB, BRENDA, ChEBI, Human-GEM, Reactome and NCBI Gene."""

import pytest
from source_files import BRENDA_JSON, BRENDA_TEXT, CHEBI, HMDB, HUMAN_GEM, packed, tsv, zipped
from writing import build, ids_of, links_of

from moda_loaders.errors import InputError
from moda_loaders.knowledge import streams

COMPOUNDS = {
    "kegg/list": tsv(
        ("C00003", "NAD+"), ("C00004", "NADH"), ("C00080", "H+"), ("C00026", "2-Oxoglutarate"), ("C00042", "Succinate"),
        ("C01769", "(S)-Acetoin"), ("C00741", "Diacetyl"), ("C00469", "Ethanol"), ("C00022", "Pyruvate"),
    )
}  # fmt: skip


def test_hmdb_reads_direct_children_and_leaves_out_predicted_records(tmp_path):
    graph = build(tmp_path, COMPOUNDS | {"hmdb/a.zip": zipped("hmdb_metabolites.xml", HMDB)})
    assert links_of(graph, "hmdb") == {("AAA", "ACTS_ON", "HMDB0000001"), ("BBB", "ACTS_ON", "HMDB0000001")}
    assert graph.molecules.filter(id="hmdb:HMDB0000001")["name"].item() == '5\'-AMP, "free" & pure'
    assert set(ids_of(graph, "metabolite", "HMDB00001", "HMDB0004935", "CHEBI:16027", "alpha-adenylic acid")) == {
        "hmdb:HMDB0000001"
    }
    assert ids_of(graph, "metabolite", "HMDB0000002", "HMDB0100000", "A protein") == [
        "kegg.compound:C00022",
        None,
        None,
    ]
    assert graph.manifest["sources"]["hmdb"]["version"] == "5.0"


@pytest.mark.parametrize("text", [BRENDA_TEXT, BRENDA_TEXT.replace("\n", "\r\n"), BRENDA_JSON])
def test_brenda_gives_the_natural_reactions_of_human_proteins(tmp_path, text):
    graph = build(
        tmp_path, COMPOUNDS | {"brenda/a.tar.gz": packed({"README.txt": "ID\tis a tag", "brenda_2026_1": text})}
    )
    assert links_of(graph, "brenda") == {
        ("AAA", "HAS_ACTIVITY", "1.1.1.304"),
        ("CCC", "HAS_ACTIVITY", "1.1.1.304"),
        *(
            ("1.1.1.304", "ACTS_ON", each)
            for each in ("C01769", "C00003", "C00741", "C00004", "C00080", "C00026", "C00042")
        ),
        ("C01769", "CONVERTS_TO", "C00741"),
        ("C00741", "CONVERTS_TO", "C01769"),
    }
    assert graph.molecules.filter(id="ec:1.1.1.304")["name"].item() == "diacetyl reductase"
    brenda = graph.manifest["sources"]["brenda"]
    assert (brenda["version"], brenda["rows_skipped"]["unknown identifier"]) == ("2026.1", 1)


GEM_LINKS = {
    *(("AAA", "ACTS_ON", each) for each in ("MAM00001", "C00318", "MAM00003")),
    *((gene, "ACTS_ON", "C00318") for gene in ("BBB", "CCC")),
    ("MAM00001", "CONVERTS_TO", "C00318"),
}


def test_human_gem_merges_compartments_and_its_wrong_kegg_id_names_no_molecule(tmp_path):
    graph = build(tmp_path, HUMAN_GEM)
    # This file has names, and pyruvate is one of the usual compounds.
    assert links_of(graph, "human_gem") == {
        tuple(end.replace("MAM00001", "C00022") for end in link) for link in GEM_LINKS
    }
    assert graph.manifest["sources"]["human_gem"]["rows_skipped"] == {"exchange with the outside": 1}


def test_human_gems_text_file_gives_the_same_links(tmp_path):
    text = tsv(
        ("Rxn name", "Formula", "Gene-reaction association", "LB", "UB", "Objective"),
        ("R1", "MAM00001c + 2 MAM00003c  -> MAM02348c ", "ENSG00000000001", 0, 1000, 0),
        ("R2", "MAM02348c  -> MAM02348m ", "(ENSG00000000002 and ENSG00000000003)", 0, 1000, 0),
        ("R3", "MAM02348c  <=> ", "", -1000, 1000, 0),
    )
    graph = build(
        tmp_path, {"human_gem/Human-GEM.txt": text, "human_gem/metabolites.tsv": HUMAN_GEM["human_gem/metabolites.tsv"]}
    )
    assert links_of(graph, "human_gem") == GEM_LINKS
    signs = {(gene, compound): sign for gene, _, compound, sign in links_of(graph, "human_gem", "sign")}
    # What is only moved is neither a substrate nor a product.
    assert [signs["AAA", "MAM00001"], signs["AAA", "C00318"], signs["BBB", "C00318"]] == [-1, 1, None]


def test_chebi_lends_synonyms_corrects_the_model_and_adds_no_compound_that_nothing_names(tmp_path):
    graph = build(tmp_path, HUMAN_GEM | CHEBI)
    assert set(ids_of(graph, "metabolite", "L-carnitine", "Vitamin BT", "CHEBI:11060", "C00318", "MAM02348c")) == {
        "kegg.compound:C00318"
    }
    assert ids_of(graph, "metabolite", "C15025", "aspirin") == ["kegg.compound:C15025", None]
    assert len(set(ids_of(graph, "metabolite", "CHEBI:1", "CHEBI:2", "MAM00001"))) == 1
    assert graph.manifest["molecules"]["metabolite"] == 4


def test_chebi_2_has_secondary_ids_apart_and_markup_and_line_ends_in_its_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 16)
    compounds = tsv(
        ("id", "name", "definition", "stars", "parent_id"),
        (16347, "(<i>R</i>)-carnitine", '"One line,\nand ""another""\nand a third"', 3, ""),
        (17126, "carnitine", "", 3, ""),
    )
    secondary = tsv(("compound_id", "secondary_id"), (16347, 39547))
    graph = build(tmp_path, HUMAN_GEM | {"chebi/compounds.tsv": compounds, "chebi/secondary_ids.tsv": secondary})
    assert set(ids_of(graph, "metabolite", "CHEBI:39547", "CHEBI:16347", "CHEBI:17126")) == {"kegg.compound:C00318"}
    assert not graph.molecules["other_names"].explode().str.contains("<").any()


def test_reactome_gives_human_pathways_with_their_top_level(tmp_path):
    def members(*rows):
        return tsv(
            *((member, pathway, "https://reactome.org", 'A "name', "TAS", "species") for member, pathway in rows)
        )

    contents = {
        "reactome/ReactomePathways.gmt": tsv(("Top", "R-HSA-1", "AAA", "bbb", "OLDA"), ("Middle", "R-HSA-2", "CCC")),
        "reactome/UniProt2Reactome.txt": members(("P00002-3", "R-HSA-3"), ("P00001", "R-MMU-3")),
        "reactome/NCBI2Reactome.txt": members((104, "R-HSA-3")),
        "reactome/ChEBI2Reactome.txt": members((16027, "R-HSA-3"), (101, "R-HSA-3")),
        "reactome/ReactomePathwaysRelation.txt": tsv(("R-HSA-1", "R-HSA-2"), ("R-HSA-2", "R-HSA-3")),
        "hmdb/a.xml": HMDB,
    }
    graph = build(tmp_path, contents)
    found = {(member, pathway[-1]) for member, _, pathway in links_of(graph, "reactome")}
    assert found == {("AAA", "1"), ("CCC", "2"), ("BBB", "3"), ("C11orf87", "3"), ("HMDB0000001", "3")}
    assert graph.pathways.select("name", "category", "overview").rows() == [
        ("Top", "Top", True),
        ("Middle", "Top", False),
        ('A "name', "Top", False),
    ]


def test_ncbi_gene_fills_in_bands_and_entrez_ids(tmp_path):
    text = tsv(
        ("#tax_id", "GeneID", "dbXrefs", "map_location"),
        (9606, 101, "MIM:5|HGNC:HGNC:1", "1p1"),
        (9606, 902, "HGNC:HGNC:2", "19q13.43-q13.5"),
        (9606, 101, "HGNC:HGNC:3", "-"),
        (9606, 999, "-", "2q1"),
        (63221, 5, "HGNC:HGNC:4", "3q1"),
    )
    graph = build(tmp_path, {"ncbi_gene/gene_info": text})
    assert graph.molecules["band"].to_list()[-4:] == ["11p14.2", "19q13.43", None, None]
    assert ids_of(graph, "gene", "902", "101", "999") == ["hgnc:2", "hgnc:1", None]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hmdb/a.zip", "<html><title>Just a moment...</title></html>", "web page"),
        ("hmdb/a.xml", HMDB[:-200], "cut short"),
        (
            "hmdb/a.xml",
            '<hmdb xmlns="http://www.hmdb.ca"><protein><a><metabolite/></a></protein></hmdb>',
            "describes proteins",
        ),
        ("brenda/a.txt", BRENDA_TEXT[:-10], "cut short"),
        ("brenda/a.json", BRENDA_JSON[:-10], "cut short"),
        ("brenda/a.tar.gz", packed({"a.txt": BRENDA_TEXT})[:-30], "cut short"),
        ("human_gem/a.mat", HUMAN_GEM["human_gem/Human-GEM.mat"][:300], "cut short|can be read"),
        ("human_gem/a.tsv", HUMAN_GEM["human_gem/metabolites.tsv"], "no model"),
        ("reactome/renamed.txt", "1\tR-HSA-1\thttps://a\tname\n", "ChEBI or NCBI"),
        ("ncbi_gene/a", "#tax_id\tGeneID\tdbXrefs\tmap_location\n10090\t1\t-\t-\n", "1 not human"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_gives_one_message_naming_its_source(tmp_path, name, content, message):
    with pytest.raises(InputError, match=rf"^Source '{name.partition('/')[0]}': .*({message})"):
        build(tmp_path, {name: content})
