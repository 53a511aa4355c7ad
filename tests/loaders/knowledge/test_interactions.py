"""STRING, iRefIndex, OmniPath and miRTarBase."""

import gzip

import pytest
from source_files import MIRBASE, tsv, zipped
from writing import EDGE_HEADER, build, graph_file, links_of

from moda_loaders.errors import InputError
from moda_loaders.knowledge import streams
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file

STRING = {
    "string/9606.protein.links.detailed.v12.0.txt.gz": gzip.compress(
        b"protein1 protein2 neighborhood cooccurence combined_score\n"
        b"9606.P1 9606.P2 0 999 700\n9606.P2 9606.P1 0 999 700\n9606.P1 9606.P3 999 0 699\n9606.P1 9606.P9 0 0 900\n"
    ),
    "string/9606.protein.physical.links.v12.0.txt": "protein1 protein2 combined_score\n9606.P3 9606.P2 950\n",
    "string/info.txt": tsv(("#string_protein_id", "preferred_name", "annotation"), ("9606.P1", "CCC", 'a "quote'), ("9606.P3", "CCC", ""), ("9606.P9", "ENSP9", "")),
    "string/aliases.txt": tsv(
        ("#string_protein_id", "alias", "source"),
        ("9606.P1", "HGNC:1", "Ensembl_HGNC_HGNC_ID"),
        ("9606.P2", "ENSG00000000002", "Ensembl_gene"),
        ("9606.P9", "AAA", "Ensembl_EntrezGene_synonym"),
    ),
}  # fmt: skip
HUMAN = "taxid:9606(Homo sapiens)"
OMNIPATH = ("source", "target", "source_genesymbol", "target_genesymbol", "is_directed", "is_stimulation", "is_inhibition", "consensus_stimulation", "consensus_inhibition", "references", "type")  # fmt: skip


def mitab(*rows):
    usual = {"uidA": "uniprotkb:P00001", "uidB": "uniprotkb:P00002-2", "taxa": HUMAN, "taxb": HUMAN, "edgetype": "X"}
    header = ["uidA", "uidB", "altA", "altB", "aliasA", "aliasB", "method", "author", "pmids", "taxa", "taxb", "interactionType", "sourcedb"]  # fmt: skip
    header += [*map(str, range(22)), "Negative", *map(str, range(22, 38)), "edgetype", "numParticipants"]
    return "#" + tsv(header, *([(usual | row).get(column, "-") for column in header] for row in rows))


def test_string_maps_by_its_best_alias_and_keeps_each_pair_once(tmp_path):
    graph = build(tmp_path, STRING)
    assert links_of(graph, "string", "confidence") == {
        ("AAA", "INTERACTS_WITH", "BBB", 0.7),
        ("BBB", "INTERACTS_WITH", "CCC", 0.95),
    }
    assert graph.manifest["sources"]["string"]["version"] == "12.0"


def test_strings_cut_off_is_on_its_own_scale(tmp_path):
    path = graph_file(tmp_path, STRING)
    text = path.read_text()
    path.write_text(text.replace('= "string"', '= { path = "string", min_score = 400 }'))
    assert len(links_of(build_graph(read_graph_file(path)), "string")) == 3
    path.write_text(text.replace('= "string"', '= { path = "string", min_score = 0.7 }'))
    with pytest.raises(InputError, match=r"'sources\.string\.min_score' cannot be 0\.7"):
        read_graph_file(path)


def test_rows_that_straddle_blocks_are_read_once(tmp_path, monkeypatch):
    whole = build(tmp_path, STRING).manifest
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(streams, "_BATCH_ROWS", 2)
    assert build(tmp_path, STRING).manifest == whole


def test_irefindex_keeps_binary_human_positive_rows_and_maps_by_entrez_first(tmp_path):
    text = mitab(
        {"pmids": "pubmed:12|pubmed:7|imex:IM-99", "method": 'psi-mi:"MI:0018"(two "hybrid)'},
        {"altB": "entrezgene/locuslink:103|refseq:NP_1", "sourcedb": "MI:0000(ophid)"},
        {
            "uidA": "refseq:NP_2",
            "altA": "entrezgene/locuslink:101|entrezgene/locuslink:102",
            "aliasA": "uniprotkb:AAA_HUMAN|hgnc:C11orf87",
        },
        {"uidA": "complex:x", "altA": "entrezgene/locuslink:103", "edgetype": "C"},
        {"altA": "entrezgene/locuslink:103", "taxb": "taxid:96060(Other)"},
        {"altA": "entrezgene/locuslink:103", "Negative": "true"},
    )
    graph = build(tmp_path, {"irefindex/9606.mitab.txt.zip": zipped("9606.mitab.txt", text)})
    assert links_of(graph, "irefindex", "pubmed") == {
        ("AAA", "INTERACTS_WITH", "BBB", (7, 12)),
        ("AAA", "INTERACTS_WITH", "CCC", ()),
        ("BBB", "INTERACTS_WITH", "C11orf87", ()),
    }
    assert graph.manifest["sources"]["irefindex"]["rows_skipped"] == {
        "not a binary interaction": 1,
        "not human": 1,
        "negative result": 1,
    }


def test_omnipath_splits_complexes_and_reads_signs_and_kinds(tmp_path):
    interactions = tsv(
        OMNIPATH,
        ("COMPLEX:P00001_P00002", "A0A024R3E3", "CCC_C11orf87", "CCC", "True", "True", "False", "True", "False", "SIGNOR:20;Li2012:3", "post_translational"),
        ("P00001", "P00002", "AAA", "BBB", 1, 1, 1, 0, 1, "None", "transcriptional"),
        ("P00002", "P00001", "BBB", "AAA", 1, 1, 1, 0, 0, "", "transcriptional"),
        ("P00002", "P99999", "BBB", "CCC", 0, 0, 0, 0, 0, "", "post_translational"),
        ("MIMAT0000076", "P00001", "hsa-miR-10b", "AAA", 1, 0, 0, 0, 0, "", "post_transcriptional"),
        ("P00001", "MIMAT0000062", "AAA", "hsa-let-7a", 1, 0, 0, 0, 0, "", "mirna_transcriptional"),
        ("101", "P00002", "101", "BBB", 1, 0, 0, 0, 0, "", "small_molecule_protein"),
        ("Q9Z108", "Q9Z109", "Ccc", "Aaa", 1, 0, 0, 0, 0, "", "post_translational"),
    ).removesuffix("\n")  # fmt: skip
    enzymes = '"","enzyme","substrate","references"\n"1","P00002","P00001","KEA:5"\n'
    graph = build(tmp_path, {"mirbase/gff": MIRBASE, "omnipath/a.tsv": interactions, "omnipath/b.csv": enzymes})
    assert links_of(graph, "omnipath", "sign", "pubmed") == {
        ("AAA", "SIGNALS_TO", "CCC", 1, (3, 20)),
        ("BBB", "SIGNALS_TO", "CCC", 1, (3, 20)),
        ("AAA", "REGULATES", "BBB", -1, ()),
        ("BBB", "REGULATES", "AAA", 0, ()),
        ("BBB", "INTERACTS_WITH", "CCC", None, ()),
        ("hsa-miR-21-5p", "TARGETS", "AAA", None, ()),
        ("AAA", "REGULATES", "hsa-let-7a-5p", None, ()),
        ("BBB", "SIGNALS_TO", "AAA", None, (5,)),
    }
    assert graph.manifest["sources"]["omnipath"]["rows_kept"] == 7


@pytest.mark.parametrize(("entrez", "human"), [("Entrez ID", "hsa"), ("Entrez Gene ID", "Homo sapiens")])
def test_mirtarbase_drops_negative_results_and_other_species(tmp_path, entrez, human):
    text = (
        f"\ufeffmiRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene ({entrez}),Species (Target Gene),Experiments,Support Type,References (PMID)\n"
        f'M1,hsa-miR-21-5p ,{human},WRONG,101.0,{human},"Blot, western//PCR",Functional MTI,17.0\n'
        f"M2,hsa-miR-21-5p,{human},BBB,,{human},CLIP,Functional MTI (Weak),18\n"
        f"M3,hsa-miR-21-5p,{human},CCC,103,{human},Blot,Non-Functional MTI,19\n"
        f"M4,hsa-miR-21-5p,{human},CCC,103,mmu,Blot,Functional MTI,20\n"
    )
    graph = build(tmp_path, {"mirbase/gff": MIRBASE, "mirtarbase/a.csv": text})
    assert links_of(graph, "mirtarbase", "confidence", "pubmed") == {
        ("hsa-miR-21-5p", "TARGETS", "AAA", 1.0, (17,)),
        ("hsa-miR-21-5p", "TARGETS", "BBB", 0.5, (18,)),
    }


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"string/links": "protein1 protein2 combined_score\n10090.P1 10090.P2 900\n"}, "taxon 10090"),
        ({"string/links": "protein1 protein2 combined_score\n9606.P1 9606.P2 900\n"}, "no info or aliases file"),
        ({"string/info": STRING["string/info.txt"]}, "no usable rows"),
        ({"irefindex/a.zip": zipped("a.txt", mitab(*[{}] * 50))[:-60]}, "cut short"),
        ({"irefindex/a.txt": mitab({"taxa": "taxid:10090(Mus musculus)"})}, "1 not human"),
        (
            {"omnipath/a.tsv": "Something is not entirely good:\n==> Unknown argument\n"},
            "error message from the server.*Unknown argument",
        ),
        ({"omnipath/a.tsv": tsv(OMNIPATH)}, "no usable rows"),
    ],
)
def test_a_bad_file_gives_one_message_naming_its_source(tmp_path, contents, message):
    with pytest.raises(InputError, match=rf"^Source '{next(iter(contents)).partition('/')[0]}': .*{message}"):
        build(tmp_path, contents)


@pytest.mark.parametrize(
    ("decision", "alone", "beside_repression"),
    [('{"CollecTRI_sign_decision":"default activation"}', None, -1), ('{"CollecTRI_sign_decision":"PMID"}', 1, 0), ("", 1, -1)],
)  # fmt: skip
def test_collectris_default_sign_cancels_no_known_one(tmp_path, decision, alone, beside_repression):
    header = ("source", "target", "is_directed", "is_stimulation", "is_inhibition", "type", "sources", "extra_attrs")
    rows = (("P00001", target, 1, 1, 0, "transcriptional", "CollecTRI", decision) for target in ("P00002", "HGNC:3"))
    graph = build(tmp_path, {"omnipath/a.tsv": tsv(header, *rows), "trrust/a.tsv": "AAA\tBBB\tRepression\t1\n"})
    assert links_of(graph, "omnipath", "sign") == {
        ("AAA", "REGULATES", "BBB", beside_repression),
        ("AAA", "REGULATES", "CCC", alone),
    }


@pytest.mark.parametrize(
    ("cell", "papers"),
    [
        ("29,588,330", (29588330,)),
        ("29.588.330; 9 003 180", (9003180, 29588330)),
        ("123,456", (123456,)),
        ("29588330,9003180, 123456", (123456, 9003180, 29588330)),
    ],
)
def test_a_pubmed_id_with_grouped_thousands_is_one_paper(tmp_path, cell, papers):
    edges = tsv((*EDGE_HEADER, "pubmed"), ("AAA", "BBB", "gene", "gene", "regulates", cell))
    assert links_of(build(tmp_path, {"edges/a.tsv": edges}), "edges", "pubmed") == {("AAA", "REGULATES", "BBB", papers)}


def test_an_edge_list_of_mouse_genes_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.tsv: .*mouse.*'Aaa'"):
        build(tmp_path, {"edges/a.tsv": tsv(EDGE_HEADER, ("Aaa", "Bbb", "gene", "gene", "regulates"))})
